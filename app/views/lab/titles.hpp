#pragma once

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

/// The one that is really used.
std::string metric_title(const lab::ExperimentSpec& plan);
std::string prompts_title(const lab::PromptSet& prompts);
/// What was done, to which model with which heads muted, on which prompts.
std::string run_title(const lab::ExperimentResult& record);
/// The beginning token, any gains and switches, and an unusual join.
std::string run_conditions(const lab::ExperimentResult& record);
std::string interval_text(const lab::Estimate& estimate);

}  // namespace llmx
