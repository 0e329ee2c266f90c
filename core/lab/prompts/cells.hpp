#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/math/matrix.hpp"
#include "core/text/chat.hpp"

/// What the cells of a prompt set hold, besides plain text.
namespace llmx::lab {

/// Those that put no space between words, for a class of a regular expression.
constexpr const char* kUnspacedScripts =
    R"(\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}\p{Tibetan})";

/// Such as "12", or "12.0" as pandas writes it in a column that has gaps.
std::optional<Index> whole_number(const std::string& text);

/// The members of a list as JSON or Python writes it, or else the cell alone. "[1]" and "[]" are more likely text, and
/// stay so unless `holds_ids`.
std::vector<std::string> members_of(const std::string& cell, bool holds_ids = false);

/// Whether it is a list of objects, as a conversation's turns are.
bool holds_turns(const std::string& cell);
/// Of such a cell. Throws an Error if they are other objects.
Conversation turns_of(const std::string& cell);
/// A list of numbers may be a prompt.
bool holds_texts(const std::string& cell);

/// Whether a text that is no list may be meant as one: "a; b" or "a|b", or "a, b" where its `counterpart` has no comma.
bool may_be_several(const std::string& cell, const std::string& counterpart);

}  // namespace llmx::lab
