#include "app/platform/desktop/subprocess.hpp"

#include <spawn.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <csignal>
#include <sstream>
#include <thread>
#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx::platform {
namespace {

std::string tail_of(int descriptor) {
  std::string text(8192, '\0');
  const off_t start = std::max<off_t>(0, lseek(descriptor, 0, SEEK_CUR) - std::ssize(text));
  text.resize(std::max<ssize_t>(0, pread(descriptor, text.data(), text.size(), start)));
  if (text.ends_with('\n')) text.pop_back();
  return text;
}

int spawn(pid_t& id, std::vector<std::string> command, const std::array<int, 3>& streams) {
  posix_spawn_file_actions_t files;
  posix_spawn_file_actions_init(&files);
  for (int stream = 0; stream < 3; ++stream) posix_spawn_file_actions_adddup2(&files, streams.at(stream), stream);
  // Our threads block the signals that ask a program to end, and a child would inherit that.
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  sigset_t none;
  sigemptyset(&none);
  posix_spawnattr_setsigmask(&attributes, &none);
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK);

  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& word) { return word.data(); });
  const int failure = posix_spawn(&id, words[0], &files, &attributes, words.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&files);
  return failure;
}

}  // namespace

std::optional<fs::path> find_program(const std::string& name) {
  std::istringstream folders(environment_variable("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path path = fs::path(folder) / name;
    if (!folder.empty() && is_file(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

Subprocess::Subprocess(const fs::path& program, const std::vector<std::string>& arguments)
    : output_(memfd_create("output", MFD_CLOEXEC)), errors_(memfd_create("errors", MFD_CLOEXEC)) {
  // A socket, since writing to a pipe whose reader has gone would end this process.
  std::array<int, 2> ends = {-1, -1};
  socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
  input_ = ends[0];
  std::vector<std::string> command = {program.string()};
  command.insert(command.end(), arguments.begin(), arguments.end());
  const int failure = spawn(id_, std::move(command), {ends[1], output_, errors_});
  close(ends[1]);
  if (failure == 0) return;
  for (const int descriptor : {input_, output_, errors_}) close(descriptor);
  throw Error("Cannot start {}: {}. Check how it is installed.", program.string(),
              std::generic_category().message(failure));
}

Subprocess::~Subprocess() {
  close(input_);
  if (id_ != 0) kill(id_, SIGTERM);
  for (int waits = 0; id_ != 0 && waitpid(id_, nullptr, WNOHANG) == 0; ++waits) {
    if (waits == 200) kill(id_, SIGKILL);
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  close(output_);
  close(errors_);
}

bool Subprocess::send(std::span<const std::byte> bytes) const {
  while (!bytes.empty()) {
    const ssize_t sent = ::send(input_, bytes.data(), bytes.size(), MSG_NOSIGNAL);
    if (sent < 0 && errno != EINTR) return false;
    bytes = bytes.subspan(std::max<ssize_t>(0, sent));
  }
  return true;
}

int Subprocess::wait(const std::stop_token& stop) {
  close(std::exchange(input_, -1));
  int status = 0;
  while (waitpid(id_, &status, WNOHANG) == 0) {
    throw_if_cancelled(stop);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
  id_ = 0;
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

std::string Subprocess::output() const { return tail_of(output_); }

std::string Subprocess::errors() const { return tail_of(errors_); }

}  // namespace llmx::platform
