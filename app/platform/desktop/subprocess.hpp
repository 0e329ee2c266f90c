#pragma once

#include <sys/types.h>
#include <functional>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>
#include "core/base/file.hpp"

namespace llmx::platform {

/// Where a program is on the PATH.
std::optional<fs::path> find_program(const std::string& name);

/// Another program, started without a shell. If it is still running when this goes, it is ended.
class Subprocess {
 public:
  Subprocess(const fs::path& program, const std::vector<std::string>& arguments);
  ~Subprocess();
  Subprocess(const Subprocess&) = delete;
  Subprocess& operator=(const Subprocess&) = delete;

  /// To its standard input. False once it has stopped reading.
  bool send(std::span<const std::byte> bytes) const;
  /// Ends its input and gives its exit status, or 128 plus the signal that ended it.
  int wait(const std::stop_token& stop);

  /// The last few thousand bytes that it has written, without the last line end.
  std::string output() const;
  std::string errors() const;

 private:
  pid_t id_ = 0;
  int input_ = -1, output_, errors_;
};

}  // namespace llmx::platform
