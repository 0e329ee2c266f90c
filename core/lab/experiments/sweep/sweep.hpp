#pragma once

#include "core/lab/experiments/kind.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx::lab {

/// What a sweep replaces.
enum class SiteKind : std::uint8_t { head, q, k, v, attn, mlp, resid, neuron, direction, edge, expert };
constexpr std::array<std::string_view, 11> kSiteKindNames = {"head",  "q",      "k",         "v",    "attn",  "mlp",
                                                             "resid", "neuron", "direction", "edge", "expert"};

/// A result's own findings.
struct SweepFindings {
  std::vector<std::string> tokens;  // if it goes by position: the first prompt's, or the names of the spans
  std::vector<float> clean;         // if it restores: the metric of each prompt itself
};
/// A row's own, in a sweep that estimates or restores.
struct RowEstimate {
  float first_order = NAN;  // which stays when the effect is measured
  bool is_to_confirm = false;
  std::size_t confirmed_prompts = 0;  // the first so many values are measured, and the others estimated
  Estimate recovered = {};            // its effect over (clean − baseline)
};
/// How a sweep's estimates compare with the effects that were then measured.
struct EstimateCheck {
  std::size_t measured;
  float correlation, largest_error;
};

/// Replaces each site in turn, and measures or estimates the effect on every prompt. With receivers it is path
/// patching, after Wang et al., "Interpretability in the Wild". Restoring by position is causal tracing, after Meng et
/// al., and a sweep of edges is the knockout of Geva et al., "Dissecting Recall of Factual Associations". A sweep of
/// other sites than heads takes its heads' layers.
struct Sweep final : ExperimentKind {
  /// An estimate that is checked at all is checked on at least so many sites.
  static constexpr int kFewestConfirmed = 12;
  static constexpr int kConfirmAll = std::numeric_limits<int>::max();

  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  std::vector<Setting> settings() override;
  std::string misuse(const TypedSettings& typed) const override;
  void check(const Setup& setup, const Config& config) const override;
  std::string doubt(const Setup& setup) const override;
  double seconds(const Workload& workload, int shards, const Compute& compute) const override;
  std::vector<Edit> edits_of(const ExperimentResult& result, const ResultRow& row, const TokenizedPrompts& tokenized,
                             const TokenizedPrompts::Chunk& chunk, const Compute& compute) const override;
  void describe_settings(OrderedJson& json) const override;
  void read_settings(const Fields& fields, const HeadGrid& grid) override;
  void describe_row(const ExperimentResult& result, const ResultRow& row, OrderedJson& json) const override;
  void read_row(const Fields& fields, const ExperimentResult& result, ResultRow& row) const override;
  void describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const override;
  void read_findings(const Fields& fields, ExperimentResult& result) const override;
  KindColumns columns(const ExperimentResult& result) const override;
  std::string summary(const ExperimentResult& result) const override;
  bool operator==(const Sweep&) const = default;

  Hook hook() const;
  /// Whether each row is about one head, and not a layer, a window of layers, a neuron or an expert.
  bool is_of_heads() const { return is_split_by_head(hook()) && window == 0; }
  bool takes_window() const { return site == SiteKind::attn || site == SiteKind::mlp || site == SiteKind::edge; }
  Target target_of(const ResultRow& row) const;
  bool can_start_paths() const { return hook() == Hook::z || !is_split_by_head(hook()); }
  /// What each row of the whole sweep changes, in order. Throws an Error if they are too many to keep.
  std::vector<Target> targets(const TokenizedPrompts& tokenized) const;
  /// Exactly what is replaced, and with what. What a mean is over is known only once the prompts are tokens.
  std::string describe(const Setup& setup, std::optional<MeanOver> over = {}) const;

  SiteKind site = SiteKind::head;
  std::vector<int> neurons;     // all, if empty
  int directions = 4;           // the strongest so many of each head
  int window = 0;               // if not 0, so many whole layers are changed together, from each one on
  std::vector<Site> receivers;  // the inputs that a change may reach, in order; see parse_receivers()
  bool estimates = false;
  int confirm = kFewestConfirmed;  // how many of the largest estimates are measured first; more follow if they disagree
};

/// None until a few are measured.
std::optional<EstimateCheck> check_estimate(const ExperimentResult& result);
/// From the CSV files of all a sweep's shards, what the sweep would have written whole.
std::string merge_csv(const std::vector<std::string>& paths, const std::string& encoding = {});

}  // namespace llmx::lab
