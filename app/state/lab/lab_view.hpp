#pragma once

#include <chrono>
#include "app/state/lab/head_scores.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/lab/weights/head_weights.hpp"

namespace llmx {

/// The pages that answer one question, by their ids. Each kind of experiment has the page of its own name, but for the
/// two that share the group's.
struct LabQuestion {
  std::string_view id;
  std::vector<std::string_view> pages;
};
std::vector<LabQuestion> lab_questions();
std::vector<std::string_view> lab_pages();
/// Those, and "weights", which is the page of all heads with a score of their weights on show.
std::vector<std::string_view> lab_page_names();
std::string page_of(std::string_view kind);

/// How a sweep gets its effects. Where the metric has no gradient, it measures them.
enum class SweepMethod : std::uint8_t { estimate_then_all, estimate_then_largest, estimate, measure };
constexpr std::array<std::string_view, 4> kSweepMethodNames = {"estimate-then-all", "estimate-then-largest", "estimate",
                                                               "measure"};

SweepMethod method_of(const lab::Sweep& sweep);
void set_method(lab::Sweep& sweep, SweepMethod method);
/// Otherwise a sweep can only measure.
bool can_estimate(const lab::ExperimentSpec& spec);

/// What the group's page does with its group.
enum class GroupTest : std::uint8_t { dose, ablate, keep, knockout };
constexpr std::array<std::string_view, 4> kGroupTestNames = {"dose", "ablate", "keep", "knockout"};

/// The Lab's part of a scene. The model, the text, the gains and the chosen head are the lesson's too.
struct LabView {
  std::string page = "sweep";
  /// What the experiments share. Its prompts, beginning token and interventions are the scene's, and stand there.
  lab::Setup setup;
  /// Each kind's own settings, by its name. The score's group is the dose's too.
  std::map<std::string, lab::Experiment> experiments = usual_experiments();
  GroupTest group_test = GroupTest::dose;
  HeadMeasure measure = HeadMeasure::push;
  bool shows_table = false, lowest_first = false;  // of all heads, which is in the order of that measure
  ScoreFilters filters;
  /// The scores of another model, to set beside those of the one on screen.
  std::shared_ptr<const HeadScores> pinned;
  /// The column that a selection of tokens goes into.
  std::string marked_column = "subject";

  lab::Corpus corpus;
  int corpus_openings = 0;  // so that a file that is opened again is read again
  int scan_window = 0;
  bool pauses_scan = false;
  /// From a file, in place of reading the corpus.
  lab::ScanPtr scan;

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
  /// Whether the page shows scores that are measured on that.
  bool shows(MeasuredOn source) const;
  void turn_to(std::string_view name);
  lab::ResultPtr shown_run(const std::string& kind) const { return shown.contains(kind) ? shown.at(kind) : nullptr; }
  bool operator==(const LabView&) const = default;
};

/// What a run's rows are about, and the tokens of its positions if it goes by those.
inline Hook hook_of(const lab::ExperimentResult& result) {
  return result.rows.empty() || result.rows[0].sites.empty() ? Hook::z : result.rows[0].site().hook;
}
inline bool is_of_heads(const lab::ExperimentResult& result) {
  return result.rows.empty() || result.rows[0].sites.empty() || result.rows[0].site().head();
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
  std::shared_ptr<const lab::WeightsReport> report = {};
};

/// A run in the user's folder of runs.
struct KeptRun {
  std::string path;
  std::chrono::sys_seconds time;
  lab::ResultPtr result;
};

}  // namespace llmx
