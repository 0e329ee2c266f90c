#pragma once

#include "core/base/error.hpp"
#include "core/base/file.hpp"

namespace llmx {

constexpr std::size_t kTextFileLimit = std::size_t{16} << 20U;

struct TextOptions {
  std::size_t limit = kTextFileLimit;
  /// As iconv names it. Without one, the file is UTF-8.
  std::string encoding = {};
  /// What a file that is not text should be saved as.
  std::string format = "plain text";
};

/// A file is not text in the encoding that it was read in, so naming another may help.
class EncodingError : public Error {
 public:
  EncodingError(const std::string& source, int bad_line, const TextOptions& options);

  int line;  // from 1
};

/// Turns bytes into text, a piece at a time.
class TextDecoder {
 public:
  /// `source` names the bytes in messages.
  TextDecoder(std::string source, TextOptions options);
  /// A character or a line end that is cut in two waits for the next piece.
  std::string decode(std::string bytes, bool is_last);

 private:
  std::string source_;
  TextOptions options_;
  std::shared_ptr<void> converter_;
  std::string unread_;
  bool has_begun_ = false, follows_return_ = false;
  int line_ = 1;
};

/// Gives UTF-8, with \n and no byte-order mark. `source` names the bytes in messages.
std::string decode_text(std::string bytes, const std::string& source, const TextOptions& options);
std::string read_text(const fs::path& path, const TextOptions& options = {});

}  // namespace llmx
