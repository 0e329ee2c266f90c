#pragma once

#include "core/lab/corpus/scan.hpp"
#include "core/lab/weights/head_weights.hpp"

namespace llmx {

/// Every number that the Lab has for each head, by what it is measured on.
enum class HeadMeasure : std::uint8_t {
  // A text, in the order of lab::ScanScore
  sink,
  previous_in_text,
  induction_in_text,
  entropy,
  distance,
  // Random tokens
  previous,
  duplicate,
  induction,
  // The prompts
  push,
  duplicate_on_prompts,
  induction_on_prompts,
  effect,  // in the sweep on show
  // The weights
  copy,
  negative_copy,
  ov_rank,
  qk_rank,
  q_composition,
  k_composition,
  v_composition
};
constexpr std::array<std::string_view, 19> kHeadMeasureNames = {"sink",
                                                                "previous_in_text",
                                                                "induction_in_text",
                                                                "entropy",
                                                                "distance",
                                                                "previous",
                                                                "duplicate",
                                                                "induction",
                                                                "push",
                                                                "duplicate_on_prompts",
                                                                "induction_on_prompts",
                                                                "effect",
                                                                "copy",
                                                                "negative_copy",
                                                                "ov_rank",
                                                                "qk_rank",
                                                                "q_composition",
                                                                "k_composition",
                                                                "v_composition"};
inline std::vector<HeadMeasure> all_head_measures() {
  return mapped(numbers_from(0, kHeadMeasureNames.size()), [](int at) { return static_cast<HeadMeasure>(at); });
}

enum class MeasuredOn : std::uint8_t { text, random_tokens, prompts, weights };
constexpr std::array<std::string_view, 4> kMeasuredOnNames = {"text", "random_tokens", "prompts", "weights"};
MeasuredOn source_of(HeadMeasure measure);
inline bool has_sign(HeadMeasure measure) { return measure == HeadMeasure::push || measure == HeadMeasure::effect; }

/// What has been found out about one model's heads. Any part may be missing.
struct HeadFindings {
  std::string model;  // its name, with any revision that was asked for
  HeadGrid grid;
  lab::ScanPtr scan = {};
  std::shared_ptr<const std::vector<lab::Behaviour>> behaviours = {};
  lab::ResultPtr profiles = {}, sweep = {};
  std::shared_ptr<const lab::WeightsReport> weights = {};
  std::vector<lab::ResultPtr> runs = {};
};

/// Their numbers alone, which is little enough to keep while another model is open.
struct HeadScores {
  std::string model, text, prompts;  // by name
  HeadGrid grid;
  Matrix values;                   // [heads, measures]; NaN where nothing is measured
  std::vector<float> losses = {};  // at each position of the scan's windows

  static HeadScores of(const HeadFindings& findings);
  float at(const HeadId& head, HeadMeasure measure) const {
    return values(grid.place_of(head), static_cast<Index>(measure));
  }
  bool has(HeadMeasure measure) const { return !values.col(static_cast<Index>(measure)).array().isNaN().all(); }
  /// Of any head, to either side of 0.
  float largest(HeadMeasure measure) const;
};

/// The table's rows must have a measure between these.
struct ScoreFilter {
  float least = -INFINITY, most = INFINITY;
  bool operator==(const ScoreFilter&) const = default;
};
using ScoreFilters = std::map<HeadMeasure, ScoreFilter>;
/// Reads "> 0.3", "< 2" or both. Throws an Error for anything else.
ScoreFilter parse_filter(std::string_view text);

/// Those that pass the filters, in the order of one measure. A head that lacks it comes last.
std::vector<HeadId> sorted_heads(const HeadScores& scores, HeadMeasure measure, bool lowest_first,
                                 const ScoreFilters& filters = {});

/// Without its folders, which are the user's own business.
std::string short_model_name(const std::string& source, const std::string& revision);

}  // namespace llmx
