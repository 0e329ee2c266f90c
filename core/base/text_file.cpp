#include "core/base/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <array>
#include <cerrno>

#include "core/base/error.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

struct Decoded {
  std::string text;  // as far as it could be read
  bool is_whole = true;

  /// Where it stopped, from 1.
  long line() const { return std::ranges::count(text, text.find('\n') == std::string::npos ? '\r' : '\n') + 1; }
};

Decoded decode(std::string& bytes, const std::string& encoding) {
  iconv_t converter = iconv_open("UTF-8", encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error("There is no encoding called \"{:.40}\". Write one such as utf-8, windows-1251, shift_jis or gb18030.",
                encoding);
  }
  const std::unique_ptr<void, decltype(&iconv_close)> owner(converter, &iconv_close);
  Decoded decoded;
  std::array<char, 65536> piece{};
  char* rest = bytes.data();
  std::size_t rest_size = bytes.size();
  for (bool is_flushed = false; decoded.is_whole && !is_flushed;) {
    char* end = piece.data();
    std::size_t room = piece.size();
    is_flushed = rest_size == 0;  // some encodings hold a letter back, in case an accent follows
    const std::size_t result = iconv(converter, is_flushed ? nullptr : &rest, &rest_size, &end, &room);
    decoded.is_whole = result != static_cast<std::size_t>(-1) || errno == E2BIG;
    decoded.text.append(piece.data(), end);
  }
  return decoded;
}

std::string choose_encoding(std::string_view bytes) {
  if (bytes.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (bytes.starts_with("\xFE\xFF")) return "UTF-16BE";
  // UTF-16 without a mark: Latin text starts with one zero byte and one other.
  if (bytes.size() >= 2 && bytes.size() % 2 == 0 && (bytes[0] == '\0') != (bytes[1] == '\0'))
    return bytes[0] == '\0' ? "UTF-16BE" : "UTF-16LE";
  return utf8::is_valid(bytes) ? "UTF-8" : "Windows-1252";
}

std::string with_plain_line_ends(const std::string& text) {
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

void drop_byte_order_mark(std::string& text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
}

}  // namespace

TextFile read_text(const fs::path& path, const TextOptions& options) {
  std::string bytes = File(path, File::Mode::read).read_all(options.limit);
  drop_byte_order_mark(bytes);
  const bool is_named = !options.encoding.empty();
  const std::string encoding = is_named ? options.encoding : choose_encoding(bytes);
  Decoded decoded = !is_named && encoding == "UTF-8" ? Decoded{std::move(bytes)} : decode(bytes, encoding);
  drop_byte_order_mark(decoded.text);
  if (decoded.text.find('\0') != std::string::npos)
    throw Error("{} is not a text file. Save it as {}, in UTF-8.", path.string(), options.format);
  if (!decoded.is_whole) {
    throw Error("{}, line {}: this is not text in {}{:.40}. Save it as {} in UTF-8, or name its encoding.",
                path.string(), decoded.line(), is_named ? "" : "UTF-8, nor in ", encoding, options.format);
  }

  TextFile file{with_plain_line_ends(decoded.text)};
  if (is_named || encoding == "UTF-8") return file;
  const std::string reason =
      encoding == "Windows-1252" ? fmt::format(" at line {}", decode(bytes, "UTF-8").line()) : "";
  file.note = fmt::format("{} is not UTF-8{}, and was read as {}.", path.filename().string(), reason, encoding);
  return file;
}

std::string read_text_file(const fs::path& path, std::size_t limit) { return read_text(path, {limit}).text; }

}  // namespace llmx
