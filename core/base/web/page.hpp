#pragma once

#include <span>
#include <stop_token>

#include "core/base/json.hpp"

/// The program runs in workers. Only the page's own thread has the document, and is free to wait for a promise.
namespace llmx {

/// Calls a function of the page's `services`, and waits for its result. That function may read or fill `bytes`, and
/// gets a signal that follows `stop`. What it throws arrives as an Error.
Json ask_page(const char* function, const Json& argument = {}, std::span<const std::byte> bytes = {},
              const std::stop_token& stop = {});

/// For a destructor. Gives whether it succeeded.
bool tell_page(const char* function, int argument = 0) noexcept;

/// Calls the page's `wake`, and does not wait.
void wake_page();

}  // namespace llmx
