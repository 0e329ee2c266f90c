#pragma once

#include "app/host/host.hpp"
#include "app/jobs/executor.hpp"
#include "app/state/actions.hpp"

namespace llmx {

/// Work with files, on the executor. Each task ends with an action for the state.
class FileTasks {
 public:
  using Report = std::function<void(const TaskProgress&)>;
  using Work = std::function<Action(const Compute&, const Report&)>;

  FileTasks(const Host& host, Executor& executor) : host_(host), executor_(executor) {}
  /// Stops the tasks, and waits for them.
  ~FileTasks();
  FileTasks(const FileTasks&) = delete;
  FileTasks& operator=(const FileTasks&) = delete;

  /// If it throws, its action shows the error.
  void start(Work work);
  /// Of those that have ended, oldest first.
  std::vector<Action> collect();
  bool busy() const { return !tasks_.empty(); }

  /// What the newest one that has reported is doing, and a way to stop that one.
  std::optional<TaskProgress> progress() const;
  void cancel();

 private:
  struct Task {
    std::stop_source stop;
    std::optional<TaskProgress> progress;
    std::optional<Action> outcome;
  };

  const Host& host_;
  Executor& executor_;
  mutable std::mutex mutex_;
  std::condition_variable has_ended_;
  std::list<Task> tasks_;  // newest first
};

}  // namespace llmx
