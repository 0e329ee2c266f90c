#include "core/base/text_file.hpp"

#include <iconv.h>

#include <algorithm>
#include <climits>
#include <utility>

namespace llmx {
namespace {

std::string with_plain_line_ends(std::string_view text) {
  std::string lines;
  lines.reserve(text.size());
  for (std::size_t at = 0; at < text.size(); ++at) {
    if (!text.substr(at).starts_with("\r\n")) lines += text[at] == '\r' ? '\n' : text[at];
  }
  return lines;
}

}  // namespace

EncodingError::EncodingError(const std::string& source, int bad_line, const TextOptions& options)
    : Error("{}, line {}: this is not text in {:.40}. Save it as {} in UTF-8, or name its encoding with --encoding.",
            source, bad_line, options.encoding.empty() ? "UTF-8" : options.encoding, options.format),
      line(bad_line) {}

TextDecoder::TextDecoder(std::string source, TextOptions options)
    : source_(std::move(source)), options_(std::move(options)) {
  iconv_t converter = iconv_open("UTF-8", options_.encoding.empty() ? "UTF-8" : options_.encoding.c_str());
  if (reinterpret_cast<std::intptr_t>(converter) == -1) {
    throw Error("There is no encoding called \"{:.40}\". Write one such as utf-16, windows-1251, cp932 or gb18030.",
                options_.encoding);
  }
  converter_ = {converter, [](void* open) { iconv_close(static_cast<iconv_t>(open)); }};
}

std::string TextDecoder::decode(std::string bytes, bool is_last) {
  constexpr std::size_t kLongestCharacter = 8;
  auto* converter = static_cast<iconv_t>(converter_.get());
  bytes.insert(0, unread_);
  // No byte grows to more than three. Memory that is not written to is never taken.
  const std::size_t capacity = 3 * bytes.size() + 8;
  const auto decoded = std::make_unique_for_overwrite<char[]>(capacity);  // NOLINT(*-avoid-c-arrays)
  char* unread = bytes.data();
  char* end = decoded.get();
  std::size_t unread_size = bytes.size(), room = capacity;
  iconv(converter, &unread, &unread_size, &end, &room);
  // Some encodings hold a letter back, in case an accent follows.
  if (is_last) iconv(converter, nullptr, nullptr, &end, &room);

  std::string_view whole(decoded.get(), end);
  if (!whole.empty()) {
    if (!std::exchange(has_begun_, true) && whole.starts_with("\xEF\xBB\xBF")) whole.remove_prefix(3);
    if (std::exchange(follows_return_, whole.ends_with('\r')) && whole.starts_with('\n')) whole.remove_prefix(1);
  }
  const std::size_t zero = whole.find('\0');  // which no text holds
  std::string text = with_plain_line_ends(whole.substr(0, zero));
  line_ += static_cast<int>(std::min<std::ptrdiff_t>(std::ranges::count(text, '\n'), INT_MAX - line_));
  if (unread_size > (is_last ? 0 : kLongestCharacter) || zero != std::string_view::npos)
    throw EncodingError(source_, line_, options_);
  unread_.assign(unread, unread_size);
  return text;
}

std::string decode_text(std::string bytes, const std::string& source, const TextOptions& options) {
  return TextDecoder(source, options).decode(std::move(bytes), /*is_last=*/true);
}

std::string read_text(const fs::path& path, const TextOptions& options) {
  return decode_text(File(path, File::Mode::read).read_all(options.limit), path.string(), options);
}

}  // namespace llmx
