#pragma once

#include "core/families/model.hpp"
#include "core/lab/prompt_sets.hpp"
#include "core/model/interventions.hpp"

namespace llmx::lab {

enum class Kind : std::uint8_t { sweep, dose, prune, heads, score, circuit };
constexpr std::array<std::string_view, 6> kKindNames = {"sweep", "dose", "prune", "heads", "score", "circuit"};
/// Whether its lines are the points of a curve, and not single heads.
constexpr bool is_curve(Kind kind) { return kind == Kind::dose || kind == Kind::prune; }
/// Whether its first line is part of the model, and any second one what that is compared with.
constexpr bool has_faithfulness(Kind kind) { return kind == Kind::score || kind == Kind::circuit; }
/// Whether its lines have a `level`.
constexpr bool has_levels(Kind kind) { return is_curve(kind) || has_faithfulness(kind); }

/// What a sweep replaces.
enum class SiteKind : std::uint8_t { head, q, k, v, attn, mlp, resid, neuron };
constexpr std::array<std::string_view, 8> kSiteKindNames = {"head", "q", "k", "v", "attn", "mlp", "resid", "neuron"};

/// The `control` of that second line: with every head ablated, or the prompt itself where the corrupted one runs.
constexpr int kEmptyControl = 1, kCleanControl = 2;

/// An estimate that is checked at all is checked on at least so many sites.
constexpr int kFewestConfirmed = 12;
constexpr int kConfirmAll = std::numeric_limits<int>::max();

/// How pruning ranks the heads: by taking each out, or by the gradient at its gain.
enum class PruningOrder : std::uint8_t { ablation, gradient };
constexpr std::array<std::string_view, 2> kPruningOrderNames = {"ablation", "gradient"};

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
/// What that comes to, once the prompts are tokens: the tokens at the same position, those that the plan names in each
/// prompt, or all. The first token always has a mean of its own, and is in no other.
enum class MeanOver : std::uint8_t { position, named, all };

template <class Enum, std::size_t Count>
std::string_view name_of(Enum value, const std::array<std::string_view, Count>& names) {
  return names.at(static_cast<std::size_t>(value));
}

/// `name` must be one of `names`.
template <class Enum, std::size_t Count>
Enum named(std::string_view name, const std::array<std::string_view, Count>& names) {
  return static_cast<Enum>(std::ranges::find(names, name) - names.begin());
}

/// The model that an experiment ran on.
struct ModelIdentity {
  std::string source, revision;
  std::optional<sandbox::Recipe> recipe;
  std::string fingerprint;  // of a sample of its weights
  HeadGrid grid = {0, 0};
  std::string weights_hash = {};  // of all of them; empty in a run from version 0.1

  /// It reads every weight.
  static ModelIdentity of(const Model& model, const Compute& compute);
  /// As far as both can tell.
  bool has_weights_of(const ModelIdentity& other) const;
  int heads_left(const std::vector<HeadId>& removed) const {
    return grid.layers * grid.heads - static_cast<int>(removed.size());
  }
  bool operator==(const ModelIdentity&) const = default;
};

/// All that decides an experiment's numbers, given its model.
struct ExperimentSpec {
  Kind kind = Kind::sweep;
  PromptsPtr prompts = {};
  PromptsPtr reference = {};  // for mean and resample; the prompts themselves, if null
  bool bos = true;
  Interventions interventions = {};  // in every run, the baseline too
  Ablation ablation = Ablation::zero;
  Metric metric = Metric::logit_diff;
  /// "all", "last", "each", a token's index, or the name of a column that holds an index or a word.
  std::string position = "all";
  /// Those to sweep or prune, or all if empty; for a dose, the group. A sweep of other sites takes their layers.
  std::vector<HeadId> heads = {};
  int seed = 0;
  Mean mean = Mean::automatic;

  /// These stay ablated at every position, in the baseline too. In a circuit, the nodes that are left out.
  std::vector<Site> ablated = {};

  // For a sweep.
  SiteKind site = SiteKind::head;
  std::vector<int> neurons = {};  // all, if empty
  /// For path patching: the inputs that a change may reach. See parse_receivers().
  std::vector<Site> receivers = {};
  bool estimates = false;
  int confirm = kFewestConfirmed;  // how many of the largest estimates are measured first; more follow if they disagree

  // For a score: the group is ablated, or else kept while every other head is.
  std::vector<Site> group = {};
  bool keeps_group = false;

  int edges = 200;  // the most in a circuit
  PruningOrder order = PruningOrder::ablation;

  /// Whether a sweep has a line for each position. A column of that name wins.
  bool goes_by_position() const { return position == "each" && !(prompts && prompts->table.has(position)); }
  bool names_one_position() const {
    return (kind == Kind::sweep || kind == Kind::score) && position != "all" && !goes_by_position();
  }
  /// A whole sentence's first token counts only after one.
  bool puts_begin_token() const { return bos || (prompts && prompts->holds_sentences()); }
  bool operator==(const ExperimentSpec&) const = default;
};

/// Without any wrong answers, a difference is only its first term.
Metric metric_used(const ExperimentSpec& plan);
/// Such as "9.6 muted, 9.9 at gain 0.5, no-mask"; empty if there are none.
std::string describe_interventions(const Interventions& interventions);

/// A mean, with its 95% interval.
struct Estimate {
  float mean = NAN, low = NAN, high = NAN;
};

/// How much of a head's attention goes to each place, on random tokens that are repeated once.
struct Behaviour {
  float previous = 0, duplicate = 0, induction = 0;
  /// Of the highest score, if that is high enough to name the head by; otherwise empty.
  std::string label() const;
};

/// One way of running the model, and what it gave.
struct ResultRow {
  std::vector<HeadId> heads;
  float gain = 0;
  int control = 0;  // 0 for the experiment itself, and from 1 for random heads
  /// The metric for each prompt; NaN where it is not measured, or not yet.
  std::vector<float> values = {};
  Estimate effect = {};  // against the baseline. It has an interval once the line is done.
  bool done = false;

  // For Kind::heads, whose values are direct pushes.
  Behaviour behaviour = {};
  /// Not on random tokens, but at the first token of each prompt that repeats an earlier one.
  Behaviour on_prompts = {};
  std::vector<std::string> promotes = {};

  /// How many of the measured prompts are answered correctly; NaN if the metric does not tell.
  float correct = NAN;
  /// For a point of a curve: the metric's own mean, whose interval is wider than that of a paired change.
  Estimate level = {};

  // For a sweep, whose `heads` hold the site's head if it has one.
  std::optional<Site> site = {};
  std::optional<Index> position = {};  // if it goes by position
  float first_order = NAN;             // the estimate of the effect, which stays when that is measured
  bool is_to_confirm = false;
  std::size_t confirmed_prompts = 0;  // the first so many values are measured, and the others estimated

  Site swept() const { return site ? *site : Site::of(heads.front()); }
  float accuracy() const;
  const char* name_in_score() const { return control == 0 ? "value" : (control == kCleanControl ? "clean" : "empty"); }
};

/// What one part of a model writes, as another reads it.
struct Edge {
  Site from, to;
  Estimate score;  // about what patching this edge alone would do to the metric
};

/// The scores of all of a model's edges, in the order of a CircuitGraph.
struct EdgeScores {
  // With the model's grid, these two give the graph.
  int heads_per_key = 1;
  bool parallel = false;

  std::vector<float> sums = {}, squares = {};  // over the prompts
  std::size_t prompts = 0;                     // that have been added
  std::size_t next_prompt = 0;                 // those before it are added, or another shard's
};

/// Shard `index` of `count` takes every count-th line; of a circuit, every count-th chunk of prompts.
struct Shard {
  int index = 0, count = 1;
  bool operator==(const Shard&) const = default;
};

/// An experiment with its results so far.
struct ExperimentResult {
  ModelIdentity subject;
  ExperimentSpec plan;
  Shard shard = {};
  std::vector<float> baseline = {};  // for each prompt, as in a ResultRow
  std::vector<ResultRow> lines = {};
  std::string method = {};  // what was done, in words
  std::vector<std::string> warnings = {};
  float progress = 0;
  std::string version = {};  // of the program that ran it
  float correct = NAN;       // in the baseline, as in a ResultRow
  /// The token that came before every prompt, or an empty text. A run from version 0.1 does not say.
  std::optional<std::string> begin_token = {};
  std::string tokens_hash = {};  // see TokenizedPrompts::tokens_hash
  /// (value − empty) / (baseline − empty), once both lines are done.
  Estimate faithfulness = {};
  std::shared_ptr<const EdgeScores> edge_scores = {};
  std::vector<Edge> edges = {};  // of the circuit, with the largest first
  /// For a sweep by position: the first prompt's tokens.
  std::vector<std::string> tokens = {};
  /// For a score that restores: (value − baseline) / (clean − baseline).
  Estimate recovered = {};
  /// For each prompt of a plain decoder, how its answer was joined to it.
  std::vector<std::optional<Join>> joins = {};

  /// Whether the line's values are measured, and not estimated.
  bool is_exact(const ResultRow& line) const { return !plan.estimates || line.confirmed_prompts == line.values.size(); }
  bool finished() const { return progress >= 1; }
  float mean_baseline() const;
  float baseline_accuracy() const;
  /// What one prompt adds to the line's effect; NaN if it is not measured.
  float effect(const ResultRow& line, std::size_t prompt) const {
    return line.values[prompt] - (plan.kind == Kind::heads ? 0 : baseline[prompt]);
  }
};
using ResultPtr = std::shared_ptr<const ExperimentResult>;

/// Is shown the record after each piece of work.
using ResultListener = std::function<void(const ExperimentResult&)>;

/// Does what is left to do of it, and gives the same numbers however often it was stopped on the way. Throws an Error
/// that names the rows that cannot be used.
void run_experiment(const Model& model, ExperimentResult& record, const Compute& compute,
                    const ResultListener& on_progress = {});

struct Listeners {
  ResultListener on_progress = {};
  /// Is shown the record once its prompts have been checked, before any head is changed.
  ResultListener on_warnings = {};
  /// Is told about how many seconds the rest will take, before it starts.
  std::function<void(double)> on_duration = {};
};
/// The same, for a caller that has the model's ModelIdentity already.
void run_experiment(const Model& model, const ModelIdentity& subject, ExperimentResult& record, const Compute& compute,
                    const Listeners& listeners);

/// Such as "9.6,9.9", "9.*", "7-9.0-3" or "cross.*.*".
std::vector<HeadId> parse_heads(std::string_view list, const Config& config);

}  // namespace llmx::lab
