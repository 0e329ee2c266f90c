#pragma once

#include <vector>
#include "core/math/matrix.hpp"
#include "core/text/token.hpp"

namespace llmx {

/// What a model reads.
struct Prompt {
  Prompt() = default;
  Prompt(std::vector<TokenId> tokens) : ids(std::move(tokens)) {}
  Prompt(std::initializer_list<TokenId> tokens) : ids(tokens) {}

  /// Those that the output is read from: in an encoder-decoder, the decoder's.
  std::vector<TokenId> ids;
  std::vector<TokenId> source;  // the encoder's, if a decoder follows it
  Index second_sentence = 0;    // where it starts in `ids`; 0 if there is none

  /// What the user's text became.
  const std::vector<TokenId>& text() const { return source.empty() ? ids : source; }
  std::vector<TokenId>& text() { return source.empty() ? ids : source; }
  int sentence_of(Index position) const { return second_sentence > 0 && position >= second_sentence ? 1 : 0; }
  bool operator==(const Prompt&) const = default;
};

/// Where each sequence's tokens are among the rows of an activation.
class Rows {
 public:
  void add(Index length) { starts_.push_back(size() + length); }

  Index size() const { return starts_.back(); }
  Index start(Index sequence) const { return starts_[sequence]; }
  Index length(Index sequence) const { return starts_[sequence + 1] - starts_[sequence]; }

 private:
  std::vector<Index> starts_ = {0};
};

/// Prompts of any lengths, stacked: an activation has one row for each token of each.
class Batch {
 public:
  Batch() = default;
  explicit Batch(Prompt prompt) { add(std::move(prompt)); }

  void add(Prompt prompt) {
    append(ids_, prompt.ids);
    rows_.add(std::ssize(prompt.ids));
    source_rows_.add(std::ssize(prompt.source));
    prompts_.push_back(std::move(prompt));
  }

  const Prompt& prompt(Index sequence) const { return prompts_[sequence]; }
  Index sequences() const { return std::ssize(prompts_); }
  const Rows& rows(bool of_encoder) const { return of_encoder ? source_rows_ : rows_; }

  // These leave an encoder's tokens out.
  const std::vector<TokenId>& ids() const { return ids_; }
  Index start(Index sequence) const { return rows_.start(sequence); }
  Index length(Index sequence) const { return rows_.length(sequence); }

 private:
  std::vector<Prompt> prompts_;
  std::vector<TokenId> ids_;
  Rows rows_, source_rows_;
};

}  // namespace llmx
