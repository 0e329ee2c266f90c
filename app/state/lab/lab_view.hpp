#pragma once

#include <chrono>
#include "core/lab/experiment.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/lab/weights/head_weights.hpp"

namespace llmx {

/// Their ids. Each kind of experiment has the page of its own name, but for the two that share the group's.
std::vector<std::string_view> lab_pages();
std::string page_of(std::string_view kind);

/// How a sweep gets its effects. Where the metric has no gradient, it measures them.
enum class SweepMethod : std::uint8_t { estimate_then_all, estimate_then_largest, estimate, measure };
constexpr std::array<std::string_view, 4> kSweepMethodNames = {"estimate-then-all", "estimate-then-largest", "estimate",
                                                               "measure"};

SweepMethod method_of(const lab::Sweep& sweep);
void set_method(lab::Sweep& sweep, SweepMethod method);

/// What the group's page does with its group.
enum class GroupTest : std::uint8_t { dose, ablate, keep };
constexpr std::array<std::string_view, 3> kGroupTestNames = {"dose", "ablate", "keep"};

/// What the map of the weights page shows.
enum class WeightMeasure : std::uint8_t {
  copy,
  negative_copy,
  ov_rank,
  qk_rank,
  q_composition,
  k_composition,
  v_composition
};
constexpr std::array<std::string_view, 7> kWeightMeasureNames = {
    "copy", "negative_copy", "ov_rank", "qk_rank", "q_composition", "k_composition", "v_composition"};

/// What the map of the heads page shows.
enum class HeadMeasure : std::uint8_t { push, previous, duplicate, induction, duplicate_here, induction_here };
constexpr std::array<std::string_view, 6> kHeadMeasureNames = {
    "push", "previous", "duplicate", "induction", "duplicate_on_prompts", "induction_on_prompts"};

/// The Lab's part of a scene. The model, the text, the gains and the chosen head are the lesson's too.
struct LabView {
  std::string page = "sweep";
  /// What the experiments share. Its prompts, beginning token and interventions are the scene's, and stand there.
  lab::Setup setup;
  /// Each kind's own settings, by its name. The score's group is the dose's too.
  std::map<std::string, lab::Experiment> experiments = usual_experiments();
  GroupTest group_test = GroupTest::dose;
  HeadMeasure measure = HeadMeasure::push;
  WeightMeasure weight_measure = WeightMeasure::copy;
  lab::HeadEdit head_edit;
  bool acts = false;

  /// What is chosen on a sweep's map, beside the chosen head.
  std::optional<Site> chosen_site;
  std::optional<Index> chosen_position;
  /// The sweeps that the questions of a head's panel have led away from.
  std::vector<lab::ResultPtr> trail;

  /// The run on show, for each kind that is run on request, and one to set beside it.
  std::map<std::string, lab::ResultPtr> shown;
  lab::ResultPtr compared;
  bool shows_difference = false;
  float scroll = 0;

  static std::map<std::string, lab::Experiment> usual_experiments();
  lab::Sweep& sweep() { return std::get<lab::Sweep>(experiments.at("sweep")); }
  const lab::Sweep& sweep() const { return std::get<lab::Sweep>(experiments.at("sweep")); }
  std::vector<Site>& group() { return std::get<lab::GroupScore>(experiments.at("score")).group; }
  const std::vector<Site>& group() const { return std::get<lab::GroupScore>(experiments.at("score")).group; }
  /// The group's members that are whole heads.
  std::vector<HeadId> group_heads() const;
  /// The kind that the page's Run starts; empty if it has none.
  std::string kind_on_page() const;
  lab::ResultPtr shown_run(const std::string& kind) const { return shown.contains(kind) ? shown.at(kind) : nullptr; }
  bool operator==(const LabView&) const = default;
};

/// What a run's rows are about, and the tokens of its positions if it goes by those.
inline Hook hook_of(const lab::ExperimentResult& result) {
  return result.rows.empty() || result.rows[0].sites.empty() ? Hook::z : result.rows[0].site().hook;
}
inline const std::vector<std::string>& tokens_of(const lab::ExperimentResult& result) {
  return result.own.as<lab::SweepFindings>().tokens;
}

/// One row of a run, on one of its prompts.
struct WatchRequest {
  lab::ResultPtr result;
  std::size_t row = 0, prompt = 0;
  bool operator==(const WatchRequest&) const = default;
};

/// The heads' weights, as far as they have been read.
struct WeightsProgress {
  float share = 0;
  std::optional<lab::WeightsReport> report = {};
};

/// A run in the user's folder of runs.
struct KeptRun {
  std::string path;
  std::chrono::sys_seconds time;
  lab::ResultPtr result;
};

}  // namespace llmx
