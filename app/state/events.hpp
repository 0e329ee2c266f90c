#pragma once

#include "app/state/app_state.hpp"
#include "app/state/results.hpp"
#include "core/lab/experiment.hpp"
#include "core/sandbox/head_roles.hpp"

/// What the jobs report that changes the state. They never edit it themselves.
namespace llmx {

struct ModelOpened {
  std::string source;
  lab::ModelKind kind;
  bool can_chat = false;
  std::string revision = {};  // its commit, if one was asked for
};
/// What the user should know of how a model was opened.
struct ModelHasNotes {
  std::vector<std::string> notes;
};
struct OpeningFailed {
  std::string error;
};
struct TrainingFailed {
  std::string error;
};
struct TrainingStopped {
  int step;
};
/// A sentence that shows what a sandbox head is for, in place of the opening one.
struct DemonstrationFound {
  sandbox::HeadRole role;
  int skill;
};
/// An example on which some heads decide the top word, in place of the opening one.
struct DecidingHeadsFound {
  Input input;
  HeadId head_to_show;
};
struct ActiveHeadFound {
  std::optional<HeadId> head;  // none to keep the chosen one
};
/// Whether the Lab's opening sweep can run has been settled.
struct SweepChecked {
  bool can_run;
};
struct ExperimentAdvanced {
  lab::ResultPtr result;
};
struct ExperimentEnded {
  std::string error;  // empty if it finished
};
struct EditReady {
  lab::WatchedEdit edit;
  std::string error = {};  // in place of the edit
};

struct SteeringFound {
  lab::Steering steering;
};
struct FitAdvanced {
  std::shared_ptr<const lab::Fit> fit;
};

using Event = std::variant<ModelOpened, ModelHasNotes, OpeningFailed, TrainingFailed, TrainingStopped,
                           DemonstrationFound, DecidingHeadsFound, ActiveHeadFound, SweepChecked, ExperimentAdvanced,
                           ExperimentEnded, EditReady, SteeringFound, FitAdvanced>;
using Events = std::vector<Event>;

void apply_event(const Event& event, const Results& results, AppState& state);

}  // namespace llmx
