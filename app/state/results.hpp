#pragma once

#include <set>

#include "app/host/host.hpp"
#include "app/state/lesson.hpp"
#include "app/state/run_request.hpp"
#include "core/analysis/deciding_heads.hpp"
#include "core/analysis/links.hpp"
#include "core/analysis/run_probes.hpp"
#include "core/analysis/vote_table.hpp"
#include "core/families/cached_models.hpp"
#include "core/families/hub.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/sandbox/extremes.hpp"
#include "core/sandbox/head_roles.hpp"

namespace llmx {

/// A command says how long its training will take, unless that is less than this many seconds.
constexpr double kQuickTraining = 10;

struct ModelStatus {
  ModelPtr model;  // null until there is one
  std::optional<Progress> progress;
  bool training = false;
  /// For a sandbox model that is not trained yet: how long the rest of its training should take.
  std::optional<double> seconds_to_train;
  /// Bytes that opening it would download, if the user has to be asked first.
  std::uint64_t download = 0;
  /// It is not downloaded, and the user has to be asked before the hub is.
  bool is_absent = false;
  /// For a model in a folder: when that had last changed.
  fs::file_time_type changed = {};
  /// For a sandbox model that is not trained yet: it is small enough to train unasked.
  bool is_quick = false;
};

/// Heads that decide the top word of an input.
struct Group {
  Input input;
  std::optional<DecidingHeads> found;
};

/// One way of getting from the heads to the layer's output, and how well it does.
struct Variant {
  std::shared_ptr<const Run> run;
  std::optional<sandbox::SkillScores> skills;
  std::optional<double> loss;
};

struct ProjectionComparison {
  Variant as_trained;
  std::optional<Variant> identity, trained_without;
  bool training = false;
};

/// What stands in the way of an experiment, or casts doubt on it.
struct PromptFindings {
  std::vector<lab::Problem> problems;
  std::vector<std::string> warnings = {};  // only once there are no problems
  double seconds = 0;                      // that the experiment should take, unless it is quick
};

/// What would be scored, by the number of the row. Those that cannot be used are left out, and those after the limit.
using CheckedRows = std::map<std::size_t, lab::CheckedRow>;
constexpr std::size_t kMostRowsChecked = 1000;

/// A value that a job computes, and may fail to.
template <class Value>
struct Async {
  std::shared_ptr<const Value> value;  // may be for an earlier request, meanwhile
  std::string error = {};
  bool pending = false;

  bool is_current() const { return value && !pending && error.empty(); }
  explicit operator bool() const { return value != nullptr; }
  const Value* get() const { return value.get(); }
  const Value* operator->() const { return value.get(); }
  const Value& operator*() const { return *value; }
};

/// For the model menu and the banner.
struct LoadingResults {
  std::optional<Progress> progress;  // of a model that is being opened
  std::uint64_t download = 0;        // bytes that wait for the user's agreement
  bool is_absent = false;            // even its size waits for that
  std::vector<CachedModel> downloaded;
};

/// About the model as a whole, for the panels beside the stage and the heads' labels.
struct AnalysisResults {
  std::optional<sandbox::SkillScores> skills, plain_skills;
  std::shared_ptr<const std::vector<sandbox::HeadRole>> roles;
  int role_sentences = 0;
  Async<Group> group;
  std::shared_ptr<const std::vector<lab::Behaviour>> behaviours;
  std::string error;  // of one that failed, and so will not come
};

/// Each of these is there only around what shows it.
struct LessonResults {
  // One for each Measurement.
  std::shared_ptr<const std::vector<float>> losses;
  std::shared_ptr<const std::vector<Neighbour>> neighbours;
  std::shared_ptr<const SwapResult> swap;
  std::shared_ptr<const std::vector<ScalePoint>> scale;
  std::shared_ptr<const std::vector<Matrix>> overview;
  std::shared_ptr<const ProjectionComparison> projection;
  std::shared_ptr<const std::vector<LensReading>> lens;
  std::shared_ptr<const Matrix> chances;
  std::shared_ptr<const WordPlane> plane;
  std::shared_ptr<const std::vector<HeadLink>> links;
  std::shared_ptr<const sandbox::extremes::Comparison> extremes;  // it grows as the models are trained
  std::shared_ptr<const VoteTable> votes;
  std::shared_ptr<const MutingCosts> muting_costs;  // they follow the votes
  std::shared_ptr<const Writing> writing;
  std::shared_ptr<const SentenceAnswers> sentences;
  std::shared_ptr<const HeadEffects> head_effects;  // for the map
  std::string error;                                // of one that failed, and so will not come

  Async<QuizResult> quiz;       // on the answer to this step's question
  Async<QuizResult> stop_quiz;  // on the question of the guided path's stop
  Async<std::string> code;
  std::shared_ptr<const sandbox::Comparison> comparison;
};

struct LabResults {
  lab::PromptsPtr prompts;
  std::shared_ptr<const lab::ModelIdentity> identity;  // of the model on screen
  Async<PromptFindings> findings;                      // its error is about the set as a whole
  std::shared_ptr<const CheckedRows> checked;
  Async<lab::ExperimentResult> profiles;
  Async<WeightsProgress> weights;
  std::string circuit_error;                                               // from measuring it again, with other edges
  std::shared_ptr<const std::vector<std::pair<TokenId, float>>> promoted;  // by the chosen head, on the text
  std::shared_ptr<const std::vector<EditedModel>> edited_models;
  std::shared_ptr<const std::vector<KeptRun>> runs;
};

/// All that the jobs have found out, grouped by who reads it. Anything may be missing for a while.
struct Results {
  Abilities host;
  ModelStatus model;
  Async<Run> run;  // its value is the last that succeeded
  LoadingResults loading;
  AnalysisResults analyses;
  LessonResults lesson;
  LabResults lab;

  bool can_undo = false, can_redo = false;

  /// Empty unless something that the screen waits for has failed.
  const std::string& measurement_error() const { return lesson.error.empty() ? analyses.error : lesson.error; }

  /// Null for a head of a model that has no skills, or that has not been measured yet.
  const sandbox::HeadRole* role(int layer, int head) const {
    return analyses.roles && run ? &(*analyses.roles)[layer * run->config().heads + head] : nullptr;
  }
};

}  // namespace llmx
