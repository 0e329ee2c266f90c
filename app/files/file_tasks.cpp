#include "app/files/file_tasks.hpp"

namespace llmx {

FileTasks::~FileTasks() {
  std::unique_lock lock(mutex_);
  for (Task& task : tasks_) task.stop.request_stop();
  for (const Task& task : tasks_) has_ended_.wait(lock, [&] { return task.outcome.has_value(); });
}

void FileTasks::start(Work work) {
  Task& task = tasks_.emplace_front();
  executor_.submit(Lane::files, [this, &task, work = std::move(work)](ThreadPool& pool) {
    const auto report = [&](const TaskProgress& progress) {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(task.progress, progress) != progress) host_.wake();
    };
    Action outcome;
    const std::string error = failure_of([&] { outcome = work({pool, task.stop.get_token()}, report); });
    if (!error.empty() && !task.stop.stop_requested()) outcome = [error](AppState& state) { state.show_error(error); };
    const std::scoped_lock lock(mutex_);
    task.outcome = std::move(outcome);
    host_.wake();
    has_ended_.notify_all();
  });
}

std::vector<Action> FileTasks::collect() {
  std::vector<Action> outcomes;
  const std::scoped_lock lock(mutex_);
  tasks_.remove_if([&](const Task& task) {
    if (task.outcome) outcomes.insert(outcomes.begin(), *task.outcome);
    return task.outcome.has_value();
  });
  return outcomes;
}

std::optional<TaskProgress> FileTasks::progress() const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(tasks_, [](const Task& task) { return task.progress.has_value(); });
  return found == tasks_.end() ? std::nullopt : found->progress;
}

void FileTasks::cancel() {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(tasks_, [](const Task& task) { return task.progress.has_value(); });
  if (found != tasks_.end()) found->stop.request_stop();
}

}  // namespace llmx
