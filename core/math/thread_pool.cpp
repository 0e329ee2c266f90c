#include "core/math/thread_pool.hpp"

#include <hwy/cache_control.h>

#include <utility>

#include "core/base/platform.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

/// The products of one pass follow each other within microseconds, far less than waking a thread costs.
void wait_for_change(const std::atomic<int>& value, int old) {
  constexpr int kSpins = 2000;
  for (int spin = 0; spin < kSpins && value.load() == old; ++spin) hwy::Pause();
  sleep_while(value, old);
}

}  // namespace

ThreadPool::ThreadPool(int threads) : ThreadPool(threads, nullptr) {}

ThreadPool::ThreadPool(int threads, std::function<void()> before_job) : before_job_(std::move(before_job)) {
  if (threads <= 0) threads = usable_cores();
  helpers_.reserve(threads - 1);
  for (int i = 1; i < threads; ++i) helpers_.emplace_back([this] { help(); });
}

ThreadPool::~ThreadPool() {
  closing_ = true;
  ++job_number_;
  wake_sleepers(job_number_);
}

void ThreadPool::for_each(std::ptrdiff_t count, const Task& task) {
  if (before_job_) before_job_();
  if (count <= 1 || helpers_.empty() || busy_.load() || busy_.exchange(true)) {
    for (std::ptrdiff_t i = 0; i < count; ++i) task(i);
    return;
  }
  task_ = &task;
  count_ = count;
  unfinished_ = static_cast<int>(count);
  unclaimed_ = count;
  ++job_number_;
  wake_sleepers(job_number_);

  take_tasks();
  while (const int left = unfinished_.load()) wait_for_change(unfinished_, left);

  const std::exception_ptr failure = std::exchange(failure_, nullptr);
  busy_ = false;
  if (failure) std::rethrow_exception(failure);
}

void ThreadPool::help() {
  for (int seen = 0;;) {
    wait_for_change(job_number_, seen);
    seen = job_number_;
    if (closing_) return;
    take_tasks();
  }
}

void ThreadPool::take_tasks() {
  // A claim keeps the job open, so task_ and count_ are read only after one succeeds.
  for (std::ptrdiff_t ticket = unclaimed_--; ticket > 0; ticket = unclaimed_--) {
    try {
      (*task_)(count_ - ticket);
    } catch (...) {
      const std::scoped_lock lock(failure_mutex_);
      if (!failure_) failure_ = std::current_exception();
    }
    if (--unfinished_ == 0) wake_sleepers(unfinished_);
  }
}

}  // namespace llmx
