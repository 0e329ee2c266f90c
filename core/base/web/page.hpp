#pragma once

#include <span>
#include <stop_token>

#include "core/base/json.hpp"

/// Only the page's own thread has the document. The program runs in workers, which can wait for that thread's promises.
/// Where there are no threads it runs on the page's own, and a promise is an Error.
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
