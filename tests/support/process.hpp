#pragma once

#include <sys/types.h>

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "tests/support/support.hpp"

namespace llmx::testing {

/// Changes to the environment; an empty value removes the variable.
using Environment = std::map<std::string, std::string>;

struct Finished {
  int status = 0;  // 128 + the signal, if one ended it
  std::string out, err;
  double peak_bytes = 0;
};

/// A child process, started without a shell. It is ended when this goes.
class Process {
 public:
  Process(std::vector<std::string> command, const Environment& environment, const fs::path& folder);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  Finished wait();
  void signal(int number) const;
  std::string output_so_far() const { return read_bytes(logs_ / "out"); }
  bool is_running() const;
  double resident_bytes() const;
  std::vector<std::string> thread_names() const;
  /// How often all its threads together have gone to sleep.
  long sleeps() const;

 private:
  TemporaryFolder logs_;
  std::optional<pid_t> id_;
};

bool is_installed(const std::string& program);

}  // namespace llmx::testing
