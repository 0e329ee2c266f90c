// From a plan's rows to sequences of tokens. exam_scores.cpp has the other half of Exam.
#include "core/lab/exam.hpp"

#include <fmt/ranges.h>
#include <charconv>
#include "core/error.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/text/utf8.hpp"

namespace llmx::lab {
namespace {

std::optional<Index> whole_number(const std::string& text) {
  Index value = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
  return error == std::errc() && (end == text.data() + text.size() || std::string_view(end) == ".0")
             ? std::optional(value)
             : std::nullopt;
}

bool uses(const Plan& plan, std::initializer_list<Ablation> ablations) {
  return plan.kind == Kind::sweep && std::ranges::count(ablations, plan.ablation) > 0;
}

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

void check_columns(const Plan& plan) {
  const Table& table = plan.prompts->table;
  const auto require = [&](const std::string& column, const char* advice) {
    if (!table.has(column)) throw Error("{} has no column \"{:.60}\". {}", plan.prompts->name, column, advice);
  };
  if (table.rows.empty()) throw Error("{} has no prompts. Add at least one row.", plan.prompts->name);
  if (plan.metric == Metric::logit_diff || plan.metric == Metric::log_prob)
    require("answer", "Add the word that should come next.");
  if (uses(plan, {Ablation::patch, Ablation::restore}))
    require("corrupted", "Patching needs a second prompt of the same length in each row.");
  if (plan.position != "all" && plan.position != "last" && !whole_number(plan.position))
    require(plan.position, "A position is all, last, a token's index, or the name of a column.");
}

}  // namespace

Exam::Exam(const Model& model, Plan plan, Lenient /*unused*/) : model_(model), plan_(std::move(plan)) {
  if (!model.config().predicts())
    throw Error("{} The Lab measures predictions, so choose a model that makes them.", model.missing_head());
  check_columns(plan_);
  model.vocabulary.encode("", false);  // a missing tokenizer is no row's fault
  if (uses(plan_, {Ablation::mean, Ablation::resample})) read_reference();
  const Table& table = plan_.prompts->table;
  std::map<std::string, int> numbers;
  std::size_t with_wrong = 0;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const std::string group = trimmed(table.cell(row, "group"));
    groups_.push_back(group.empty() ? static_cast<int>(row) : numbers.emplace(group, row).first->second);
    with_wrong += trimmed(table.cell(row, "wrong")).empty() ? 0 : 1;
    try {
      add_row(row);
    } catch (const Error& error) {
      problems_.push_back({row, error.what()});
    }
  }
  if (plan_.metric == Metric::logit_diff && with_wrong > 0 && with_wrong < prompts()) {
    warnings_.push_back(fmt::format("{} of {} rows have no wrong answer, and are scored by log P(answer) alone.",
                                    prompts() - with_wrong, prompts()));
  }
  const auto is_foreign = [&](const Sequence& sequence) {
    return std::ranges::count(sandbox::mark_unknown(model.vocabulary, sequence.tokens.ids), true) > 0;
  };
  if (model.sandbox &&
      std::ranges::any_of(std::span(sequences_).first(std::min<std::size_t>(sequences_.size(), 20)), is_foreign)) {
    warnings_.emplace_back("The sandbox never saw some of these words. Use a sandbox set, or a pretrained model.");
  }
}

Exam::Exam(const Model& model, const Plan& plan) : Exam(model, plan, Lenient()) {
  constexpr std::size_t kListed = 5;
  if (problems_.empty()) return;
  std::string text;
  for (const Problem& problem : std::span(problems_).first(std::min(kListed, problems_.size())))
    text += fmt::format("{}{}, {}: {}", text.empty() ? "" : "\n", plan.prompts->name,
                        plan.prompts->table.place_of(problem.row), problem.text);
  if (problems_.size() > kListed) text += fmt::format("\nAnd {} more rows.", problems_.size() - kListed);
  throw Error("{}", text);
}

std::vector<Problem> Exam::problems_of(const Model& model, const Plan& plan) {
  return Exam(model, plan, Lenient()).problems_;
}

Prompt Exam::encode(const std::string& prompt) const {
  // Only the spaces at its end are dropped.
  const std::string words = trimmed(prompt);
  if (words.empty()) throw Error("The prompt is empty.");
  const std::string text = prompt.substr(0, prompt.find(words) + words.size());
  return model_.prompt_for(model_.vocabulary.read(model_.with_mask(text), plan_.bos));
}

void Exam::read_reference() {
  const PromptSet& set = plan_.reference ? *plan_.reference : *plan_.prompts;
  for (std::size_t row = 0; row < set.table.rows.size(); ++row) {
    try {
      Prompt tokens = encode(set.table.cell(row, "prompt"));
      check_input(model_.config(), tokens);
      reference_by_length_[tokens.text().size()].push_back(reference_.size());
      reference_.push_back(std::move(tokens));
    } catch (const Error& error) {
      if (plan_.reference) throw Error("{}, {}: {}", set.name, set.table.place_of(row), error.what());
    }
  }
  if (plan_.reference && reference_.empty())
    throw Error("The reference set {} has no prompts. Add some, or leave it out.", set.name);
}

Prompt Exam::draw_donor(std::size_t row, const Prompt& own) const {
  const std::vector<TokenId>& ids = own.text();
  if (const auto found = reference_by_length_.find(ids.size()); found != reference_by_length_.end()) {
    const std::vector<std::size_t>& candidates = found->second;
    Random random(plan_.seed, row);
    // By chance first; the rest of the tries go through them all.
    for (std::size_t tries = 0; tries < 64 + candidates.size(); ++tries) {
      const Prompt& other = reference_[tries < 64 ? random.pick(candidates) : candidates[tries - 64]];
      if (other != own) return other;
    }
  }
  throw Error("No other reference prompt has its {} tokens. Add one, or choose another ablation.", ids.size());
}

std::optional<Index> Exam::find_position(std::size_t row, const std::vector<TokenId>& ids) const {
  if (plan_.kind != Kind::sweep || plan_.position == "all") return std::nullopt;
  const Index length = std::ssize(ids);
  if (plan_.position == "last") return length - 1;
  const std::string named =
      whole_number(plan_.position) ? plan_.position : trimmed(plan_.prompts->table.cell(row, plan_.position));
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

Exam::Sequence Exam::with_answer(Sequence sequence, const std::string& word, float weight) const {
  const Config& config = model_.config();
  if (word.empty()) return sequence;
  const std::vector<TokenId> tokens = config.output == Output::label
                                          ? std::vector{label_named(model_.vocabulary, word)}
                                          : model_.vocabulary.encode(" " + word, false, false);
  const Index count = std::ssize(tokens);
  if (count == 0) throw Error("The answer \"{:.40}\" makes no token.", word);
  for (Index at = 0; at < count; ++at) {
    if (tokens[at] >= config.logits()) throw Error("The model has no logit for the answer's token {}.", tokens[at]);
    sequence.readings.push_back({sequence.answer_row + at, tokens[at], weight});
  }
  for (Prompt* prompt : {&sequence.tokens, &sequence.donor}) {
    if (prompt->ids.empty()) continue;
    if (config.output == Output::masked_token) widen_mask(config, *prompt, count);
    if (config.output == Output::next_token) prompt->ids.insert(prompt->ids.end(), tokens.begin(), tokens.end() - 1);
  }
  if (config.output == Output::masked_token && sequence.position && *sequence.position > sequence.answer_row)
    *sequence.position += count - 1;
  return sequence;
}

void Exam::add_row(std::size_t row) {
  const Table& table = plan_.prompts->table;
  const Config& config = model_.config();
  Sequence base{.prompt = row, .tokens = encode(table.cell(row, "prompt"))};
  base.prompt_length = std::ssize(base.tokens.text());
  base.position = find_position(row, base.tokens.text());
  if (uses(plan_, {Ablation::resample})) base.donor = draw_donor(row, base.tokens);
  if (uses(plan_, {Ablation::patch, Ablation::restore})) {
    if (trimmed(table.cell(row, "corrupted")).empty()) throw Error("It has no corrupted prompt.");
    base.donor = encode(table.cell(row, "corrupted"));
    if (base.donor.text().size() != base.tokens.text().size())
      throw Error(
          "The prompt has {} tokens and the corrupted one {}, and patching needs them equal. Choose words of as many "
          "tokens.",
          base.tokens.text().size(), base.donor.text().size());
    if (plan_.ablation == Ablation::restore) std::swap(base.tokens, base.donor);
  }
  check_input(config, base.tokens);
  base.answer_row = output_row(config, base.tokens.ids);
  if (config.output == Output::masked_token && base.tokens.ids[base.answer_row] != config.mask_token)
    throw Error("This model fills in masks, and its tokenizer has no mask token.");

  std::vector<Sequence> own;
  const auto add_answer = [&](const std::string& word, float weight) {
    Sequence sequence = with_answer(base, word, weight);
    check_input(config, sequence.tokens);
    if (own.empty() || own[0].tokens != sequence.tokens) return own.push_back(std::move(sequence));
    own[0].readings.insert(own[0].readings.end(), sequence.readings.begin(), sequence.readings.end());
  };
  const std::string answer = plan_.metric == Metric::kl ? "" : trimmed(table.cell(row, "answer"));
  const std::string wrong = plan_.metric == Metric::logit_diff ? trimmed(table.cell(row, "wrong")) : "";
  if (answer.empty() && (plan_.metric == Metric::logit_diff || plan_.metric == Metric::log_prob))
    throw Error("It has no answer. Add the word that should come next.");
  add_answer(answer, 1);
  if (!wrong.empty()) add_answer(wrong, -1);

  std::vector<Reading>& readings = own[0].readings;
  if (plan_.metric == Metric::kl) readings = {{base.answer_row, 0, 1}};
  if (plan_.metric == Metric::loss) {
    for (Index at = 1; config.output == Output::next_token && at <= base.answer_row; ++at)
      readings.push_back({at - 1, base.tokens.ids[at], 1});
    if (readings.empty()) throw Error("A loss needs something to guess: an answer, or in a decoder a second token.");
    for (Reading& reading : readings) reading.weight = -1.0F / readings.size();
  }
  std::ranges::move(own, std::back_inserter(sequences_));
}

std::vector<Exam::Chunk> Exam::chunks() const {
  constexpr Index kBytes = Index{96} << 20U;
  const Config& config = model_.config();
  // Each layer's input, keys, values, heads and a donor's heads. The prompts' limit bounds a chunk's logits.
  const Index most_tokens =
      std::min<Index>(2048, kBytes / (Index{4} * config.layers * (config.d_model + 4 * config.concat_width())));
  constexpr std::size_t kMostPrompts = 64;
  std::vector<Chunk> chunks;
  Index tokens = 0;
  for (const Sequence& sequence : sequences_) {
    const Index length = std::ssize(sequence.tokens.ids) + std::ssize(sequence.tokens.source);
    const bool goes_on = !chunks.empty() && chunks.back().sequences.back().prompt == sequence.prompt;
    if (chunks.empty() || (!goes_on && (tokens + length > most_tokens || chunks.back().prompts() == kMostPrompts))) {
      chunks.push_back({{&sequence, 0}});
      tokens = 0;
    }
    chunks.back().sequences = {chunks.back().sequences.data(), chunks.back().sequences.size() + 1};
    tokens += length;
  }
  return chunks;
}

}  // namespace llmx::lab
