#include "core/io/text_file.hpp"

#include <algorithm>

#include "core/error.hpp"
#include "core/text/utf8.hpp"

namespace llmx {
namespace {

std::string from_utf16(std::string_view bytes, bool big_endian, const fs::path& path) {
  const auto unit = [&](std::size_t at) -> char32_t {
    if (at + 1 >= bytes.size()) throw Error("{} ends in the middle of a character. Save it again.", path.string());
    const unsigned first = static_cast<unsigned char>(bytes[at]);
    const unsigned second = static_cast<unsigned char>(bytes[at + 1]);
    return big_endian ? first << 8U | second : second << 8U | first;
  };
  std::string text;
  for (std::size_t at = 0; at < bytes.size(); at += 2) {
    char32_t point = unit(at);
    if (point >= 0xD800 && point < 0xDC00) {
      at += 2;
      point = 0x10000 + ((point - 0xD800) << 10U) + (unit(at) & 0x3FFU);
    }
    utf8::append(text, point);
  }
  return text;
}

std::string from_windows_1252(std::string_view bytes) {
  constexpr std::u32string_view kFrom80 = U"€\x81‚ƒ„…†‡ˆ‰Š‹Œ\x8DŽ\x8F\x90‘’“”•–—˜™š›œ\x9DžŸ";
  std::string text;
  for (const unsigned char byte : bytes) utf8::append(text, byte >= 0x80 && byte < 0xA0 ? kFrom80[byte - 0x80] : byte);
  return text;
}

std::string to_utf8(std::string bytes, const fs::path& path) {
  if (bytes.starts_with("\xFF\xFE")) return from_utf16(bytes.substr(2), false, path);
  if (bytes.starts_with("\xFE\xFF")) return from_utf16(bytes.substr(2), true, path);
  // UTF-16 without a mark: Latin text starts with one zero byte and one other.
  if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0')) {
    return from_utf16(bytes, bytes[0] == '\0', path);
  }
  if (bytes.starts_with("\xEF\xBB\xBF")) bytes.erase(0, 3);
  return utf8::is_valid(bytes) ? bytes : from_windows_1252(bytes);
}

}  // namespace

std::string read_text_file(const fs::path& path, std::size_t limit) {
  const std::string text = to_utf8(File(path, File::Mode::read).read_all(limit), path);
  if (text.find('\0') != std::string::npos || !utf8::is_valid(text)) {
    throw Error("{} is not a text file. Save it as plain text, in UTF-8.", path.string());
  }
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (text[at] != '\r') {
      lines += text[at];
    } else if (text[at + 1] != '\n') {
      lines += '\n';
    }
  }
  return lines;
}

}  // namespace llmx
