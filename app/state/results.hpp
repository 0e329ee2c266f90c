#pragma once

#include <set>

#include "app/state/probes.hpp"
#include "app/state/questions.hpp"
#include "app/state/run.hpp"
#include "core/families/cached_models.hpp"
#include "core/io/hub.hpp"
#include "core/lab/deciding_heads.hpp"
#include "core/lab/head_roles.hpp"
#include "core/lab/prompt_check.hpp"

namespace llmx {

/// Sandbox models that are expected to train within this many seconds do so unasked.
constexpr double kQuickTraining = 10;

struct ModelStatus {
  ModelPtr model;  // null until there is one
  std::optional<Progress> progress;
  bool training = false;
  /// For a sandbox model that is not trained yet: how long the rest of its training should take.
  std::optional<double> seconds_to_train;
  /// Bytes that opening it would download, if the user has to be asked first.
  std::uint64_t download = 0;
  /// For a model in a folder: when that had last changed.
  fs::file_time_type changed = {};
};

/// Heads that decide the top word of an input.
struct Group {
  Input input;
  std::optional<lab::DecidingHeads> found;
};

/// One way of getting from the heads to the layer's output, and how well it does.
struct Variant {
  std::shared_ptr<const Run> run;
  std::optional<sandbox::SkillScores> skills;
  std::optional<double> loss;
};

struct ProjectionStudy {
  Variant as_trained;
  std::optional<Variant> identity, trained_without;
  bool training = false;
};

/// What stands in the way of an experiment, or casts doubt on it.
struct PromptFindings {
  std::vector<lab::Problem> problems;
  std::vector<std::string> warnings = {};  // only once there are no problems
};

/// What would be scored, by the number of the row. Those that cannot be used are left out, and those after the limit.
using CheckedRows = std::map<std::size_t, lab::CheckedRow>;
constexpr std::size_t kMostRowsChecked = 1000;

/// All that the workers have found out. Anything may be missing for a while.
struct Results {
  ModelStatus model;
  std::optional<Progress> opening;
  std::uint64_t download = 0;  // bytes that wait for the user's agreement
  std::vector<CachedModel> downloaded;

  std::shared_ptr<const Run> run;  // the last that succeeded
  std::string run_error;           // why there is none for the current input
  bool run_is_current = false;

  std::optional<sandbox::SkillScores> skills, plain_skills;
  std::shared_ptr<const std::vector<lab::HeadRole>> roles;
  int role_sentences = 0;
  std::shared_ptr<const Group> group;
  bool finding_group = false;
  std::shared_ptr<const ProjectionStudy> projection;
  std::shared_ptr<const Verdict> verdict;  // on the answer to this step's question
  std::string verdict_error;

  // Each of these is there only around the beat that shows it.
  std::shared_ptr<const std::vector<float>> losses;
  std::shared_ptr<const std::vector<lab::Neighbour>> neighbours;
  std::shared_ptr<const SwapResult> swap;
  std::shared_ptr<const std::vector<lab::ScalePoint>> scale;
  std::shared_ptr<const std::vector<Matrix>> overview;
  std::shared_ptr<const std::vector<lab::LensReading>> lens;
  std::shared_ptr<const Matrix> chances;
  std::shared_ptr<const lab::Comparison> comparison;
  std::shared_ptr<const std::string> code;
  std::string code_error;

  std::shared_ptr<const std::vector<lab::Behaviour>> behaviours;

  // For the Lab.
  lab::PromptsPtr prompts, edited_prompts;
  std::shared_ptr<const lab::Subject> subject;  // of the model on screen
  std::shared_ptr<const PromptFindings> findings;
  std::shared_ptr<const CheckedRows> checked;
  std::string prompts_error;  // about the set as a whole
  lab::RecordPtr profiles;
  std::string profiles_error;
  std::shared_ptr<const std::vector<std::pair<TokenId, float>>> promoted;  // by the chosen head, on the text
  std::shared_ptr<const std::vector<Treatment>> treatments;
  std::shared_ptr<const std::vector<KeptRun>> runs;

  bool can_undo = false, can_redo = false;

  /// Null for a head of a model that has no skills, or that has not been measured yet.
  const lab::HeadRole* role(int layer, int head) const {
    return roles && run ? &(*roles)[layer * run->config().heads + head] : nullptr;
  }
};

}  // namespace llmx
