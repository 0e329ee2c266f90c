#pragma once

#include <list>
#include <mutex>
#include <thread>
#include "app/state/actions.hpp"

namespace llmx {

/// Work with files, each piece on a thread of its own. What it ends with is an action for the scene.
class Chores {
 public:
  using Report = std::function<void(const Toil&)>;
  using Work = std::function<Action(const std::stop_token&, const Report&)>;

  /// `wake` is called from any thread when there is news.
  explicit Chores(std::function<void()> wake) : wake_(std::move(wake)) {}

  /// If it throws, its action shows the error.
  void start(Work work);
  /// Of those that have ended.
  std::vector<Action> collect();
  bool busy() const { return !chores_.empty(); }

  /// What the newest one that has reported is doing, and a way to stop that one.
  std::optional<Toil> toil() const;
  void cancel();

 private:
  struct Chore {
    std::optional<Toil> toil;
    std::optional<Action> outcome;
    std::jthread thread;
  };

  std::function<void()> wake_;
  mutable std::mutex mutex_;
  std::list<Chore> chores_;  // newest first
};

}  // namespace llmx
