#pragma once

#include <chrono>
#include "core/lab/experiment.hpp"
#include "core/lab/head_edits.hpp"

namespace llmx {

enum class LabPage : std::uint8_t { prompts, sweep, heads, group, prune, act, runs };
constexpr std::array<std::string_view, 7> kLabPageNames = {"prompts", "sweep", "heads", "group",
                                                           "prune",   "act",   "runs"};

/// What the map of the heads page shows.
enum class HeadMeasure : std::uint8_t { push, previous, duplicate, induction, duplicate_here, induction_here };
constexpr std::array<std::string_view, 6> kHeadMeasureNames = {
    "push", "previous", "duplicate", "induction", "duplicate_on_prompts", "induction_on_prompts"};

/// The Lab's part of a scene. The model, the text, the gains and the chosen head are the lesson's too.
struct LabView {
  bool open = false;
  LabPage page = LabPage::sweep;

  lab::Ablation ablation = lab::Ablation::zero;
  lab::Metric metric = lab::Metric::logit_diff;
  std::string position = "all";
  lab::Mean mean = lab::Mean::automatic;
  lab::PromptsPtr reference;
  int seed = 0;
  std::vector<HeadId> group;
  HeadMeasure measure = HeadMeasure::push;
  lab::HeadEdit operation;
  bool operates = false;

  /// The run on show, for each kind that is run on request, and one to set beside it.
  std::map<lab::Kind, lab::ResultPtr> shown;
  lab::ResultPtr compared;
  float scroll = 0;

  lab::ResultPtr shown_run(lab::Kind kind) const { return shown.contains(kind) ? shown.at(kind) : nullptr; }
  bool operator==(const LabView&) const = default;
};

/// A run in the user's folder of runs.
struct KeptRun {
  std::string path;
  std::chrono::sys_seconds time;
  lab::ResultPtr record;
};

/// What one way of acting on a head gave.
struct EditedModel {
  std::optional<lab::EditMethod> way;  // none for the model as trained
  std::shared_ptr<const Model> model;
  lab::HeadStats stats = {};
  std::string error = {};
};

}  // namespace llmx
