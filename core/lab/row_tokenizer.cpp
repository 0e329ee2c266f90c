#include "core/lab/row_tokenizer.hpp"

#include <fmt/ranges.h>
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/cells.hpp"
#include "core/math/random.hpp"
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
  throw Error("\"{:.40}\" is not one of this classifier's labels: {:.200}.", name,
              fmt::format("{}", fmt::join(labels, ", ")));
}

/// Makes the first mask `count` masks.
void widen_mask(const Config& config, Prompt& prompt, Index count) {
  const Index row = output_row(config, prompt.ids);
  prompt.ids.insert(prompt.ids.begin() + row, count - 1, TokenId{prompt.ids[row]});
  if (prompt.second_sentence > row) prompt.second_sentence += count - 1;
}

/// Spaces and joiners that look like nothing, or like an ordinary space.
std::optional<char32_t> find_invisible(std::string_view text) {
  for (utf8::Character next; !text.empty(); text.remove_prefix(next.bytes)) {
    next = utf8::first_character(text);
    const char32_t point = next.point;
    if ((point >= 0x2000 && point <= 0x200B) ||
        std::u32string_view(U"\u00A0\u00AD\u202F\u2060\uFEFF").find(point) != std::u32string_view::npos)
      return point;
  }
  return std::nullopt;
}

/// As macOS saves them: "e" and then an accent, which looks like "é" and makes other tokens.
bool has_separate_accent(std::string_view text) {
  char32_t before = 0;
  for (utf8::Character next; !text.empty(); text.remove_prefix(next.bytes), before = next.point) {
    next = utf8::first_character(text);
    if (next.point >= 0x300 && next.point <= 0x36F && before < 0x80) return true;
  }
  return false;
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

bool uses(const ExperimentSpec& plan, std::initializer_list<Ablation> ablations) {
  return std::ranges::count(ablations, plan.ablation) > 0;
}

TokenizedPrompts::RowTokenizer::RowTokenizer(TokenizedPrompts& tokenized)
    : tokenized_(tokenized),
      model_(tokenized.model_),
      config_(model_.config()),
      plan_(tokenized.plan_),
      set_(*plan_.prompts),
      joiner_(model_, set_.join, plan_.bos) {
  if (set_.has_rules_of_0_1) separate_.emplace(model_, plan_.bos);
}

void TokenizedPrompts::RowTokenizer::remark(std::size_t row, const std::string& text) {
  std::vector<std::size_t>& rows = remarks_[text];
  if (rows.empty() || rows.back() != row + 1) rows.push_back(row + 1);
}

std::vector<std::string> TokenizedPrompts::RowTokenizer::warnings() const {
  constexpr std::size_t kListed = 5;
  std::vector<std::string> warnings;
  warnings.reserve(remarks_.size());
  for (const auto& [text, rows] : remarks_) {
    warnings.push_back(fmt::format("In row{} {}{}, {}", rows.size() > 1 ? "s" : "",
                                   fmt::join(std::span(rows).first(std::min(kListed, rows.size())), ", "),
                                   rows.size() > kListed ? fmt::format(" and {} more", rows.size() - kListed) : "",
                                   text));
  }
  return warnings;
}

void TokenizedPrompts::RowTokenizer::examine_cells(std::size_t row) {
  for (const char* column : {"prompt", "answer", "wrong", "corrupted", "good", "bad"}) {
    const std::string cell = set_.table.cell(row, column);
    if (const auto point = find_invisible(set_.join == Join::exact ? cell : trimmed(cell))) {
      remark(row,
             fmt::format("the text holds {} (U+{:04X}), which changes its tokens. Retype it, unless that is meant.",
                         point == 0xA0 ? "a no-break space" : "an invisible character", static_cast<unsigned>(*point)));
    }
    if (has_separate_accent(cell))
      remark(row, "an accent is a character of its own, which may change the tokens. Retype it, unless that is meant.");
  }
  if (set_.text_of(row).starts_with("[{\""))
    remark(row, "the prompt is a JSON list, and is read as text. No chat template is applied, so write the turns out.");
}

Prompt TokenizedPrompts::RowTokenizer::encode(const std::string& prompt) const {
  return separate_ ? separate_->encode(prompt) : joiner_.encode(prompt);
}

std::pair<Prompt, TokenId> TokenizedPrompts::RowTokenizer::encode_sentence(const std::string& sentence) const {
  Prompt tokens = encode(sentence);
  if (tokens.ids.size() < 2)
    throw Error("Its sentence is a single token, which counts only after a beginning token. Add --bos.");
  const TokenId last = tokens.ids.back();
  tokens.ids.pop_back();
  return {std::move(tokens), last};
}

void TokenizedPrompts::RowTokenizer::read_reference() {
  const PromptSet& set = plan_.reference ? *plan_.reference : set_;
  std::vector<Prompt>& reference = tokenized_.reference_;
  const auto add = [&](const std::string& text) {
    Prompt tokens = set_.holds_sentences() ? encode_sentence(text).first : encode(text);
    check_input(config_, tokens);
    reference_by_length_[tokens.text().size()].push_back(reference.size());
    reference.push_back(std::move(tokens));
  };
  for (std::size_t row = 0; row < set.table.rows.size(); ++row) {
    try {
      add(set.text_of(row));
      if (set.holds_sentences() && !set.wrong_column(row).empty()) add(set.table.cell(row, "bad"));
    } catch (const Error& error) {
      if (plan_.reference) throw Error("{}, {}: {}", set.name, set.table.place_of(row), error.what());
    }
  }
  if (plan_.reference && reference.empty())
    throw Error("The reference set {} has no prompts. Add some, or leave it out.", set.name);
}

Prompt TokenizedPrompts::RowTokenizer::draw_donor(std::size_t row, const Prompt& own) const {
  const std::vector<TokenId>& ids = own.text();
  if (const auto found = reference_by_length_.find(ids.size()); found != reference_by_length_.end()) {
    const std::vector<std::size_t>& candidates = found->second;
    Random random(plan_.seed, row);
    // By chance first; the rest of the tries go through them all.
    for (std::size_t tries = 0; tries < 64 + candidates.size(); ++tries) {
      const Prompt& other = tokenized_.reference_[tries < 64 ? random.pick(candidates) : candidates[tries - 64]];
      if (other != own) return other;
    }
  }
  throw Error("No other reference prompt has its {} tokens. Add one, or choose another ablation.", ids.size());
}

std::optional<Index> TokenizedPrompts::RowTokenizer::find_position(std::size_t row,
                                                                   const std::vector<TokenId>& ids) const {
  const bool takes_position = plan_.kind == Kind::sweep || plan_.kind == Kind::score;
  if (!takes_position || plan_.position == "all" || plan_.goes_by_position()) return std::nullopt;
  const Index length = std::ssize(ids);
  if (plan_.position == "last") return length - 1;
  const std::string named =
      whole_number(plan_.position) ? plan_.position : trimmed(set_.table.cell(row, plan_.position));
  if (named.empty()) throw Error("It names no position. Give a token's index, or a word of the prompt.");
  if (const auto index = whole_number(named)) {
    if (*index < -length || *index >= length)
      throw Error("It has no position {}: its tokens go from 0 to {}.", *index, length - 1);
    return *index < 0 ? *index + length : *index;
  }
  for (const char* space : {" ", ""}) {
    const auto found = std::ranges::find_end(ids, model_.vocabulary.encode(space + named, false, false));
    if (!found.empty()) return found.end() - ids.begin() - 1;
  }
  throw Error("Its position \"{:.40}\" is not a word of the prompt.", named);
}

TokenizedPrompts::Sequence TokenizedPrompts::RowTokenizer::start_sequence(std::size_t row, Prompt tokens) const {
  Sequence sequence{.prompt = row, .tokens = std::move(tokens)};
  if (uses(plan_, {Ablation::resample})) sequence.donor = draw_donor(row, sequence.tokens);
  if (uses(plan_, {Ablation::patch, Ablation::restore})) {
    const std::string corrupted = set_.table.cell(row, "corrupted");
    if (trimmed(corrupted).empty()) throw Error("It has no corrupted prompt.");
    sequence.donor = encode(corrupted);
    if (sequence.donor.text().size() != sequence.tokens.text().size())
      throw Error(
          "The prompt has {} tokens and the corrupted one {}, and patching needs them equal. Choose words of as many "
          "tokens.",
          sequence.tokens.text().size(), sequence.donor.text().size());
  }
  check_input(config_, sequence.tokens);
  return sequence;
}

void TokenizedPrompts::RowTokenizer::place(Sequence& sequence) const {
  sequence.prompt_length = std::ssize(sequence.tokens.text());
  // A word names a position in the prompt, even where the corrupted one is what runs.
  const Prompt& prompt = uses(plan_, {Ablation::restore}) ? sequence.donor : sequence.tokens;
  sequence.position = find_position(sequence.prompt, prompt.text());
  sequence.answer_row = output_row(config_, sequence.tokens.ids);
}

JoinedAnswer TokenizedPrompts::RowTokenizer::read_member(std::size_t row, const std::string& member, bool is_id,
                                                         const Prompt& own) {
  if (is_id) {
    const auto id = whole_number(trimmed(member));
    if (!id || *id < 0 || *id >= config_.logits())
      throw Error("\"{:.40}\" is not a token id: this model's go from 0 to {}.", member, config_.logits() - 1);
    return {{static_cast<TokenId>(*id)}};
  }
  if (config_.output == Output::label) return {{label_named(model_.vocabulary, trimmed(member))}};
  const std::string prompt = set_.table.cell(row, uses(plan_, {Ablation::restore}) ? "corrupted" : "prompt");
  JoinedAnswer answer = separate_ ? separate_->encode_answer(member) : joiner_.join(prompt, own, member);
  if (separate_ && (own != joiner_.encode(prompt) || answer != joiner_.join(prompt, own, member))) {
    remark(row,
           "the answer is tokenized apart from its prompt, as in version 0.1, which saved this run. The joined text "
           "has other tokens, so run the set afresh.");
  }
  const bool is_blank = (set_.join == Join::exact ? member : trimmed(member)).empty();
  if (is_blank || answer.tokens.empty()) throw Error("The answer \"{:.40}\" makes no token.", member);
  if (const TokenId highest = std::ranges::max(answer.tokens); highest >= config_.logits())
    throw Error("The model has no logit for the answer's token {}.", highest);
  return answer;
}

std::vector<JoinedAnswer> TokenizedPrompts::RowTokenizer::read_side(std::size_t row, const std::string& column,
                                                                    const Prompt& own) {
  if (column.empty()) return {};
  const bool holds_ids = column.ends_with("_id");
  const std::string cell = set_.table.cell(row, column);
  const std::vector<std::string> members = set_.has_rules_of_0_1 ? std::vector{cell} : members_of(cell, holds_ids);
  if (members.size() > kMostMembers)
    throw Error("It lists {} answers, and the limit is {}.", members.size(), kMostMembers);
  std::vector<JoinedAnswer> answers;
  for (const std::string& member : members) {
    JoinedAnswer answer = read_member(row, member, holds_ids, own);
    if (std::ranges::count(answers, answer) == 0) {
      answers.push_back(std::move(answer));
    } else {
      remark(row, "two members of a list make the same tokens, and are counted once.");
    }
  }
  return answers;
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
  if (config_.output == Output::masked_token && sequence.position && *sequence.position > sequence.answer_row)
    *sequence.position += count - 1;
  check_input(config_, sequence.tokens);
  return sequence;
}

std::vector<TokenizedPrompts::Sequence> TokenizedPrompts::RowTokenizer::read_prompt(std::size_t row, Row& scored) {
  Sequence base = start_sequence(row, encode(set_.text_of(row)));
  if (uses(plan_, {Ablation::restore})) std::swap(base.tokens, base.donor);
  if (config_.output == Output::masked_token &&
      base.tokens.ids[output_row(config_, base.tokens.ids)] != config_.mask_token)
    throw Error("This model fills in masks, and its tokenizer has no mask token.");

  std::vector<JoinedAnswer> answers;
  if (plan_.metric != Metric::kl) answers = read_side(row, set_.answer_column(row), base.tokens);
  scored.answers = answers.size();
  if (answers.empty() && needs_answer(plan_.metric))
    throw Error("It has no answer. Add the word that should come next.");
  if (answers.size() > 1 && plan_.metric == Metric::loss)
    throw Error("A loss is taken over one answer, and this row lists several. Choose another metric.");
  if (reads_wrong(plan_.metric))
    std::ranges::move(read_side(row, set_.wrong_column(row), base.tokens), std::back_inserter(answers));
  give_up_spanned_tokens(base, answers);
  place(base);

  scored.prompt = base.tokens.text();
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
    if (column == "bad" && (!reads_wrong(plan_.metric) || set_.wrong_column(row).empty())) break;
    const auto [tokens, last] = encode_sentence(set_.table.cell(row, column));
    Sequence sequence = start_sequence(row, tokens);
    place(sequence);
    sequence.answer_row = 0;
    if (scored.prompt.empty()) scored.prompt = {tokens.ids[0]};
    if (scored.prompt[0] != tokens.ids[0])
      remark(row, "the sentences differ in their first token, which counts only after a beginning token. Add --bos.");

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

void TokenizedPrompts::RowTokenizer::compare_members(std::size_t row, Row& scored) {
  const auto& members = scored.members;
  if (members.empty()) return;
  const auto agrees = [&](const std::vector<TokenId>& member) {
    return std::ssize(member) > scored.deciding + 1 && member[scored.deciding] == members[0][scored.deciding];
  };
  while (scored.has_wrong() && !set_.has_rules_of_0_1 && std::ranges::all_of(members, agrees)) ++scored.deciding;

  for (std::size_t first = 0; first < members.size(); ++first) {
    for (std::size_t second = first + 1; second < members.size(); ++second) {
      const auto [rest, other_rest] = std::ranges::mismatch(members[first], members[second]);
      if (rest != members[first].end() && other_rest != members[second].end()) continue;
      if (members[first] == members[second] && !set_.holds_sentences()) {
        remark(row, "a right answer and a wrong one make the same tokens.");
      } else if ((first < scored.answers) == (second < scored.answers) && config_.output == Output::next_token) {
        remark(row, "one member of a list is the start of another, so that one's probability is counted twice.");
      }
    }
  }
}

void TokenizedPrompts::RowTokenizer::add_row(std::size_t row) {
  Row scored{.omits_wrong = !reads_wrong(plan_.metric) && !set_.wrong_column(row).empty()};
  std::vector<Sequence> sequences = set_.holds_sentences() ? read_sentences(row, scored) : read_prompt(row, scored);
  Sequence& first = sequences[0];
  if (plan_.metric == Metric::kl) first.readings = {{first.answer_row, 0, 1, -1}};
  if (plan_.metric == Metric::loss) {
    for (Index at = 1; config_.output == Output::next_token && at <= first.answer_row; ++at)
      first.readings.push_back({at - 1, first.tokens.ids[at], 1, -1});
    if (first.readings.empty())
      throw Error("A loss needs something to guess: an answer, or in a decoder a second token.");
    for (Reading& reading : first.readings) reading.weight = -1.0F / first.readings.size();
  }
  compare_members(row, scored);
  examine_cells(row);
  tokenized_.rows_[row] = std::move(scored);
  std::ranges::move(sequences, std::back_inserter(tokenized_.sequences_));
}

}  // namespace llmx::lab
