#include "app/state/worker.hpp"

#include <utility>

namespace llmx {

Worker::Worker(std::function<void()> on_idle)
    : on_idle_(std::move(on_idle)), thread_([this](const std::stop_token& closing) { work(closing); }) {}

Worker::~Worker() { cancel(); }

void Worker::submit(Job job, bool interrupt) {
  const std::scoped_lock lock(mutex_);
  waiting_ = std::move(job);
  if (interrupt) stop_running_.request_stop();
  changed_.notify_one();
}

bool Worker::busy() const {
  const std::scoped_lock lock(mutex_);
  return running_ || waiting_;
}

void Worker::work(const std::stop_token& closing) {
  std::unique_lock lock(mutex_);
  while (changed_.wait(lock, closing, [this] { return waiting_ != nullptr; })) {
    Job job = std::exchange(waiting_, nullptr);
    stop_running_ = std::stop_source();
    const std::stop_token stop = stop_running_.get_token();
    running_ = true;
    lock.unlock();
    job(stop);
    job = nullptr;
    lock.lock();
    running_ = false;
    if (waiting_) continue;
    lock.unlock();
    on_idle_();
    lock.lock();
  }
}

}  // namespace llmx
