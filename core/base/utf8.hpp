#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace llmx::utf8 {

struct Character {
  char32_t point = 0;  // the byte's own value, if it is stray
  std::size_t bytes = 1;
  bool stray = false;  // not part of any valid character
};

/// `text` must not be empty.
Character first_character(std::string_view text);
/// How many bytes make what a reader sees as the first character: a letter with its accents, for example.
std::size_t first_grapheme(std::string_view text);

bool is_valid(std::string_view text);
/// Where each character starts, and then the text's size.
std::vector<std::size_t> boundaries(std::string_view text);

// By Unicode's White_Space.
std::string_view without_leading_space(std::string_view text);
std::string_view without_trailing_space(std::string_view text);

void append(std::string& text, char32_t point);
std::string to_lower(std::string_view text);
/// Unicode's form NFC, in which a letter and its accent are one character. Stray bytes leave the text as it is.
std::string composed(const std::string& text);
/// With each space an ordinary one, without the characters that have no width, and with accents on their letters.
std::string as_it_looks(const std::string& text);

/// Valid UTF-8 stays; any other byte becomes \xNN.
std::string escape_stray_bytes(std::string_view bytes);

/// For a terminal: with its control characters escaped.
std::string in_quotes(const std::string& text);

}  // namespace llmx::utf8
