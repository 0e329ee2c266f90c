// A prompt set as a whole. row_tokenizer.cpp turns its rows into tokens, and scoring.cpp its runs into the metric.
#include "core/lab/prompts/tokenized_prompts.hpp"

#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/row_tokenizer.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::lab {
namespace {

void check_sentences(const Model& model, const Setup& setup) {
  const std::string& name = setup.prompts->name;
  if (model.config().output != Output::next_token || model.config().has_encoder())
    throw Error("{} holds whole sentences, which only a plain decoder such as GPT-2 can score. Choose one.", name);
  if (setup.metric == Metric::kl)
    throw Error("{} holds whole sentences, and KL is taken after a prompt. Choose another metric.", name);
  if (setup.ablation >= Ablation::patch)
    throw Error("{} holds whole sentences, and patching needs a prompt and a corrupted one. Choose another ablation.",
                name);
}

void check_columns(const Model& model, const Setup& setup) {
  const PromptSet& set = *setup.prompts;
  require_prompts(set);
  if (setup.reference) require_prompts(*setup.reference);
  if (set.table.rows.empty()) throw Error("{} has no prompts. Add at least one row.", set.name);
  if (set.holds_sentences()) {
    check_sentences(model, setup);
  } else if (needs_answer(setup.metric) && !set.table.has("answer_id")) {
    require_column(set, "answer",
                   "Add the word that should come next, or say which holds it: with --columns answer=NAME, or in the "
                   "Lab by that column's heading.");
  }
  if (set.holds_conversations() && !model.vocabulary.chat)
    throw Error("{} holds conversations, and {} has no chat template. Choose a chat model.", set.name, model.name);
  if (setup.takes_corrupted())
    require_column(set, "corrupted",
                   "Patching needs a second prompt of the same length in each row, or noise in its place.");
  if (set.file && !model.vocabulary.takes_pairs && set.table.has("pair") && set.file->options.columns.contains("pair"))
    throw Error("{} has pairs of sentences, which only a model like BERT reads. Map no column to pair.", set.name);
  PlaceFinder::check(setup);
}

}  // namespace

std::vector<int> groups_of(const Table& table) {
  std::vector<int> groups;
  std::map<std::string, int> numbers;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    const std::string group = trimmed(table.cell(row, "group"));
    groups.push_back(group.empty() ? static_cast<int>(row) : numbers.emplace(group, row).first->second);
  }
  return groups;
}

TokenizedPrompts::TokenizedPrompts(const Model& model, Setup setup, Lenient /*unused*/,
                                   const std::set<std::size_t>& closed_rows)
    : model_(model), setup_(std::move(setup)) {
  setup_.bos = setup_.puts_begin_token();
  if (!model.config().predicts())
    throw Error("{} The Lab measures predictions, so choose a model that makes them.", model.missing_head());
  if (model.worked)
    throw Error(
        "The Lab measures trained models, and the worked model was constructed. Choose the sandbox or a pretrained "
        "model.");
  check_columns(model, setup_);
  model.vocabulary.encode("", false);  // a missing tokenizer is no row's fault
  RowTokenizer row_tokenizer(*this);
  if (setup_.takes_reference()) row_tokenizer.read_reference(closed_rows);
  groups_ = groups_of(setup_.prompts->table);
  rows_.resize(prompts());
  for (std::size_t row = 0; row < prompts(); ++row) {
    try {
      row_tokenizer.add_row(row, closed_rows.contains(row));
      if (setup_.goes_by_position() && !setup_.goes_by_spans()) require_length_of_first(sequences_.back());
    } catch (const Error& error) {
      problems_.push_back({row, error.what()});
    }
  }

  if (setup_.goes_by_spans()) name_spans();

  warnings_ = setup_.prompts->table.notes;
  if (setup_.reference) std::ranges::copy(setup_.reference->table.notes, std::back_inserter(warnings_));
  std::ranges::copy(row_tokenizer.warnings(), std::back_inserter(warnings_));
  const std::size_t with_wrong = std::ranges::count_if(rows_, &Row::has_wrong);
  if (with_wrong > 0 && with_wrong < prompts()) {
    warnings_.push_back(fmt::format("{} of {} rows have no wrong answer, and are scored by their answer alone.",
                                    prompts() - with_wrong, prompts()));
  }
  const auto is_foreign = [&](const Sequence& sequence) {
    return contains(sandbox::mark_unknown(model, sequence.tokens.ids), true);
  };
  if (model.sandbox && std::ranges::any_of(first_few(sequences_, 20), is_foreign)) {
    warnings_.emplace_back("The sandbox never saw some of these words. Use a sandbox set, or a pretrained model.");
  }
}

TokenizedPrompts::TokenizedPrompts(const Model& model, const Setup& setup, const std::set<std::size_t>& closed_rows)
    : TokenizedPrompts(model, setup, Lenient(), closed_rows) {
  constexpr std::size_t kListed = 5;
  if (problems_.empty()) return;
  std::string text;
  for (const Problem& problem : first_few(problems_, kListed))
    text += fmt::format("{}{}, {}: {}", text.empty() ? "" : "\n", setup.prompts->name,
                        setup.prompts->table.place_of(problem.row), problem.text);
  if (problems_.size() > kListed) text += fmt::format("\nAnd {} more rows.", problems_.size() - kListed);
  throw Error("{}", text);
}

std::vector<Problem> TokenizedPrompts::problems_of(const Model& model, const Setup& setup) {
  return TokenizedPrompts(model, setup, Lenient()).problems_;
}

void TokenizedPrompts::require_length_of_first(const Sequence& sequence) const {
  if (sequence.prompt_length == sequences_.front().prompt_length) return;
  throw Error(
      "It has {} tokens and the first prompt {}, and a sweep of each position needs them equal. Keep prompts of one "
      "length, or go by spans, which line up at any length.",
      sequence.prompt_length, sequences_.front().prompt_length);
}

void TokenizedPrompts::name_spans() {
  span_names_ = span_columns(setup_);
  for (Index column = std::ssize(span_names_) - 1; column >= 0; --column) {
    if (std::ranges::any_of(sequences_, [&](const Sequence& each) { return each.places.spans[column].count > 0; }))
      continue;
    const auto drop = [column](auto& list) {
      if (!list.empty()) list.erase(list.begin() + column);
    };
    drop(span_names_);
    for (Sequence& sequence : sequences_) drop(sequence.places.spans);
    for (Row& row : rows_) drop(row.changed);
    for (Reference& each : reference_) drop(each.spans);
  }
}

std::optional<TokenSpan> TokenizedPrompts::span_in(const Sequence& sequence, std::optional<Index> column) const {
  const std::vector<TokenSpan>& spans = sequence.places.spans;
  if (!spans.empty()) return spans.at(column.value_or(0));
  if (!column) return std::nullopt;
  // An answer of several tokens has widened its mask.
  const bool is_moved = model_.config().output == Output::masked_token && *column > sequence.answer_row;
  return TokenSpan{*column + (is_moved ? std::ssize(sequence.tokens.ids) - sequence.prompt_length : 0), 1};
}

std::optional<std::size_t> TokenizedPrompts::row_with_mask_elsewhere() const {
  for (const Sequence& sequence : sequences_) {
    if (output_row(model_.config(), sequence.donor.ids) != output_row(model_.config(), sequence.tokens.ids))
      return sequence.prompt;
  }
  return std::nullopt;
}

bool TokenizedPrompts::has_one_length() const {
  if (reference_.empty()) return true;
  const Index length = reference_.front().prompt_length;
  return std::ranges::all_of(sequences_, [&](const Sequence& sequence) { return sequence.prompt_length == length; }) &&
         std::ranges::all_of(reference_, [&](const Reference& each) { return each.prompt_length == length; });
}

MeanOver TokenizedPrompts::mean_over() const {
  if (setup_.mean != Mean::automatic) return setup_.mean == Mean::by_position ? MeanOver::position : MeanOver::all;
  // Prompts of one length need not have their spans in one place.
  const std::string& position = setup_.position;
  const bool has_spans = setup_.goes_by_spans() || position.ends_with(".all") || position.ends_with(".first") ||
                         position.ends_with(".last");
  if (!has_spans && has_one_length()) return MeanOver::position;
  const auto names_later_token = [](const Reference& each) {
    return std::ranges::any_of(each.spans, [](const TokenSpan& span) { return span.end() > 1; });
  };
  return std::ranges::any_of(reference_, names_later_token) ? MeanOver::named : MeanOver::all;
}

std::string TokenizedPrompts::tokens_hash() const {
  std::string text;
  const auto add = [&](const Prompt& prompt) {
    fmt::format_to(std::back_inserter(text), "{}{}{}", prompt.ids, prompt.source, prompt.second_sentence);
  };
  for (const Sequence& sequence : sequences_) {
    add(sequence.tokens);
    add(sequence.donor);
    for (const Reading& reading : sequence.readings) text += fmt::format(" {}:{}", reading.position, reading.token);
    text = quick_hash(text);
  }
  for (const Reference& each : reference_) add(each.tokens);
  if (setup_.ablation == Ablation::mean) text += fmt::format(" mean {}", static_cast<int>(mean_over()));
  return quick_hash(text);
}

std::vector<TokenizedPrompts::Chunk> TokenizedPrompts::chunks() const {
  constexpr Index kBytes = Index{96} << 20U;
  const Config& config = model_.config();
  // Each layer's input, keys, values, heads and a donor's heads. The prompts' limit bounds a chunk's logits.
  const Index most_tokens =
      std::min<Index>(2048, kBytes / (Index{4} * config.depth() * (config.d_model + 4 * config.concat_width())));
  constexpr std::size_t kMostPrompts = 64;
  std::vector<Chunk> chunks;
  Index tokens = 0;
  for (const Sequence& sequence : sequences_) {
    const Index length = std::ssize(sequence.tokens.ids) + std::ssize(sequence.tokens.source);
    const bool goes_on = !chunks.empty() && chunks.back().sequences.back().prompt == sequence.prompt;
    if (chunks.empty() || (!goes_on && (tokens + length > most_tokens || chunks.back().prompts() >= kMostPrompts))) {
      chunks.push_back({{&sequence, 0}});
      tokens = 0;
    }
    chunks.back().sequences = {chunks.back().sequences.data(), chunks.back().sequences.size() + 1};
    tokens += length;
  }
  return chunks;
}

}  // namespace llmx::lab
