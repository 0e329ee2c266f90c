#include "core/text/byte_level.hpp"

#include <algorithm>
#include <array>

#include "core/base/utf8.hpp"

namespace llmx::byte_level {
namespace {

/// Printable Latin-1 bytes are themselves; the rest take the code points from 256 on, in order.
constexpr std::array<char32_t, 256> kAlphabet = [] {
  std::array<char32_t, 256> alphabet{};
  char32_t spare = 256;
  for (char32_t byte = 0; byte < 256; ++byte) {
    const bool printable = (byte > 0x20 && byte < 0x7F) || (byte > 0xA0 && byte != 0xAD);
    alphabet[byte] = printable ? byte : spare++;
  }
  return alphabet;
}();

}  // namespace

std::string spell(std::string_view bytes) {
  std::string spelling;
  for (const unsigned char byte : bytes) utf8::append(spelling, kAlphabet[byte]);
  return spelling;
}

std::string unspell(std::string_view spelling) {
  std::string bytes;
  for (utf8::Character next; !spelling.empty(); spelling.remove_prefix(next.bytes)) {
    next = utf8::first_character(spelling);
    if (const auto found = std::ranges::find(kAlphabet, next.point); found != kAlphabet.end()) {
      bytes += static_cast<char>(found - kAlphabet.begin());
    } else {
      bytes += spelling.substr(0, next.bytes);
    }
  }
  return bytes;
}

}  // namespace llmx::byte_level
