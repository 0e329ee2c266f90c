#pragma once

#include "core/base/names.hpp"
#include "core/lab/prompts/prompt_sets.hpp"
#include "core/model/interventions.hpp"

namespace llmx::lab {

enum class Ablation : std::uint8_t { zero, mean, resample, patch, restore, noise };
constexpr std::array<std::string_view, 6> kAblationNames = {"zero", "mean", "resample", "patch", "restore", "noise"};

enum class Metric : std::uint8_t { logit_diff, log_prob, loss, kl, prob_diff, accuracy, prob };
constexpr std::array<std::string_view, 7> kMetricNames = {"logit-diff", "log-prob", "loss", "kl",
                                                          "prob-diff",  "accuracy", "prob"};
constexpr bool needs_answer(Metric metric) { return metric != Metric::loss && metric != Metric::kl; }
constexpr bool reads_wrong(Metric metric) {
  return metric == Metric::logit_diff || metric == Metric::prob_diff || metric == Metric::accuracy;
}
constexpr bool has_gradient(Metric metric) { return metric != Metric::kl && metric != Metric::accuracy; }
/// A shipped set's own, and otherwise the logit difference.
Metric usual_metric(const PromptSet& set);

/// What mean ablation averages over. By default it goes by position if all prompts have one length.
enum class Mean : std::uint8_t { automatic, by_position, overall };
constexpr std::array<std::string_view, 3> kMeanNames = {"auto", "by-position", "overall"};
/// What that comes to, once the prompts are tokens: the tokens at the same position, those that the setup names in each
/// prompt, or all. The first token always has a mean of its own, and is in no other.
enum class MeanOver : std::uint8_t { position, named, all };

constexpr float kLoudestNoise = 1000;

/// Those of a causal trace.
inline std::vector<std::string> usual_spans() { return {"subject.first", "subject.last", "last"}; }

/// What every kind of experiment needs: prompts, a metric, and what an ablated activation becomes.
struct Setup {
  PromptsPtr prompts = {};
  PromptsPtr reference = {};  // for mean and resample; the prompts themselves, if null
  bool bos = true;
  Interventions interventions = {};  // in every run, the baseline too
  Ablation ablation = Ablation::zero;
  Metric metric = Metric::logit_diff;
  /// "all", "each", "spans", or some tokens of each prompt, as a NamedPosition takes them.
  std::string position = "all";
  int seed = 0;
  Mean mean = Mean::automatic;
  /// The background: these stay ablated at every position, in the baseline too.
  std::vector<Site> ablated = {};
  /// For the position "spans". Each is a position, but a bare column stands for all the tokens of its text.
  std::vector<std::string> spans = {};
  /// The tokens that may not attend to those at `position`, if attention is what the experiment changes.
  std::string knockout = {};
  /// The tokens whose embeddings get noise, which makes a corrupted prompt of the prompt itself.
  std::string noise = {};
  float noise_level = 3;  // in standard deviations of those embeddings

  /// Whether each token, or each span, is changed in turn. A column of that name wins.
  bool goes_by_position() const {
    return (position == "each" || position == "spans") && !(prompts && prompts->table.has(position));
  }
  bool goes_by_spans() const { return goes_by_position() && position == "spans"; }
  bool names_one_position() const { return position != "all" && !goes_by_position(); }
  /// A whole sentence's first token counts only after one, and a chat template puts its own.
  bool puts_begin_token() const {
    return prompts ? prompts->holds_sentences() || (bos && !prompts->holds_conversations()) : bos;
  }
  /// The token that is put before every prompt; empty if there is none.
  std::string begin_token(const Vocabulary& vocabulary) const;
  bool takes_reference() const { return ablation == Ablation::mean || ablation == Ablation::resample; }
  bool takes_noise() const { return ablation == Ablation::noise || (ablation == Ablation::restore && !noise.empty()); }
  bool takes_corrupted() const { return ablation >= Ablation::patch && !takes_noise(); }
  /// Whether restoring takes noise unasked, since the prompts have a subject and no corrupted twins.
  bool restores_from_noise() const { return prompts->table.has("subject") && !prompts->table.has("corrupted"); }
  /// What `noise` is unless it is chosen: the position that is ablated, or else the subject.
  std::string usual_noise() const;
  /// Without any wrong answers, a difference is only its first term.
  Metric metric_used() const;
  /// The first, where the metric is a difference and only some rows have a wrong answer.
  std::optional<std::size_t> row_without_rival() const;
  /// Throws an Error for settings that cannot go together, or that this model cannot follow.
  void check(const Config& config) const;
  /// Throws an Error that begins with `user`, unless the metric has a useful gradient.
  void require_gradient(std::string_view user) const;
  bool operator==(const Setup&) const = default;
};

/// Such as "9.6 muted, 9.9 at gain 0.5, no-mask"; empty if there are none.
std::string describe_interventions(const Interventions& interventions);
/// Such as "at every position".
std::string describe_position(const Setup& setup);
/// Such as "The corrupted prompt runs. "; empty if the prompt itself does.
std::string describe_what_runs(const Setup& setup);
/// Such as "The prompt's last token cannot attend to …", for the heads that `where` names.
std::string describe_knockout(const Setup& setup, std::string_view where);
/// Such as "its mean over ioi-abc". What a mean is over is known only once the prompts are tokens.
std::string describe_replacement(const Setup& setup, std::optional<MeanOver> over = {});

}  // namespace llmx::lab
