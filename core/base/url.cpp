#include "core/base/http.hpp"

#include <fmt/format.h>

#include <charconv>

namespace llmx {

std::string percent_encoded(std::string_view text) {
  std::string encoded;
  for (const unsigned char c : text) {
    const bool stays = c < 128 && (std::isalnum(c) != 0 || c == '-' || c == '.' || c == '_' || c == '~');
    encoded += stays ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return encoded;
}

std::string percent_decoded(std::string_view text) {
  std::string decoded;
  while (!text.empty()) {
    const unsigned char byte = text[0] == '+' ? ' ' : text[0];
    unsigned char value = 0;
    const bool is_escape =
        byte == '%' && text.size() > 2 && std::from_chars(&text[1], &text[2] + 1, value, 16).ptr == &text[2] + 1;
    decoded += static_cast<char>(is_escape ? value : byte);
    text.remove_prefix(is_escape ? 3 : 1);
  }
  return decoded;
}

}  // namespace llmx
