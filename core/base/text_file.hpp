#pragma once

#include "core/base/file.hpp"

namespace llmx {

constexpr std::size_t kTextFileLimit = std::size_t{16} << 20U;

struct TextOptions {
  std::size_t limit = kTextFileLimit;
  /// As iconv names it. Without one, the file is UTF-16 if it starts like that, UTF-8 if it is valid as that, and
  /// otherwise Windows-1252.
  std::string encoding = {};
  /// What a file that is not text should be saved as.
  std::string format = "plain text";
};

struct TextFile {
  std::string text;  // UTF-8, with \n and no byte-order mark
  /// Says which encoding was taken, and why, unless that was UTF-8 or was named.
  std::string note = {};
};

TextFile read_text(const fs::path& path, const TextOptions& options = {});
/// The text alone.
std::string read_text_file(const fs::path& path, std::size_t limit = kTextFileLimit);

}  // namespace llmx
