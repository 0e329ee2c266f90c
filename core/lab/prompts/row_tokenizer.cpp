#include "core/lab/prompts/row_tokenizer.hpp"

#include <fmt/ranges.h>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kMostMembers = 1000;
constexpr std::size_t kMostTokensOfASet = 16'384;

TokenId label_named(const Vocabulary& vocabulary, const std::string& name) {
  const std::vector<std::string>& labels = vocabulary.labels;
  auto found = std::ranges::find(labels, name);
  if (found == labels.end()) found = std::ranges::find(labels, utf8::to_lower(name), utf8::to_lower);
  if (found != labels.end()) return static_cast<TokenId>(found - labels.begin());
  if (const auto index = whole_number(name); index && *index >= 0 && *index < std::ssize(labels))
    return static_cast<TokenId>(*index);
  throw Error("\"{:.40}\" is not one of this classifier's labels: {:.200}.", name, joined(labels, ", "));
}

/// Makes the first mask `count` masks.
void widen_mask(const Config& config, Prompt& prompt, Index count) {
  const Index row = output_row(config, prompt.ids);
  prompt.ids.insert(prompt.ids.begin() + row, count - 1, TokenId{prompt.ids[row]});
  if (prompt.second_sentence > row) prompt.second_sentence += count - 1;
}

/// Answers that leave the same tokens to run share one sequence.
void add_sequence(std::vector<TokenizedPrompts::Sequence>& sequences, TokenizedPrompts::Sequence sequence) {
  const auto same = std::ranges::find(sequences, sequence.tokens, &TokenizedPrompts::Sequence::tokens);
  if (same == sequences.end()) {
    sequences.push_back(std::move(sequence));
  } else {
    same->readings.insert(same->readings.end(), sequence.readings.begin(), sequence.readings.end());
  }
  if (sequences.size() > 2 && sequences.size() * sequences[0].tokens.text().size() > kMostTokensOfASet) {
    throw Error("Its answers need runs of more than {} tokens in all. Give fewer answers of several tokens.",
                kMostTokensOfASet);
  }
}

}  // namespace

TokenizedPrompts::RowTokenizer::RowTokenizer(TokenizedPrompts& tokenized)
    : tokenized_(tokenized),
      model_(tokenized.model_),
      config_(model_.config()),
      setup_(tokenized.setup_),
      set_(*setup_.prompts),
      joiner_(model_, set_, setup_.bos),
      places_(model_.vocabulary, setup_, set_) {}

void TokenizedPrompts::RowTokenizer::remark(std::size_t row, const std::string& text) {
  std::vector<std::size_t>& rows = remarks_[text];
  if (rows.empty() || rows.back() != row + 1) rows.push_back(row + 1);
}

std::vector<std::string> TokenizedPrompts::RowTokenizer::warnings() const {
  constexpr std::size_t kListed = 5;
  std::vector<std::string> warnings;
  warnings.reserve(remarks_.size());
  for (const auto& [text, rows] : remarks_) {
    warnings.push_back(
        fmt::format("In row{} {}{}, {}", rows.size() > 1 ? "s" : "", fmt::join(first_few(rows, kListed), ", "),
                    rows.size() > kListed ? fmt::format(" and {} more", rows.size() - kListed) : "", text));
  }
  return warnings;
}

void TokenizedPrompts::RowTokenizer::examine_cells(std::size_t row) {
  for (const char* column : {"prompt", "answer", "wrong", "corrupted", "good", "bad"}) {
    if (const std::string cell = trimmed(set_.table.cell(row, column)); set_.as_read(cell) != cell) {
      remark(row,
             "a no-break space, an invisible character or a separate accent is read as it looks. --join space or "
             "--join exact takes it as written.");
    }
  }
}

std::string TokenizedPrompts::RowTokenizer::prompt_in(const PromptSet& set, std::size_t row,
                                                      const std::string& column) const {
  std::string text = joiner_.prompt_for(set_.as_read(set.table.cell(row, column)));
  if (set_.join != Join::exact && holds_texts(text))
    throw Error(
        "Its prompt is a list of texts. Write it out as one, or give --join exact to run it with its brackets.");
  if (config_.output != Output::masked_token) return text;
  // Masks side by side stand for one answer, unless that is a single token and so fills only the first.
  const auto is_long = [&](const std::string& answer) {
    return model_.vocabulary.encode(' ' + trimmed(answer), /*bos=*/false, /*add_special=*/false).size() > 1;
  };
  const std::string answers = set.table.cell(row, "answer");
  return std::ranges::any_of(members_of(answers), is_long) ? joiner_.with_masks_merged(text) : text;
}

std::pair<Prompt, TokenId> TokenizedPrompts::RowTokenizer::encode_sentence(const std::string& sentence) const {
  Prompt tokens = joiner_.encode(sentence);
  if (tokens.ids.size() < 2) throw Error("Its sentence is a single token, and this model has no beginning token.");
  const TokenId last = tokens.ids.back();
  tokens.ids.pop_back();
  return {std::move(tokens), last};
}

TokenizedPrompts::Sequence TokenizedPrompts::RowTokenizer::start_sequence(std::size_t row, Prompt tokens) const {
  Sequence sequence{.prompt = row, .tokens = std::move(tokens)};
  if (setup_.ablation == Ablation::resample) sequence.donor = draw_donor(row, sequence.tokens);
  if (setup_.takes_noise()) sequence.donor = sequence.tokens;
  if (setup_.takes_corrupted()) {
    const std::string corrupted = prompt_in(set_, row, "corrupted");
    if (trimmed(corrupted).empty()) throw Error("It has no corrupted prompt.");
    sequence.donor = joiner_.encode(corrupted);
    if (sequence.donor.text().size() != sequence.tokens.text().size())
      throw Error(
          "The prompt has {} tokens and the corrupted one {}, and patching needs them equal. Choose words of as many "
          "tokens.",
          sequence.tokens.text().size(), sequence.donor.text().size());
  }
  check_input(config_, sequence.tokens);
  return sequence;
}

void TokenizedPrompts::RowTokenizer::place(Sequence& sequence, Row& scored) const {
  sequence.prompt_length = std::ssize(sequence.tokens.text());
  // A word names a position in the prompt, even where the corrupted one is what runs.
  const Prompt& prompt = setup_.ablation == Ablation::restore ? sequence.donor : sequence.tokens;
  sequence.places = places_.find(sequence.prompt, prompt.text());
  if (scored.prompt.empty()) scored.changed = sequence.places.texts(model_.vocabulary, prompt.text());
  sequence.answer_row = output_row(config_, sequence.tokens.ids);
}

JoinedAnswer TokenizedPrompts::RowTokenizer::read_member(const Stem& stem, const std::string& member,
                                                         bool is_id) const {
  if (is_id) {
    const auto id = whole_number(trimmed(member));
    if (!id || *id < 0 || *id >= config_.logits())
      throw Error("\"{:.40}\" is not a token id: this model's go from 0 to {}.", member, config_.logits() - 1);
    return {{static_cast<TokenId>(*id)}};
  }
  if (config_.output == Output::label) return {{label_named(model_.vocabulary, trimmed(member))}};
  JoinedAnswer answer = joiner_.join(stem.text, stem.tokens, set_.as_read(member), stem.drops_space);
  const bool is_blank = (set_.join == Join::exact ? member : trimmed(member)).empty();
  if (is_blank || answer.tokens.empty()) throw Error("The answer \"{:.40}\" makes no token.", member);
  if (const TokenId highest = std::ranges::max(answer.tokens); highest >= config_.logits())
    throw Error("The model has no logit for the answer's token {}.", highest);
  const std::optional<Tokenizer>& tokenizer = model_.vocabulary.tokenizer;
  const TokenId unknown = tokenizer ? tokenizer->unknown_token().value_or(-1) : -1;
  if (contains(answer.tokens, unknown)) {
    const std::string name = trimmed(model_.vocabulary.token_text(unknown));
    if (member.find(name) == std::string::npos)
      throw Error("The tokenizer cannot spell \"{:.40}\", and reads {} in it. Leave the row out.", member, name);
  }
  return answer;
}

std::vector<JoinedAnswer> TokenizedPrompts::RowTokenizer::read_side(std::size_t row, const std::string& column,
                                                                    const Stem& stem) const {
  if (column.empty()) return {};
  const bool holds_ids = column.ends_with("_id");
  const std::string cell = set_.table.cell(row, column);
  const std::vector<std::string> members = members_of(cell, holds_ids);
  if (members.size() > kMostMembers)
    throw Error("It lists {} answers, and the limit is {}.", members.size(), kMostMembers);
  if (set_.join != Join::exact && config_.output != Output::label && !holds_ids &&
      may_be_several(cell, column == "wrong" ? set_.table.cell(row, "answer") : "")) {
    throw Error(
        "Its {} \"{:.60}\" may be one text or several. Split several into a list, as in [\"first\", \"second\"], and "
        "write one as a list of one.",
        column, cell);
  }
  return mapped(members, [&](const std::string& member) { return read_member(stem, member, holds_ids); });
}

/// A list's probability is that of any of its members, so one that repeats another, or goes on from it, adds nothing.
void TokenizedPrompts::RowTokenizer::drop_overlaps(std::vector<JoinedAnswer>& answers, std::size_t& right) const {
  for (std::size_t at = answers.size(); at-- > 0;) {
    const std::vector<TokenId>& own = answers[at].tokens;
    const std::span side = at < right ? std::span(answers).first(right) : std::span(answers).subspan(right);
    const auto covers = [&](const JoinedAnswer& other) {
      if (&other == &answers[at] || std::ranges::mismatch(other.tokens, own).in1 != other.tokens.end()) return false;
      return other.tokens.size() == own.size() || config_.output == Output::next_token;
    };
    if (std::ranges::none_of(side, covers)) continue;
    answers.erase(answers.begin() + static_cast<Index>(at));
    if (at < right) --right;
  }
  for (const JoinedAnswer& answer : std::span(answers).first(right)) {
    if (contains(std::span(answers).subspan(right), answer.tokens, &JoinedAnswer::tokens))
      throw Error("A right answer and a wrong one make the same tokens. Change one, or leave the row out.");
  }
}

/// Where one token spans a join, every answer starts at the first token that any of them changes.
void TokenizedPrompts::RowTokenizer::give_up_spanned_tokens(Sequence& base, std::vector<JoinedAnswer>& answers) {
  if (answers.empty()) return;
  const Index before = std::ranges::max(answers, {}, &JoinedAnswer::takes_before).takes_before;
  const Index after = std::ranges::max(answers, {}, &JoinedAnswer::takes_after).takes_after;
  if (before == 0 && after == 0) return;
  remark(base.prompt,
         "one token spans the join of prompt and answer. The answer and its rival are scored from the first token that "
         "differs from the prompt's own.");
  const bool is_masked = config_.output == Output::masked_token;
  const auto place_in = [&](const Prompt& prompt) {
    return is_masked ? output_row(config_, prompt.ids) : std::ssize(prompt.ids);
  };
  if (!is_masked && before == place_in(base.tokens))
    throw Error("The answer changes the prompt's very first token, so nothing comes before it. Add --bos.");

  const auto own = base.tokens.ids.begin() + place_in(base.tokens);
  for (JoinedAnswer& answer : answers) {
    answer.tokens.insert(answer.tokens.begin(), own - before, own - answer.takes_before);
    if (is_masked) answer.tokens.insert(answer.tokens.end(), own + 1 + answer.takes_after, own + 1 + after);
  }
  for (Prompt* prompt : {&base.tokens, &base.donor}) {
    if (prompt->ids.empty()) continue;
    const Index at = place_in(*prompt);
    if (at < before || (is_masked && at + after >= std::ssize(prompt->ids)))
      throw Error("The other prompt has its mask too near an end to take this answer. Put both masks in one place.");
    if (is_masked) prompt->ids.erase(prompt->ids.begin() + at + 1, prompt->ids.begin() + at + 1 + after);
    prompt->ids.erase(prompt->ids.begin() + at - before, prompt->ids.begin() + at);
    if (prompt->second_sentence > at) prompt->second_sentence -= before + after;
  }
}

TokenizedPrompts::Sequence TokenizedPrompts::RowTokenizer::with_answer(Sequence sequence,
                                                                       const std::vector<TokenId>& tokens, int member,
                                                                       float weight) const {
  const Index count = std::ssize(tokens);
  for (Index at = 0; at < count; ++at)
    sequence.readings.push_back({sequence.answer_row + at, tokens[at], weight, member});
  for (Prompt* prompt : {&sequence.tokens, &sequence.donor}) {
    if (prompt->ids.empty()) continue;
    if (config_.output == Output::masked_token) widen_mask(config_, *prompt, count);
    if (config_.output == Output::next_token) prompt->ids.insert(prompt->ids.end(), tokens.begin(), tokens.end() - 1);
  }
  if (config_.output == Output::masked_token) sequence.places.widen(sequence.answer_row, count - 1);
  check_input(config_, sequence.tokens);
  return sequence;
}

std::vector<TokenizedPrompts::Sequence> TokenizedPrompts::RowTokenizer::read_prompt(std::size_t row, bool drops_space,
                                                                                    Row& scored) {
  Sequence base = start_sequence(row, joiner_.encode(prompt_in(set_, row, "prompt")));
  if (setup_.ablation == Ablation::restore) std::swap(base.tokens, base.donor);
  if (config_.output == Output::masked_token &&
      base.tokens.ids[output_row(config_, base.tokens.ids)] != config_.mask_token)
    throw Error("This model fills in masks, and its tokenizer has no mask token.");

  const bool runs_corrupted = setup_.ablation == Ablation::restore && setup_.takes_corrupted();
  const Stem stem{prompt_in(set_, row, runs_corrupted ? "corrupted" : "prompt"), base.tokens, drops_space};
  std::vector<JoinedAnswer> answers;
  if (setup_.metric != Metric::kl) answers = read_side(row, set_.answer_column(row), stem);
  scored.answers = answers.size();
  if (answers.empty() && needs_answer(setup_.metric))
    throw Error("It has no answer. Add the word that should come next.");
  if (reads_wrong(setup_.metric))
    std::ranges::move(read_side(row, set_.wrong_column(row), stem), std::back_inserter(answers));
  give_up_spanned_tokens(base, answers);
  drop_overlaps(answers, scored.answers);
  if (answers.size() > 1 && setup_.metric == Metric::loss)
    throw Error("A loss is taken over one answer, and this row lists several. Choose another metric.");
  place(base, scored);

  if (config_.output == Output::next_token && !config_.has_encoder() && set_.answer_column(row) == "answer") {
    const auto follows_space = [&](const std::string& member) {
      return joiner_.gap(stem.text, set_.as_read(member), drops_space) == " ";
    };
    const bool has_space = std::ranges::any_of(members_of(set_.table.cell(row, "answer")), follows_space) ||
                           std::ranges::any_of(members_of(set_.table.cell(row, "wrong")), follows_space);
    scored.join = has_space && !drops_space ? Join::space : Join::exact;
  }
  scored.prompt = base.tokens.text();
  if (setup_.names_one_position()) scored.position = base.places.spans[0].end() - 1;
  std::vector<Sequence> sequences;
  for (JoinedAnswer& answer : answers) {
    const std::size_t member = scored.members.size();
    add_sequence(sequences,
                 with_answer(base, answer.tokens, static_cast<int>(member), member < scored.answers ? 1 : -1));
    scored.members.push_back(std::move(answer.tokens));
  }
  if (sequences.empty()) sequences.push_back(std::move(base));
  return sequences;
}

std::vector<TokenizedPrompts::Sequence> TokenizedPrompts::RowTokenizer::read_sentences(std::size_t row, Row& scored) {
  std::vector<Sequence> sequences;
  scored.answers = 1;
  for (const std::string column : {"good", "bad"}) {
    if (column == "bad" && (!reads_wrong(setup_.metric) || set_.wrong_column(row).empty())) break;
    const auto [tokens, last] = encode_sentence(prompt_in(set_, row, column));
    Sequence sequence = start_sequence(row, tokens);
    place(sequence, scored);
    sequence.answer_row = 0;
    if (scored.prompt.empty()) scored.prompt = {tokens.ids[0]};
    if (scored.prompt[0] != tokens.ids[0])
      throw Error(
          "The sentences differ in their first token, and this model has no beginning token to score it after. Start "
          "both alike.");

    const auto member = static_cast<int>(scored.members.size());
    std::vector<TokenId>& read = scored.members.emplace_back(tokens.ids.begin() + 1, tokens.ids.end());
    read.push_back(last);
    if (last >= config_.logits()) throw Error("The model has no logit for the sentence's token {}.", last);
    for (Index at = 0; at < std::ssize(read); ++at)
      sequence.readings.push_back({at, read[at], member == 0 ? 1.0F : -1.0F, member});
    add_sequence(sequences, std::move(sequence));
  }
  return sequences;
}

void TokenizedPrompts::RowTokenizer::add_row(std::size_t row, bool drops_space) {
  Row scored{.omits_wrong = !reads_wrong(setup_.metric) && !set_.wrong_column(row).empty()};
  std::vector<Sequence> sequences =
      set_.holds_sentences() ? read_sentences(row, scored) : read_prompt(row, drops_space, scored);
  Sequence& first = sequences[0];
  if (setup_.metric == Metric::kl) first.readings = {{first.answer_row, 0, 1, -1}};
  if (setup_.metric == Metric::loss) {
    for (Index at = 1; config_.output == Output::next_token && at <= first.answer_row; ++at)
      first.readings.push_back({at - 1, first.tokens.ids[at], 1, -1});
    if (first.readings.empty())
      throw Error("A loss needs something to guess: an answer, or in a decoder a second token.");
    for (Reading& reading : first.readings) reading.weight = -1.0F / first.readings.size();
    if (scored.answers == 0) first.readings.push_back({first.answer_row, 0, 0, -1});  // only to see the top word
  }
  scored.beats_each = set_.table.has("choices");
  const auto agrees = [&](const std::vector<TokenId>& member) {
    return std::ssize(member) > scored.deciding + 1 && member[scored.deciding] == scored.members[0][scored.deciding];
  };
  while (scored.has_wrong() && std::ranges::all_of(scored.members, agrees)) ++scored.deciding;
  examine_cells(row);
  tokenized_.rows_[row] = std::move(scored);
  std::ranges::move(sequences, std::back_inserter(tokenized_.sequences_));
}

}  // namespace llmx::lab
