#pragma once

#include <array>
#include <condition_variable>
#include <deque>
#include <list>

#include "app/host/pacing.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

/// Runs all the work that the window's thread must not wait for.
class Executor {
 public:
  /// It gets the threads to compute on, and must not throw.
  using Job = std::function<void(ThreadPool&)>;

  virtual ~Executor() = default;
  virtual void submit(Lane lane, Job job) = 0;
  /// Asks every job to stop.
  virtual std::stop_token stop_token() const { return {}; }
  /// Whether the window is waiting for the thread that runs the jobs.
  virtual bool is_overdue() const { return false; }
};

/// Runs each job at once, on the caller's thread: for exports and tests, which would only wait for it.
class InlineExecutor : public Executor {
 public:
  explicit InlineExecutor(Compute compute) : compute_(std::move(compute)) {}

  void submit(Lane /*lane*/, Job job) override { job(compute_.pool); }
  std::stop_token stop_token() const override { return compute_.stop; }

 private:
  Compute compute_;
};

/// For a page without threads: jobs wait for their turn, which the window's thread gives them between its frames.
class TurnExecutor : public Executor {
 public:
  explicit TurnExecutor(ThreadPool& pool) : pool_(pool) {}

  void submit(Lane lane, Job job) override {
    (lane == Lane::interactive ? urgent_ : others_).push_back(std::move(job));
  }
  bool is_overdue() const override { return std::chrono::steady_clock::now() > turn_ends_; }
  bool has_jobs() const { return !urgent_.empty() || !others_.empty(); }
  /// Runs jobs, the interactive ones first, until the next frame is due.
  void take_turn();

 private:
  ThreadPool& pool_;
  std::deque<Job> urgent_, others_;
  std::chrono::steady_clock::time_point turn_ends_;
};

/// Starts threads as jobs arrive, up to a few for each lane. A thread ends once it has had nothing to do for a while.
class ThreadedExecutor : public Executor {
 public:
  /// Interactive jobs compute on `pool`, and the others on as many threads of their own.
  explicit ThreadedExecutor(ThreadPool& pool);
  /// Finishes the jobs that were submitted.
  ~ThreadedExecutor() override;
  ThreadedExecutor(const ThreadedExecutor&) = delete;
  ThreadedExecutor& operator=(const ThreadedExecutor&) = delete;

  void submit(Lane lane, Job job) override;

 private:
  struct Queue {
    std::deque<Job> jobs;
    std::condition_variable has_job;
    int threads = 0, running = 0;
  };
  struct Thread {
    bool has_ended = false;
    std::jthread thread;
  };

  Queue& queue_of(Lane lane) { return queues_.at(static_cast<std::size_t>(lane)); }
  void work(Lane lane, Thread& self);
  void wait_for_interactive_jobs() const;

  ThreadPool& interactive_pool_;
  std::atomic<int> interactive_jobs_ = 0;  // waiting or running
  ThreadPool pausing_pool_;
  std::mutex mutex_;
  bool is_closing_ = false;
  std::array<Queue, 3> queues_;
  std::list<Thread> threads_;  // last, so that they end before the rest goes
};

}  // namespace llmx
