#pragma once

#include "app/state/lab/lab_view.hpp"
#include "core/lab/experiment.hpp"

/// Experiments and their settings in words, as markup.
namespace llmx {

constexpr std::array<const char*, 5> kAblationTitles = {"Zero ablation", "Mean ablation", "Resample ablation",
                                                        "Patch in corrupted", "Restore clean"};
constexpr std::array<const char*, 7> kMetricTitles = {"Logit difference", "Log-probability",        "Loss",
                                                      "KL divergence",    "Probability difference", "Accuracy",
                                                      "Probability"};
constexpr std::array<const char*, 3> kMeanTitles = {"Automatic", "Position by position", "Over all positions"};
constexpr std::array<const char*, 3> kJoinTitles = {"Automatic", "One space", "As written"};
constexpr std::array<const char*, 6> kMeasureTitles = {"Direct push",           "Previous-token score",
                                                       "Duplicate-token score", "Induction score",
                                                       "Duplicate, on prompts", "Induction, on prompts"};
constexpr std::array<const char*, 8> kSiteTitles = {
    "Heads", "Queries", "Keys", "Values", "Attention layers", "Feed-forward layers", "The stream", "Neurons"};
constexpr std::array<const char*, 4> kSweepMethodTitles = {"Estimate, measure all", "Estimate, then check",
                                                           "Estimate only", "Measure only"};
constexpr std::array<const char*, 3> kGroupTestTitles = {"Gains from 0 to 2", "Ablate the group",
                                                         "Keep only the group"};
constexpr std::array<const char*, 7> kWeightMeasureTitles = {
    "Copy score",    "Negative copy score", "Main rank of OV", "Main rank of QK",
    "Q composition", "K composition",       "V composition"};

/// Of a name in the code, such as a kind's.
std::string capitalized(std::string name);
// A few are named, and more are counted.
std::string sites_title(std::span<const Site> sites);
std::string layers_title(std::span<const HeadId> heads);
std::string receivers_title(std::span<const Site> receivers, const HeadGrid& grid);
std::string edits_title(std::span<const Edit> edits);
/// A row of a sweep, such as "9.6", or "mlp.9 at “Mary”".
std::string row_title(const lab::ExperimentResult& result, const lab::ResultRow& row);

/// The one that is really used.
std::string metric_title(const lab::Setup& setup);
std::string prompts_title(const lab::PromptSet& prompts);
/// What was done, to which model with which heads muted, on which prompts.
std::string run_title(const lab::ExperimentResult& result);
/// The beginning token, any gains and switches, and an unusual join.
std::string run_conditions(const lab::ExperimentResult& result);
std::string interval_text(const lab::Estimate& estimate);

}  // namespace llmx
