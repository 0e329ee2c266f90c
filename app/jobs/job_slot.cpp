#include "app/jobs/job_slot.hpp"

#include <utility>

namespace llmx {

JobSlot::JobSlot(Executor& executor, Lane lane, std::function<void()> on_idle)
    : executor_(executor), lane_(lane), shared_(std::make_shared<Shared>()) {
  shared_->on_idle = std::move(on_idle);
}

JobSlot::~JobSlot() {
  cancel();
  std::unique_lock lock(shared_->mutex);
  shared_->has_stopped.wait(lock, [this] { return !shared_->is_running; });
  shared_->on_idle = [] {};
}

void JobSlot::submit(Job job, bool interrupt) {
  {
    const std::scoped_lock lock(shared_->mutex);
    shared_->waiting = std::move(job);
    if (interrupt) shared_->stop.request_stop();
    if (!shared_->waiting || std::exchange(shared_->is_queued, true)) return;
  }
  enqueue(executor_, lane_, shared_);
}

void JobSlot::enqueue(Executor& executor, Lane lane, const std::shared_ptr<Shared>& shared) {
  executor.submit(lane, [&executor, lane, shared, stop_all = executor.stop_token()](ThreadPool& pool) {
    if (!shared->run(pool, stop_all)) enqueue(executor, lane, shared);
  });
}

bool JobSlot::busy() const {
  const std::scoped_lock lock(shared_->mutex);
  return shared_->is_queued;
}

bool JobSlot::Shared::run(ThreadPool& pool, const std::stop_token& stop_all) {
  std::unique_lock lock(mutex);
  is_running = true;
  while (Job job = std::exchange(waiting, nullptr)) {
    std::stop_source own_stop;
    stop = own_stop;
    lock.unlock();
    const std::stop_callback forward(stop_all, [&own_stop] { own_stop.request_stop(); });
    try {
      job({pool, own_stop.get_token()});
    } catch (const Paused&) {
      lock.lock();
      if (!waiting && !own_stop.stop_requested()) waiting = std::move(job);
      is_running = false;
      return false;
    }
    job = nullptr;  // what it holds may take long to free
    lock.lock();
  }
  is_running = is_queued = false;
  on_idle();
  has_stopped.notify_all();
  return true;
}

}  // namespace llmx
