#pragma once

#include "app/state/actions.hpp"
#include "app/state/lab/lab_work.hpp"
#include "app/state/step_studies.hpp"
#include "app/state/studies.hpp"

namespace llmx {

/// A scene, its undo history, and the workers that keep its results coming. One thread uses it, and never waits.
class Session {
 public:
  /// `wake` is called from any thread when update() has something new to collect.
  Session(Scene scene, const Storage& storage, ThreadPool& pool, std::function<void()> wake = [] {});

  const Scene& scene() const { return scene_; }
  const Results& results() const { return results_; }

  /// Actions up to the next end_gesture() are undone as one.
  void dispatch(const Action& action);
  void end_gesture() { gesture_recorded_ = false; }
  /// Moves a playing animation on.
  void advance(float seconds);
  bool playing() const;
  /// Collects what the workers have finished, and gives them what the scene now needs.
  void update();
  /// Whether a worker is at work, or has something that update() has not collected.
  bool busy() const;
  /// For a program with no window: updates until nothing is left to compute.
  void settle(const std::stop_token& stop = {});

 private:
  /// What undo brings back.
  struct Past {
    Setup setup;
    std::shared_ptr<const Deck> deck;
  };

  void remember(Past before);
  void travel(std::vector<Past>& from, std::vector<Past>& to);
  void update_run();
  void write_on(float seconds);

  Scene scene_;
  Results results_;
  std::vector<Past> undo_, redo_;
  bool gesture_recorded_ = false;
  std::atomic<bool> has_news_ = false;
  Background background_;
  Workshop workshop_;
  ModelSupply supply_;
  Computed<RunRequest, Run> run_;
  Studies studies_;
  StepStudies step_studies_;
  LabWork lab_;
};

}  // namespace llmx
