#pragma once

#include "core/lab/prompts/joining.hpp"

#include "core/lab/prompts/tokenized_prompts.hpp"

namespace llmx::lab {

/// Turns the rows of a prompt set into the sequences to run.
class TokenizedPrompts::RowTokenizer {
 public:
  explicit RowTokenizer(TokenizedPrompts& tokenized);

  void read_reference(const std::set<std::size_t>& closed_rows);
  /// Throws an Error, and adds nothing, if the row cannot be used.
  void add_row(std::size_t row, bool drops_space);
  /// What was odd about rows that can be used.
  std::vector<std::string> warnings() const;

 private:
  void remark(std::size_t row, const std::string& text);
  void examine_cells(std::size_t row);
  /// The text that is run for one of the row's prompts.
  std::string prompt_in(const PromptSet& set, std::size_t row, const std::string& column) const;
  /// The tokens that are run, and the last one, which is only read.
  std::pair<Prompt, TokenId> encode_sentence(const std::string& sentence) const;
  Prompt draw_donor(std::size_t row, const Prompt& own) const;
  /// With the other prompt that the ablation needs.
  Sequence start_sequence(std::size_t row, Prompt tokens) const;
  void place(Sequence& sequence, Row& scored) const;

  /// What a row's answers follow.
  struct Stem {
    std::string text;
    const Prompt& tokens;
    bool drops_space;
  };
  JoinedAnswer read_member(const Stem& stem, const std::string& member, bool is_id) const;
  std::vector<JoinedAnswer> read_side(std::size_t row, const std::string& column, const Stem& stem) const;
  void give_up_spanned_tokens(Sequence& base, std::vector<JoinedAnswer>& answers);
  /// The first `right` of the answers are the right ones, before and after.
  void drop_overlaps(std::vector<JoinedAnswer>& answers, std::size_t& right) const;
  Sequence with_answer(Sequence sequence, const std::vector<TokenId>& tokens, int member, float weight) const;
  std::vector<Sequence> read_prompt(std::size_t row, bool drops_space, Row& scored);
  std::vector<Sequence> read_sentences(std::size_t row, Row& scored);

  TokenizedPrompts& tokenized_;
  const Model& model_;
  const Config& config_;
  const Setup& setup_;
  const PromptSet& set_;
  Joiner joiner_;
  PlaceFinder places_;
  std::map<std::size_t, std::vector<std::size_t>> reference_by_length_;
  std::map<std::string, std::vector<std::size_t>> remarks_;  // each with its rows
};

}  // namespace llmx::lab
