#pragma once

#include "app/host/host.hpp"
#include "app/jobs/lab_jobs.hpp"
#include "app/jobs/measurer.hpp"
#include "app/jobs/model_loader.hpp"
#include "app/state/actions.hpp"
#include "app/state/undo_history.hpp"

namespace llmx {

/// The state, its undo history, and the jobs that keep its results coming. One thread uses it, and never waits.
class Session {
 public:
  Session(AppState state, const Host& host, Executor& executor);

  const Host& host() const { return host_; }
  const AppState& state() const { return state_; }
  const Results& results() const { return results_; }

  /// Actions up to the next end_gesture() are undone as one.
  void dispatch(const Action& action);
  void end_gesture() { gesture_recorded_ = false; }
  /// Those that actions have queued since the last call, in order.
  std::vector<Effect> take_effects() { return std::exchange(effects_, {}); }
  bool has_effects() const { return !effects_.empty(); }
  /// Moves a playing animation on.
  void advance(float seconds);
  bool playing() const;
  /// Collects what the jobs have finished, and starts those that the state now needs.
  void update();
  /// Whether a job is at work, or has something that update() has not collected.
  bool busy() const;
  /// For a program with no window: updates until nothing is left to compute.
  void settle(const std::stop_token& stop = {});

 private:
  /// False if there were none.
  bool handle(const Events& events);
  void follow_language();
  void update_run();
  lab::PromptsPtr usual_prompts(const Model& model);
  void write_on(float seconds);

  const Host& host_;
  AppState state_;
  std::vector<Effect> effects_;
  Results results_;
  std::array<lab::PromptsPtr, 5> default_prompts_;            // for each lab::ModelKind
  std::pair<sandbox::Task, lab::PromptsPtr> unseen_prompts_;  // of the last task other than the language
  UndoHistory history_;
  bool gesture_recorded_ = false;
  std::atomic<bool> has_news_ = false;
  JobGroup jobs_;
  SandboxTrainer trainer_;
  ModelLoader loader_;
  Computed<RunRequest, Run> run_;
  Measurer measurer_;
  LabJobs lab_;
};

}  // namespace llmx
