#pragma once

#include <cstdint>
#include <string>
#include <unordered_map>
#include <vector>

#include <map>
#include "core/base/json.hpp"
#include "core/text/subword_model.hpp"
#include "core/text/token.hpp"

namespace llmx {

/// Byte-pair encoding: a word starts as characters, and the earliest-learned pair is joined until none is left.
class Bpe : public SubwordModel {
 public:
  /// From the "model" object of tokenizer.json.
  explicit Bpe(const Fields& model);

  void encode(const std::string& word, std::vector<TokenId>& ids) const override;

 private:
  struct Merge {
    int rank;
    TokenId result;
  };

  void read_merges(const Fields& model);
  const Merge* find_merge(TokenId left, TokenId right) const;
  std::vector<TokenId> split_into_characters(std::string_view word) const;

  std::unordered_map<std::uint64_t, Merge> merges_;
  bool whole_words_first_, falls_back_on_bytes_, fuses_unknown_;
};

/// Joins the commonest pair again and again, until there are `most_tokens`, or no pair is found `least_count` times.
/// `words` says how often each stands in the text. Gives the "model" object of tokenizer.json.
Json learn_bpe(const std::map<std::string, int>& words, std::size_t most_tokens, int least_count = 1);

}  // namespace llmx
