#pragma once

#include "app/measurements/measurements.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/lab/lab_view.hpp"
#include "core/lab/prompts/named_position.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/lab/reply_set.hpp"

namespace llmx {

/// What stands in the way of an experiment, or casts doubt on it.
struct PromptFindings {
  std::vector<lab::Problem> problems;
  std::vector<std::string> warnings = {};  // only once there are no problems
  double seconds = 0;                      // that the experiment should take, unless it is quick
};

/// What would be scored, by the number of the row. Those that cannot be used are left out, and those after the limit.
using CheckedRows = std::map<std::size_t, lab::CheckedRow>;
constexpr std::size_t kMostRowsChecked = 1000;

/// What one way of acting on a head gave.
struct EditedModel {
  std::optional<lab::EditMethod> method;  // none for the model as trained
  std::shared_ptr<const Model> model;
  lab::HeadStats stats = {};
  std::string error = {};
};

extern const Measurement<lab::ModelIdentity> kIdentity;
/// Its error is about the set as a whole.
extern const Measurement<PromptFindings> kFindings;
extern const Measurement<CheckedRows> kCheckedRows;
extern const Measurement<WeightsProgress> kWeights;
/// They label the heads, in the lesson too.
extern const Measurement<std::vector<lab::Behaviour>> kBehaviours;
extern const Measurement<lab::ExperimentResult> kProfiles;
/// By the chosen head, on the text.
using PromotedTokens = std::vector<std::pair<TokenId, float>>;
extern const Measurement<PromotedTokens> kPromoted;
extern const Measurement<std::vector<EditedModel>> kEditedModels;
extern const Measurement<std::vector<KeptRun>> kRuns;
extern const Measurement<lab::Scan> kScan;
extern const Measurement<lab::ReplySet> kReplySet;
/// The tokens that the marked column names in the prompt on screen.
extern const Measurement<lab::TokenSpan> kMarked;

/// Whether the Lab shows a scan from a file that is of another model than the one on screen.
inline bool shows_foreign_scan(const Scene& scene, const Results& results) {
  return scene.lab.scan && results.run && !lab_actions::is_about(scene.lab.scan->identity, *results.run->model);
}
/// Of the model on screen or, if a scan from a file is of another model, of that one.
HeadFindings head_findings(const Scene& scene, const Results& results);

/// Whether that model's files have changed since the run.
bool is_outdated(const lab::ExperimentResult& result, const Results& results);

// What the Lab keeps in the user's folder of runs.
/// A run is kept under its experiment's id, so the same experiment goes on where it stopped.
lab::ExperimentResult run_and_keep(const Model& model, lab::ExperimentResult result, const fs::path& folder,
                                   const Compute& compute, const std::function<void(lab::ExperimentResult)>& publish);
/// Likewise. A scan that is soon done again is not kept.
lab::Scan scan_and_keep(const Model& model, const lab::Corpus& corpus, const lab::ScanSettings& settings,
                        const fs::path& folder, const Compute& compute, const std::function<void(lab::Scan)>& publish);
/// The newest first.
std::vector<KeptRun> list_runs(const fs::path& folder, const std::stop_token& stop);

}  // namespace llmx
