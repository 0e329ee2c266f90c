#include "app/platform/desktop/process.hpp"

#include <malloc.h>
#include <poll.h>
#include <pthread.h>
#include <unistd.h>

#include <csignal>
#include <cstdlib>
#include <sstream>

#include "core/base/file.hpp"
#include "core/base/system.hpp"

namespace llmx::platform {

std::optional<fs::path> find_program(const std::string& name) {
  std::istringstream folders(environment_variable("PATH").value_or(""));
  for (std::string folder; std::getline(folders, folder, ':');) {
    fs::path path = fs::path(folder) / name;
    if (!folder.empty() && is_file(path) && access(path.c_str(), X_OK) == 0) return path;
  }
  return std::nullopt;
}

std::vector<std::string> system_locales() {
  std::vector<std::string> locales;
  for (const char* name : {"LC_ALL", "LC_MESSAGES", "LANG"}) {
    if (const char* value = std::getenv(name); locales.empty() && value != nullptr && *value != '\0') locales = {value};
  }
  // As in gettext, a list in LANGUAGE comes first, unless the locale asks for no language.
  const char* list = std::getenv("LANGUAGE");
  if (list == nullptr || locales.empty() || locales[0].starts_with('C') || locales[0] == "POSIX") return locales;
  std::istringstream names(list);
  for (std::string name; std::getline(names, name, ':');) locales.insert(locales.end() - 1, name);
  return locales;
}

const char* ffmpeg_advice() { return "Install it, as with \"sudo apt install ffmpeg\"."; }

const char* opengl_advice() {
  return "Install or update the graphics driver, such as Mesa, or use the browser version.";
}

void tune_allocator(int kept_megabytes) {
  mallopt(M_MMAP_THRESHOLD, 8 << 20);
  mallopt(M_TRIM_THRESHOLD, kept_megabytes << 20);
}

void release_spare_memory() { malloc_trim(0); }

void explain_lost_mappings() {
  std::signal(SIGBUS, [](int) {
    [[maybe_unused]] const auto written = write(STDERR_FILENO, kLostMapping.data(), kLostMapping.size());
    std::_Exit(EXIT_FAILURE);
  });
}

void end_if_output_was_closed() {
  pollfd output{STDOUT_FILENO, POLLOUT, 0};
  if (poll(&output, 1, 0) != 1 || (output.revents & (POLLERR | POLLHUP)) == 0) return;
  std::signal(SIGPIPE, SIG_DFL);
  std::raise(SIGPIPE);
}

Interruption::Interruption() {
  std::signal(SIGXFSZ, SIG_IGN);  // a file-size limit becomes an ordinary write error
  std::signal(SIGPIPE, SIG_IGN);  // and so does a closed pipe
  sigset_t signals;
  sigemptyset(&signals);
  sigaddset(&signals, SIGINT);
  sigaddset(&signals, SIGTERM);
  struct sigaction hangup{};
  sigaction(SIGHUP, nullptr, &hangup);
  if (hangup.sa_handler != SIG_IGN) sigaddset(&signals, SIGHUP);  // under nohup it stays ignored
  pthread_sigmask(SIG_BLOCK, &signals, nullptr);
  listener_ = std::jthread([this, signals](const std::stop_token& finished) {
    int received = 0;
    sigwait(&signals, &received);
    if (finished.stop_requested()) return;
    source_.request_stop();
    // Only a Ctrl+C cuts the wait short: `timeout` sends its SIGTERM twice.
    sigset_t interrupt = signals;
    sigdelset(&interrupt, SIGTERM);
    sigdelset(&interrupt, SIGHUP);
    const timespec patience{3, 0};
    sigtimedwait(&interrupt, nullptr, &patience);
    if (!finished.stop_requested()) std::_Exit(EXIT_FAILURE);
  });
}

Interruption::~Interruption() {
  listener_.request_stop();
  pthread_kill(listener_.native_handle(), SIGINT);
}

}  // namespace llmx::platform
