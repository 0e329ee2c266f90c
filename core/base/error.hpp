#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <stop_token>
#include <utility>

namespace llmx {

/// A failure that the user can act on. Its message names the cause and the way out.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// Unwinds long work whose result nobody wants any more.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace llmx
