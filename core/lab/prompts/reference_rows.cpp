// The reference set: the prompts that means are taken over, and that donors are drawn from.
#include "core/base/error.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/row_tokenizer.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {

void TokenizedPrompts::RowTokenizer::read_reference(const std::set<std::size_t>& closed_rows) {
  const PromptSet& set = setup_.reference ? *setup_.reference : set_;
  const PlaceFinder places(model_.vocabulary, setup_, set);
  std::vector<Reference>& reference = tokenized_.reference_;
  // A mean is over all that is run, and that includes a long answer but for its last token.
  const bool runs_answers =
      setup_.ablation == Ablation::mean && config_.output == Output::next_token && setup_.metric != Metric::kl;
  const auto add = [&](std::size_t row, const std::string& column) {
    const std::string text = prompt_in(set, row, column);
    Prompt tokens = set_.holds_sentences() ? encode_sentence(text).first : joiner_.encode(text);
    const std::string answer = set_.as_read(members_of(set.table.cell(row, "answer"))[0]);
    JoinedAnswer written;
    if (runs_answers && !trimmed(answer).empty())
      written = joiner_.join(text, tokens, answer, !setup_.reference && closed_rows.contains(row));
    tokens.ids.resize(tokens.ids.size() - written.takes_before);
    Reference own{tokens, std::ssize(tokens.text())};
    if (!written.tokens.empty())
      own.tokens.ids.insert(own.tokens.ids.end(), written.tokens.begin(), written.tokens.end() - 1);
    check_input(config_, own.tokens);
    reference_by_length_[own.prompt_length].push_back(reference.size());
    reference.push_back(std::move(own));
    try {
      reference.back().spans = places.find(row, tokens.text()).spans;
    } catch (const Error&) {
      return;  // it still counts towards the other means
    }
  };
  for (std::size_t row = 0; row < set.table.rows.size(); ++row) {
    try {
      add(row, set.holds_sentences() ? "good" : "prompt");
      if (set.holds_sentences() && !set.wrong_column(row).empty()) add(row, "bad");
    } catch (const Error& error) {
      if (setup_.reference) throw Error("{}, {}: {}", set.name, set.table.place_of(row), error.what());
    }
  }
  if (setup_.reference && reference.empty())
    throw Error("The reference set {} has no prompts. Add some, or leave it out.", set.name);
}

Prompt TokenizedPrompts::RowTokenizer::draw_donor(std::size_t row, const Prompt& own) const {
  const std::vector<TokenId>& ids = own.text();
  if (const auto found = reference_by_length_.find(ids.size()); found != reference_by_length_.end()) {
    const std::vector<std::size_t>& candidates = found->second;
    Random random(setup_.seed, row);
    // By chance first; the rest of the tries go through them all.
    for (std::size_t tries = 0; tries < 64 + candidates.size(); ++tries) {
      const Prompt& other = tokenized_.reference_[tries < 64 ? random.pick(candidates) : candidates[tries - 64]].tokens;
      if (other != own) return other;
    }
  }
  throw Error("No other reference prompt has its {} tokens. Add one, or choose another ablation.", ids.size());
}

}  // namespace llmx::lab
