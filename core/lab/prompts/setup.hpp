#pragma once

#include "core/base/names.hpp"
#include "core/lab/prompts/prompt_sets.hpp"
#include "core/model/interventions.hpp"

namespace llmx::lab {

enum class Ablation : std::uint8_t { zero, mean, resample, patch, restore };
constexpr std::array<std::string_view, 5> kAblationNames = {"zero", "mean", "resample", "patch", "restore"};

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

/// What every kind of experiment needs: prompts, a metric, and what an ablated activation becomes.
struct Setup {
  PromptsPtr prompts = {};
  PromptsPtr reference = {};  // for mean and resample; the prompts themselves, if null
  bool bos = true;
  Interventions interventions = {};  // in every run, the baseline too
  Ablation ablation = Ablation::zero;
  Metric metric = Metric::logit_diff;
  /// "all", "last", "each", a token's index, or the name of a column that holds an index or a word.
  std::string position = "all";
  int seed = 0;
  Mean mean = Mean::automatic;
  /// The background: these stay ablated at every position, in the baseline too.
  std::vector<Site> ablated = {};

  /// Whether each position is changed in turn. A column of that name wins.
  bool goes_by_position() const { return position == "each" && !(prompts && prompts->table.has(position)); }
  bool names_one_position() const { return position != "all" && !goes_by_position(); }
  /// A whole sentence's first token counts only after one, and a chat template puts its own.
  bool puts_begin_token() const {
    return prompts ? prompts->holds_sentences() || (bos && !prompts->holds_conversations()) : bos;
  }
  /// The token that is put before every prompt; empty if there is none.
  std::string begin_token(const Vocabulary& vocabulary) const;
  bool takes_reference() const { return ablation == Ablation::mean || ablation == Ablation::resample; }
  bool takes_corrupted() const { return ablation == Ablation::patch || ablation == Ablation::restore; }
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
/// Such as "its mean over ioi-abc". What a mean is over is known only once the prompts are tokens.
std::string describe_replacement(const Setup& setup, std::optional<MeanOver> over = {});

}  // namespace llmx::lab
