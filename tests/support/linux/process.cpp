#include "tests/support/process.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <sstream>

#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx::testing {
namespace {

std::vector<char*> pointers_to(std::vector<std::string>& strings) {
  std::vector<char*> pointers;
  pointers.reserve(strings.size() + 1);
  for (std::string& text : strings) pointers.push_back(text.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Process::Process(std::vector<std::string> command, const Environment& environment, const fs::path& folder) {
  std::vector<std::string> variables;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!environment.contains(text.substr(0, text.find('=')))) variables.push_back(text);
  }
  for (const auto& [name, value] : environment) {
    if (!value.empty()) variables.push_back(fmt::format("{}={}", name, value));
  }
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, (logs_ / "out").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addopen(&files, STDERR_FILENO, (logs_ / "err").c_str(), O_WRONLY | O_CREAT, 0600);
  posix_spawn_file_actions_addchdir_np(&files, folder.c_str());
  pid_t id = 0;
  const int error = posix_spawnp(&id, command[0].c_str(), &files, nullptr, pointers_to(command).data(),
                                 pointers_to(variables).data());
  posix_spawn_file_actions_destroy(&files);
  if (error != 0) throw Error("Cannot start {}.", command[0]);
  id_ = id;
}

Process::~Process() {
  if (!id_) return;
  signal(SIGTERM);
  waitpid(*id_, nullptr, 0);
}

Finished Process::wait() {
  int status = 0;
  rusage usage{};
  if (id_) wait4(*id_, &status, 0, &usage);
  id_.reset();
  return {WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status), read_bytes(logs_ / "out"),
          read_bytes(logs_ / "err"), 1024.0 * usage.ru_maxrss};
}

void Process::signal(int number) const {
  if (id_) kill(*id_, number);
}

bool Process::is_running() const {
  siginfo_t ended{};
  return id_ && waitid(P_PID, *id_, &ended, WEXITED | WNOHANG | WNOWAIT) == 0 && ended.si_pid == 0;
}

double Process::resident_bytes() const {
  std::ifstream status(fmt::format("/proc/{}/status", id_.value_or(0)));
  for (std::string word; status >> word;) {
    if (double kibibytes = 0; word == "VmRSS:" && status >> kibibytes) return 1024 * kibibytes;
  }
  return 0;
}

std::vector<std::string> Process::thread_names() const {
  std::vector<std::string> names;
  for (const auto& task : fs::directory_iterator(fmt::format("/proc/{}/task", id_.value_or(0))))
    std::getline(std::ifstream(task.path() / "comm"), names.emplace_back());
  return names;
}

long Process::sleeps() const {
  long total = 0;
  for (const auto& thread : fs::directory_iterator(fmt::format("/proc/{}/task", id_.value_or(0)))) {
    std::ifstream status(thread.path() / "status");
    for (std::string word; status >> word;) {
      if (long count = 0; word.ends_with("ctxt_switches:") && status >> count) total += count;
    }
  }
  return total;
}

bool is_installed(const std::string& program) {
  std::istringstream folders(environment_variable("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    if (is_file(fs::path(folder) / program)) return true;
  }
  return false;
}

long threads_now() { return std::ranges::distance(fs::directory_iterator("/proc/self/task")); }

}  // namespace llmx::testing
