#pragma once

#include "app/jobs/executor.hpp"

namespace llmx {

/// Thrown by a job that keeps its progress, when its executor is overdue. It is run again after the jobs that wait.
struct Paused {};

/// Runs one job at a time on an executor, and the newest request wins: a job that has not started yet is replaced.
class JobSlot {
 public:
  using Job = std::function<void(const Compute&)>;

  /// `on_idle` is called, from any thread, whenever it runs out of work.
  JobSlot(Executor& executor, Lane lane, std::function<void()> on_idle);
  /// Stops the job that is running, and waits for it.
  ~JobSlot();
  JobSlot(const JobSlot&) = delete;
  JobSlot& operator=(const JobSlot&) = delete;

  /// Without `interrupt` the running job finishes first, so that a long drag still gets answers.
  void submit(Job job, bool interrupt);
  void cancel() { submit(nullptr, /*interrupt=*/true); }
  bool busy() const;

 private:
  /// The executor's queue may hold this after the slot has gone.
  struct Shared {
    std::function<void()> on_idle;
    std::mutex mutex;
    std::condition_variable has_stopped;
    Job waiting;
    bool is_queued = false;  // or running
    bool is_running = false;
    std::stop_source stop;

    /// False if a job has paused.
    bool run(ThreadPool& pool, const std::stop_token& stop_all);
  };

  static void enqueue(Executor& executor, Lane lane, const std::shared_ptr<Shared>& shared);

  Executor& executor_;
  Lane lane_;
  std::shared_ptr<Shared> shared_;
};

}  // namespace llmx
