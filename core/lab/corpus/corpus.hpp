#pragma once

#include <deque>
#include "core/base/text_file.hpp"
#include "core/families/model.hpp"

/// Plain text of any length, read in constant memory.
namespace llmx::lab {

/// In place of a file's name: the text in assets/texts.
constexpr const char* kSampleText = "sample";

struct Corpus {
  std::string source = kSampleText;
  std::string encoding = {};

  bool is_sample() const { return source == kSampleText && !is_file(source); }
  bool operator==(const Corpus&) const = default;
};

/// What tells one text from another, however it was saved.
struct CorpusIdentity {
  std::string name, hash;
  std::uint64_t bytes = 0;  // in UTF-8

  /// Reads all of it, and so throws an Error for any part that is not text.
  static CorpusIdentity of(const Corpus& corpus, const std::stop_token& stop);
};

class CorpusReader {
 public:
  explicit CorpusReader(const Corpus& corpus);
  /// Whole characters; empty at the end.
  std::string next();

 private:
  std::optional<File> file_;
  TextDecoder decoder_;
  std::uint64_t read_ = 0, size_;
};

/// Gives the tokens that the whole text would make, with no special ones added.
class TokenReader {
 public:
  TokenReader(const Corpus& corpus, const Vocabulary& vocabulary);

  /// Fewer only at the end.
  std::vector<TokenId> take(std::size_t count);
  /// About how many bytes those that were taken stand for.
  double bytes_taken() const;

 private:
  std::vector<TokenId> encode(const std::string& text) const;
  /// A place near the end of the waiting text, such that nothing after it changes the tokens before it.
  std::size_t find_cut() const;
  void read_on();

  CorpusReader reader_;
  const Vocabulary& vocabulary_;
  std::string before_, waiting_;  // the end of what has become tokens, and what has not
  std::deque<TokenId> tokens_;
  double bytes_ = 0, made_ = 0;
  bool has_ended_ = false;
};

}  // namespace llmx::lab
