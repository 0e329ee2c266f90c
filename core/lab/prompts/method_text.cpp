// What is scored, in words.
#include <fmt/format.h>
#include <fmt/ranges.h>
#include "core/lab/prompts/named_position.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

std::string describe_answers(const Config& config, const PromptSet& set) {
  if (set.holds_sentences()) return "The answer is the good sentence and the wrong one the bad sentence, each whole. ";
  if (config.has_encoder())
    return "The encoder reads the prompt, and the answer is the start of what the decoder writes. ";
  if (config.output == Output::masked_token) {
    return "The answer fills the prompt's mask, with a mask for each of its tokens; a prompt without one gets one at "
           "its "
           "end. ";
  }
  return config.output == Output::label ? "The answer is a label. " : "";
}

std::string describe_join(const PromptSet& set) {
  switch (set.join) {
    case Join::automatic:
      return "Prompt and answer are tokenized together, with the white space that the row has or, where it does not "
             "say, with a space unless the model expects none.";
    case Join::space: return "Prompt and answer are tokenized together, with one space between them.";
    default: return "Prompt and answer are tokenized together, exactly as written.";
  }
}

std::string describe_tokens(const Setup& setup, const std::string& position) {
  const std::string column = setup.prompts ? position_column(position, setup.prompts->table) : "";
  if (position == "last") return "the prompt's last token";
  if (column.empty()) return position == "all" ? "every position" : "position " + position;
  if (position == column + ".all") return fmt::format("the tokens of the row's “{}”", column);
  if (position == column + ".first") return fmt::format("the first token of the row's “{}”", column);
  return fmt::format("the token that the row's “{}” names", position);
}

std::string describe_changed(const Setup& setup) {
  if (setup.goes_by_spans()) return fmt::format("one span at a time ({}, and the rest)", fmt::join(setup.spans, ", "));
  return setup.goes_by_position() ? "one position at a time" : describe_tokens(setup, setup.position);
}

std::string describe_noise(const Setup& setup) {
  return fmt::format("with Gaussian noise of {} standard deviations, from seed {}, on the embeddings at {}",
                     setup.noise_level, setup.seed, describe_tokens(setup, setup.noise));
}

}  // namespace

std::string describe_interventions(const Interventions& interventions) {
  std::map<float, std::vector<std::string>> heads_by_gain;
  for (const auto& [head, gain] : interventions.gains()) heads_by_gain[gain].push_back(head.name());
  std::vector<std::string> parts;
  parts.reserve(heads_by_gain.size());
  for (const auto& [gain, heads] : heads_by_gain)
    parts.push_back(fmt::format("{} {}", fmt::join(heads, " "), gain == 0 ? "muted" : fmt::format("at gain {}", gain)));
  for (const Edit& edit : interventions.edits) {
    if (edit.is_steering()) parts.push_back(fmt::format("{} steered at strength {}", edit.site.name(), edit.scale));
    if (edit.is_gain())
      parts.push_back(
          fmt::format("{} {}", edit.site.name(), edit.scale == 0 ? "muted" : fmt::format("at gain {}", edit.scale)));
  }
  for (const SwitchInfo& info : kSwitches) {
    if (!(interventions.switches.*info.field)) parts.push_back(fmt::format("no-{}", info.name));
  }
  if (const auto activation = interventions.switches.activation)
    parts.emplace_back(name_of(*activation, kActivationNames));
  return joined(parts, ", ");
}

std::string describe_position(const Setup& setup) { return "at " + describe_changed(setup); }

std::string describe_what_runs(const Setup& setup) {
  if (setup.ablation != Ablation::restore) return "";
  return setup.takes_noise() ? fmt::format("The prompt runs {}. ", describe_noise(setup))
                             : "The corrupted prompt runs. ";
}

std::string describe_knockout(const Setup& setup, std::string_view where) {
  return fmt::format("Attention from {} to {} is blocked in {}: its scores become −∞.",
                     describe_tokens(setup, setup.knockout), describe_changed(setup), where);
}

std::string describe_replacement(const Setup& setup, std::optional<MeanOver> over) {
  const std::string reference = setup.reference ? setup.reference->name : "the prompts themselves";
  switch (setup.ablation) {
    case Ablation::zero: return "0";
    case Ablation::resample:
      return fmt::format("its value on another prompt of the same length, drawn from {} with seed {}", reference,
                         setup.seed);
    case Ablation::patch: return "its value on the row's corrupted prompt";
    case Ablation::restore:
      return setup.takes_noise() ? "its value without the noise" : "its value on the row's prompt";
    case Ablation::noise: return "its value on the prompt " + describe_noise(setup);
    case Ablation::mean: break;
  }
  const std::string mean = "its mean over " + reference;
  if (setup.mean != Mean::automatic) over = setup.mean == Mean::by_position ? MeanOver::position : MeanOver::all;
  if (over == MeanOver::position)
    return mean + ", position by position (beyond the longest of them, over all but the first)";
  if (over == MeanOver::named || (!over && (setup.names_one_position() || setup.goes_by_spans())))
    return mean + (setup.goes_by_spans() || setup.position.ends_with(".all") ? ", over those tokens of each"
                                                                             : ", at that token of each");
  return mean + (over ? " and" : ": position by position if all have one length, and otherwise") +
         " over all positions but the first, which has its own";
}

std::string TokenizedPrompts::describe_metric() const {
  const Config& config = model_.config();
  const bool continues = config.output == Output::next_token && !config.has_encoder();
  std::string text = describe_answers(config, *setup_.prompts) + "The metric is ";
  switch (setup_.metric_used()) {
    case Metric::logit_diff: text += "log P(answer) − log P(wrong), each summed over its tokens."; break;
    case Metric::log_prob: text += "log P(answer), summed over its tokens."; break;
    case Metric::prob_diff: text += "P(answer) − P(wrong)."; break;
    case Metric::prob: text += "P(answer)."; break;
    case Metric::accuracy:
      text += setup_.prompts->has_wrong_answers() ? "accuracy: whether the answer is likelier than the wrong one."
                                                  : "accuracy: whether the answer is the model's top choice.";
      break;
    case Metric::loss:
      text += continues ? "the mean next-token cross-entropy over the prompt and its answer."
                        : "the mean cross-entropy over the answer.";
      break;
    case Metric::kl:
      text += fmt::format("KL(baseline ‖ changed) of {}, in nats.",
                          continues ? "the next token after the prompt" : "the prediction");
      break;
  }
  const auto has_list = [](const Row& row) { return row.answers > 1 || row.members.size() > row.answers + 1; };
  return std::ranges::any_of(rows_, has_list) ? text + " The probabilities of a list's members add up." : text;
}

std::string begin_token_of(const Vocabulary& vocabulary, bool bos) {
  if (bos && vocabulary.begin_token) return vocabulary.token_text(*vocabulary.begin_token);
  const std::vector<TokenId> opening =
      vocabulary.tokenizer ? vocabulary.tokenizer->opening_tokens() : std::vector<TokenId>();
  return opening.empty() ? "" : vocabulary.token_text(opening[0]);
}

std::string Setup::begin_token(const Vocabulary& vocabulary) const {
  return prompts && prompts->holds_conversations() ? "" : begin_token_of(vocabulary, puts_begin_token());
}

std::string TokenizedPrompts::describe_conditions() const {
  const std::string token = setup_.begin_token(model_.vocabulary);
  std::string text =
      token.empty() ? "No beginning token is added." : fmt::format("The beginning token {} comes first.", token);
  if (setup_.prompts->holds_conversations())
    text = "Each prompt is a conversation, set in the model's own chat template.";
  const bool joins = std::ranges::any_of(rows_, &Row::answers) && !setup_.prompts->holds_sentences() &&
                     model_.config().output != Output::label && !model_.config().has_encoder();
  if (joins) text += " " + describe_join(*setup_.prompts);
  if (const auto closed = std::ranges::count(rows_, Join::exact, &Row::join);
      joins && closed > 0 && setup_.prompts->join == Join::automatic)
    text += fmt::format(" No space is put in {} of {} rows.", closed, rows_.size());
  if (const std::string changes = describe_interventions(setup_.interventions); !changes.empty())
    text += fmt::format(" Throughout, the baseline too: {}.", changes);
  if (!setup_.ablated.empty()) {
    text += fmt::format(" Ablated throughout, in the baseline too, each with {}: {}.",
                        describe_replacement(setup_, mean_over() == MeanOver::named ? MeanOver::all : mean_over()),
                        names_of(setup_.ablated));
  }
  return text;
}

}  // namespace llmx::lab
