#include "app/jobs/executor.hpp"
#include "core/base/platform.hpp"

namespace llmx {
namespace {

/// More than there are cores, so that a short job need not wait for a long one to end.
constexpr int kMostThreadsInLane = 6;
constexpr std::chrono::seconds kIdleTime{1};

}  // namespace

void TurnExecutor::take_turn() {
  turn_ends_ = std::chrono::steady_clock::now() + std::chrono::milliseconds(20);
  const auto run_first = [this](std::deque<Job>& jobs) {
    const Job job = std::move(jobs.front());
    jobs.pop_front();
    job(pool_);
  };
  while (!urgent_.empty()) run_first(urgent_);
  while (!others_.empty()) {
    run_first(others_);
    if (is_overdue()) break;
  }
}

ThreadedExecutor::ThreadedExecutor(ThreadPool& pool)
    : interactive_pool_(pool), pausing_pool_(pool.threads(), [this] { wait_for_interactive_jobs(); }) {}

ThreadedExecutor::~ThreadedExecutor() {
  const std::scoped_lock lock(mutex_);
  is_closing_ = true;
  for (Queue& queue : queues_) queue.has_job.notify_all();
}

void ThreadedExecutor::submit(Lane lane, Job job) {
  if (lane == Lane::interactive) ++interactive_jobs_;
  const std::scoped_lock lock(mutex_);
  Queue& queue = queue_of(lane);
  queue.jobs.push_back(std::move(job));
  queue.has_job.notify_one();
  if (queue.threads >= std::min<std::ptrdiff_t>(kMostThreadsInLane, queue.running + std::ssize(queue.jobs))) return;

  threads_.remove_if([](const Thread& thread) { return thread.has_ended; });
  Thread& added = threads_.emplace_back();
  added.thread = std::jthread([this, lane, &added] { work(lane, added); });
  ++queue.threads;
}

void ThreadedExecutor::work(Lane lane, Thread& self) {
  Queue& queue = queue_of(lane);
  std::unique_lock lock(mutex_);
  while (true) {
    queue.has_job.wait_for(lock, kIdleTime, [&] { return !queue.jobs.empty() || is_closing_; });
    if (queue.jobs.empty()) break;
    Job job = std::move(queue.jobs.front());
    queue.jobs.pop_front();
    ++queue.running;
    lock.unlock();
    job(lane == Lane::interactive ? interactive_pool_ : pausing_pool_);
    job = nullptr;
    if (lane == Lane::interactive && --interactive_jobs_ == 0) wake_sleepers(interactive_jobs_);
    lock.lock();
    --queue.running;
  }
  --queue.threads;
  self.has_ended = true;
}

void ThreadedExecutor::wait_for_interactive_jobs() const {
  while (const int jobs = interactive_jobs_.load()) sleep_while(interactive_jobs_, jobs);
}

}  // namespace llmx
