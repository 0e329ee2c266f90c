#pragma once

#include <atomic>
#include <cstddef>
#include <exception>
#include <functional>
#include <mutex>
#include <stop_token>
#include <thread>
#include <vector>

namespace llmx {

/// Threads that outlive their jobs and sleep between them.
class ThreadPool {
 public:
  using Task = std::function<void(std::ptrdiff_t)>;

  /// `threads` counts the caller; 0 means every core that the process may use.
  explicit ThreadPool(int threads = 0);
  /// `before_job` is called as every for_each starts, nested ones too. It may wait, to let other work go first.
  ThreadPool(int threads, std::function<void()> before_job);
  ~ThreadPool();
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;

  int threads() const { return static_cast<int>(helpers_.size()) + 1; }

  /// Runs task(0) … task(count - 1) and rethrows the first exception. While the pool is busy, as in a nested call,
  /// the caller runs every task itself.
  void for_each(std::ptrdiff_t count, const Task& task);

 private:
  void help();
  void take_tasks();

  std::atomic<bool> busy_ = false;
  std::atomic<bool> closing_ = false;
  std::atomic<int> job_number_ = 0;
  std::atomic<std::ptrdiff_t> unclaimed_ = 0;
  std::atomic<int> unfinished_ = 0;
  const Task* task_ = nullptr;
  std::ptrdiff_t count_ = 0;
  std::mutex failure_mutex_;
  std::exception_ptr failure_;
  std::function<void()> before_job_;
  std::vector<std::jthread> helpers_;
};

/// What long work needs: threads, and a way to be told to stop.
struct Compute {
  ThreadPool& pool;
  std::stop_token stop = {};
};

}  // namespace llmx
