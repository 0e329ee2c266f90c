#include "core/base/utf8.hpp"

#include <fmt/format.h>
#include <utf8proc.h>

#include <algorithm>
#include <array>
#include <memory>

namespace llmx::utf8 {

Character first_character(std::string_view text) {
  utf8proc_int32_t point = 0;
  const auto* bytes = reinterpret_cast<const utf8proc_uint8_t*>(text.data());
  if (bytes[0] < 0x80) return {bytes[0], 1, false};
  const utf8proc_ssize_t length = utf8proc_iterate(bytes, std::ssize(text), &point);
  if (length <= 0) return {bytes[0], 1, true};
  return {static_cast<char32_t>(point), static_cast<std::size_t>(length), false};
}

std::size_t first_grapheme(std::string_view text) {
  Character last = first_character(text);
  std::size_t length = last.bytes;
  utf8proc_int32_t state = 0;
  while (length < text.size() && !last.stray) {
    const Character next = first_character(text.substr(length));
    if (next.stray ||
        utf8proc_grapheme_break_stateful(static_cast<int>(last.point), static_cast<int>(next.point), &state))
      break;
    length += next.bytes;
    last = next;
  }
  return length;
}

bool is_valid(std::string_view text) {
  for (Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = first_character(text);
    if (next.stray) return false;
  }
  return true;
}

void append(std::string& text, char32_t point) {
  std::array<utf8proc_uint8_t, 4> bytes{};
  const utf8proc_ssize_t length = utf8proc_encode_char(static_cast<utf8proc_int32_t>(point), bytes.data());
  text.append(bytes.begin(), bytes.begin() + length);
}

std::string composed(const std::string& text) {
  const std::unique_ptr<utf8proc_uint8_t, decltype(&std::free)> bytes(
      utf8proc_NFC(reinterpret_cast<const utf8proc_uint8_t*>(text.c_str())), &std::free);
  return bytes && text.find('\0') == std::string::npos ? reinterpret_cast<const char*>(bytes.get()) : text;
}

std::string to_lower(std::string_view text) {
  constexpr char32_t kDottedCapitalI = 0x130;  // the one letter whose lower case is two code points
  std::string lower;
  for (Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = first_character(text);
    append(lower, utf8proc_tolower(static_cast<utf8proc_int32_t>(next.point)));
    if (next.point == kDottedCapitalI) append(lower, 0x307);
  }
  return lower;
}

std::string escape_stray_bytes(std::string_view bytes) {
  std::string text;
  for (Character next; !bytes.empty(); bytes.remove_prefix(next.bytes)) {
    next = first_character(bytes);
    text += next.stray ? fmt::format("\\x{:02X}", static_cast<unsigned>(next.point)) : bytes.substr(0, next.bytes);
  }
  return text;
}

std::vector<std::size_t> boundaries(std::string_view text) {
  std::vector<std::size_t> starts = {0};
  while (starts.back() < text.size())
    starts.push_back(starts.back() + first_character(text.substr(starts.back())).bytes);
  return starts;
}

std::string_view without_leading_space(std::string_view text) {
  constexpr std::u32string_view kSpaces = U"\t\n\v\f\r \x85\xA0\u1680\u2028\u2029\u202F\u205F\u3000";
  while (!text.empty()) {
    const Character next = first_character(text);
    if (next.stray ||
        (kSpaces.find(next.point) == std::u32string_view::npos && (next.point < 0x2000 || next.point > 0x200A)))
      break;
    text.remove_prefix(next.bytes);
  }
  return text;
}

std::string_view without_trailing_space(std::string_view text) {
  while (!text.empty()) {
    std::size_t last = text.size() - 1;
    while (last > 0 && (text[last] & 0xC0) == 0x80) --last;
    if (!without_leading_space(text.substr(last)).empty()) break;
    text = text.substr(0, last);
  }
  return text;
}

std::string in_quotes(const std::string& text) {
  std::string shown = "\"";
  for (const unsigned char c : text) {
    if (c == '\n') {
      shown += "\\n";
    } else if (c < ' ' || c == 0x7F) {
      shown += fmt::format("\\x{:02X}", c);
    } else {
      shown += static_cast<char>(c);
    }
  }
  return shown + '"';
}

std::string as_it_looks(const std::string& text) {
  if (std::ranges::all_of(text, [](unsigned char byte) { return byte < 0x80; })) return text;
  std::string seen;
  Character next;
  for (std::string_view rest = text; !rest.empty(); rest.remove_prefix(next.bytes)) {
    next = first_character(rest);
    const char32_t point = next.stray ? 0 : next.point;
    const bool is_space = point == 0xA0 || point == 0x202F || (point >= 0x2000 && point <= 0x200A);
    const bool has_no_width = point == 0xAD || point == 0x200B || point == 0x2060 || point == 0xFEFF;
    if (!has_no_width) seen += is_space ? " " : rest.substr(0, next.bytes);
  }
  // NFC also takes a few letters of Hindi and Hebrew apart, which would not be as they were typed.
  const std::string whole = composed(seen);
  return whole.size() < seen.size() ? whole : seen;
}

}  // namespace llmx::utf8
