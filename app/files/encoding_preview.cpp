#include "app/drawing/markup.hpp"
#include "app/files/opening.hpp"
#include "core/base/json.hpp"
#include "core/base/text_file.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// Encodings differ only beyond ASCII, so these are the first lines that go beyond it, from a little before they do.
/// Failing any, they are the file's first.
std::vector<std::pair<int, std::string>> telling_lines(std::string_view text) {
  constexpr std::size_t kMostLines = 8, kBytesBefore = 24, kBytesShown = 200;
  const auto is_telling = [](char byte) { return static_cast<unsigned char>(byte) >= 0x80; };
  const bool has_any = std::ranges::any_of(text, is_telling);
  std::vector<std::pair<int, std::string>> lines;
  for (int number = 1; !text.empty() && lines.size() < kMostLines; ++number) {
    const std::string_view line = text.substr(0, text.find('\n'));
    text.remove_prefix(std::min(text.size(), line.size() + 1));
    const std::size_t first = has_any ? std::ranges::find_if(line, is_telling) - line.begin() : 0;
    if (first == line.size()) continue;
    const std::size_t start = first - std::min(first, kBytesBefore);
    const std::string shown = utf8::escape_stray_bytes(line.substr(start, 2 * kBytesShown));
    lines.emplace_back(number, (start > 0 ? "…" : "") + excerpt(trimmed(shown), kBytesShown));
  }
  return lines;
}

}  // namespace

EncodingDialog preview_encoding(FileRequest request) {
  request.previews = false;
  const std::string bytes = File(request.path, File::Mode::read).read_all(kJsonFileLimit);
  try {
    return {request, telling_lines(decode_text(bytes, request.path, {.encoding = request.encoding}))};
  } catch (const EncodingError& error) {
    return {request, telling_lines(bytes),
            fmt::format("Line {} is not text in {:.40}.", error.line,
                        request.encoding.empty() ? "UTF-8" : request.encoding)};
  } catch (const Error& error) {  // there is no such encoding
    return {request, {}, error.what()};
  }
}

}  // namespace llmx
