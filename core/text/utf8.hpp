#pragma once

#include <string>
#include <string_view>

namespace llmx::utf8 {

struct Character {
  char32_t point = 0;  // the byte's own value, if it is stray
  std::size_t bytes = 1;
  bool stray = false;  // not part of any valid character
};

/// `text` must not be empty.
Character first_character(std::string_view text);

bool is_valid(std::string_view text);
void append(std::string& text, char32_t point);
std::string to_lower(std::string_view text);

/// Valid UTF-8 stays; any other byte becomes \xNN.
std::string escape_stray_bytes(std::string_view bytes);

}  // namespace llmx::utf8
