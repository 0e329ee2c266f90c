#pragma once

#include <string_view>

/// A line may end after a space, and around a Chinese or Japanese character unless punctuation clings to it.
namespace llmx {

bool may_break_between(std::string_view before, std::string_view after);
/// How many bytes come before the first place at which a line may end.
std::size_t first_word(std::string_view text);

}  // namespace llmx
