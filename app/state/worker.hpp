#pragma once

#include <condition_variable>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>

namespace llmx {

/// One background thread on which the newest request wins: a job that has not started yet is replaced.
class Worker {
 public:
  using Job = std::function<void(const std::stop_token&)>;

  /// `on_idle` is called on the worker's thread whenever it runs out of work.
  explicit Worker(std::function<void()> on_idle);
  ~Worker();
  Worker(const Worker&) = delete;
  Worker& operator=(const Worker&) = delete;

  /// Without `interrupt` the running job finishes first, so that a long drag still gets answers.
  void submit(Job job, bool interrupt);
  void cancel() { submit(nullptr, true); }
  bool busy() const;

 private:
  void work(const std::stop_token& closing);

  std::function<void()> on_idle_;
  mutable std::mutex mutex_;
  std::condition_variable_any changed_;
  Job waiting_;
  bool running_ = false;
  std::stop_source stop_running_;
  std::jthread thread_;
};

}  // namespace llmx
