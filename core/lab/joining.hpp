#pragma once

#include "core/lab/prompt_sets.hpp"
#include "core/text/regex.hpp"

namespace llmx::lab {

/// An answer's tokens, as the text that joins it to its prompt has them.
struct JoinedAnswer {
  std::vector<TokenId> tokens;
  /// Where a token spans the join: how many of the prompt's own tokens it takes in, before the answer and after a mask.
  Index takes_before = 0, takes_after = 0;

  bool operator==(const JoinedAnswer&) const = default;
};

/// Tokenizes prompts and answers by a set's rule for joining them.
class Joiner {
 public:
  Joiner(const Model& model, Join join, bool bos);

  /// What the model reads before its answer, or around its mask.
  Prompt encode(const std::string& prompt) const;
  /// `own` is encode(prompt).
  JoinedAnswer join(const std::string& prompt, const Prompt& own, const std::string& answer) const;

 private:
  /// The text before an answer, without the spaces that the rule drops.
  std::string stem_of(const std::string& text) const;
  std::string joined(const std::string& stem, const std::string& answer) const;
  bool needs_space(const std::string& stem, const std::string& answer) const;
  /// Without the tokens that the tokenizer puts after every text, since this one goes on.
  std::vector<TokenId> encode_start(const std::string& text) const;
  /// The texts before and after the prompt's first mask.
  std::pair<std::string, std::string> split_at_mask(const std::string& prompt) const;
  JoinedAnswer fill_mask(const std::string& prompt, const Prompt& own, const std::string& answer) const;

  const Model& model_;
  Join join_;
  bool bos_;
  Regex closing_punctuation_, unspaced_character_, letter_;
};

/// The rules of the runs that version 0.1 saved: prompt and answer are each tokenized alone, the answer after a space.
class SeparateEncoder {
 public:
  SeparateEncoder(const Model& model, bool bos);

  Prompt encode(const std::string& prompt) const;
  JoinedAnswer encode_answer(const std::string& answer) const;

 private:
  Model model_;
  bool bos_;
};

}  // namespace llmx::lab
