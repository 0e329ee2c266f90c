#pragma once

#include <fmt/format.h>

#include <stdexcept>
#include <stop_token>
#include <utility>

#include "core/base/lists.hpp"

namespace llmx {

/// A failure that the user can act on. Its message names the cause and the way out.
class Error : public std::runtime_error {
 public:
  template <class... Args>
  explicit Error(fmt::format_string<Args...> format, Args&&... args)
      : std::runtime_error(fmt::format(format, std::forward<Args>(args)...)) {}
};

/// The message of the Error that `work` throws; empty if it throws none.
std::string error_of(const auto& work) {
  try {
    work();
    return "";
  } catch (const Error& error) {
    return error.what();
  }
}

/// The same for any exception, where a thread must not end with one.
std::string failure_of(const auto& work) {
  try {
    work();
    return "";
  } catch (const std::bad_alloc&) {
    return "Out of memory. Use a smaller model, a shorter text or a smaller size.";
  } catch (const std::exception& error) {
    return error.what();
  }
}

/// Does `work`, and starts the message of any Error with where it arose.
auto naming_errors(std::string_view source, const auto& work) {
  try {
    return work();
  } catch (const Error& error) {
    throw Error("{}: {}", source, error.what());
  }
}

/// Unwinds long work whose result nobody wants any more.
struct Cancelled : std::exception {
  const char* what() const noexcept override { return "cancelled"; }
};

inline void throw_if_cancelled(const std::stop_token& stop) {
  if (stop.stop_requested()) throw Cancelled();
}

}  // namespace llmx
