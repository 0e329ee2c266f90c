#pragma once

#include "core/lab/prompts/prompt_sets.hpp"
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
  Joiner(const Model& model, const PromptSet& set, bool bos);

  /// The prompt that a cell stands for: itself, or its conversation in the model's chat template.
  std::string prompt_for(const std::string& cell) const;

  /// What the model reads before its answer, or around its mask.
  Prompt encode(const std::string& prompt) const;
  /// `own` is encode(prompt). Where the join is left open, a space goes between them unless it `drops_space`.
  JoinedAnswer join(const std::string& prompt, const Prompt& own, const std::string& answer,
                    bool drops_space = false) const;
  /// Whether the two texts do not tell if a space belongs between them, as in "the year 17" and "45".
  bool leaves_open(const std::string& prompt, const std::string& answer) const;
  /// The white space that join() puts after stem_of(prompt).
  std::string gap(const std::string& prompt, const std::string& answer, bool drops_space) const;
  /// The text before an answer, without the spaces that the rule drops.
  std::string stem_of(const std::string& text) const;
  /// The prompt with its first run of masks as one mask.
  std::string with_masks_merged(const std::string& prompt) const;

 private:
  std::string together(const std::string& prompt, const std::string& answer, bool drops_space) const;
  bool needs_space(const std::string& stem, const std::string& answer) const;
  /// Without the tokens that the tokenizer puts after every text, since this one goes on.
  std::vector<TokenId> encode_start(const std::string& text) const;
  std::string mask() const;
  /// The texts before and after the prompt's first mask.
  std::pair<std::string, std::string> split_at_mask(const std::string& prompt) const;
  JoinedAnswer fill_mask(const std::string& prompt, const Prompt& own, const std::string& answer) const;

  const Model& model_;
  Join join_;
  bool bos_, is_chat_;
  Regex closing_punctuation_, unspaced_character_, letter_;
};

}  // namespace llmx::lab
