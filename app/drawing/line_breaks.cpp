#include "app/drawing/line_breaks.hpp"

#include "core/base/utf8.hpp"

namespace llmx {
namespace {

bool is_full_width(char32_t point) {
  return (point >= 0x2E80 && point <= 0x9FFF) || (point >= 0xF900 && point <= 0xFAFF) ||
         (point >= 0xFF00 && point <= 0xFF60) || (point >= 0x20000 && point <= 0x3FFFF);
}

bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80; }

}  // namespace

bool may_break_between(std::string_view before, std::string_view after) {
  constexpr std::u32string_view kOpening = U"([“‘（《「『【", kClosing = U" ,.;:!?%)]”’…—，。、；：！？）》」』】ー";
  if (before.empty() || after.empty()) return false;
  if (before.back() == ' ') return true;
  std::size_t start = before.size() - 1;
  if ((static_cast<unsigned char>(before[start] | after[0]) & 0x80U) == 0) return false;  // most text, quickly
  while (start > 0 && is_continuation(before[start])) --start;
  const char32_t last = utf8::first_character(before.substr(start)).point;
  const char32_t next = utf8::first_character(after).point;
  return (is_full_width(last) || is_full_width(next)) && kOpening.find(last) == std::u32string_view::npos &&
         kClosing.find(next) == std::u32string_view::npos;
}

std::size_t first_word(std::string_view text) {
  for (std::size_t end = 1; end < text.size(); ++end) {
    if (!is_continuation(text[end]) && may_break_between(text.substr(0, end), text.substr(end))) return end;
  }
  return text.size();
}

}  // namespace llmx
