#pragma once

#include <memory>
#include <optional>
#include <string>

#include <atomic>
#include "app/jobs/job_slot.hpp"
#include "core/base/error.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

/// What the jobs of one session share.
struct JobGroup {
  Executor& executor;
  /// Called from any thread when there is something new to collect.
  std::function<void()> wake;
  std::vector<const JobSlot*> slots = {};

  bool busy() const { return std::ranges::any_of(slots, &JobSlot::busy); }
};

/// A value that a job keeps up with a key. The last value stays available until the next is ready.
template <class Key, class Value>
class Computed {
 public:
  using Publish = std::function<void(Value)>;
  /// May publish any number of partial values before it returns the final one.
  using Function = std::function<Value(const Compute&, const Publish&)>;

  struct Result {
    std::optional<Key> key;
    std::shared_ptr<const Value> value;
    std::string error;  // in place of a value
  };

  Computed(JobGroup& jobs, Lane lane) : jobs_(jobs), slot_(jobs.executor, lane, jobs.wake) {
    jobs.slots.push_back(&slot_);
  }

  /// Does nothing if `key` was the last one asked for. Without `interrupt`, the job that is running goes on until it
  /// next publishes, so that a long drag still gets answers.
  void want(const Key& key, Function function, bool interrupt = true) {
    if (wanted_ == key) return;
    wanted_ = key;
    slot_.submit([this, key, function = std::move(function),
                  turn = ++turns_](const Compute& compute) { run(key, function, compute, turn); },
                 interrupt);
  }

  /// Stops the work and drops the value.
  void forget() {
    if (!wanted_) return;
    wanted_.reset();
    slot_.cancel();
    const std::scoped_lock lock(mutex_);
    result_ = {};
  }

  bool busy() const { return slot_.busy(); }
  const std::optional<Key>& wanted() const { return wanted_; }

  /// Possibly for an earlier key.
  Result latest() const {
    const std::scoped_lock lock(mutex_);
    return result_;
  }

  /// Empty unless it is for the key last asked for.
  Result current() const {
    const Result result = latest();
    return wanted_ && result.key == wanted_ ? result : Result();
  }

 private:
  void run(const Key& key, const Function& function, const Compute& compute, unsigned turn) {
    const auto store = [&](Result result) {
      {
        const std::scoped_lock lock(mutex_);
        if (!compute.stop.stop_requested()) std::swap(result_, result);
      }
      jobs_.wake();
    };
    bool has_given_way = false;
    const Publish publish = [&](Value value) {
      store({key, share(std::move(value)), ""});
      has_given_way = turn != turns_;
      if (has_given_way) throw Cancelled();
    };
    // After a stop, Cancelled is an error too, which `store` then drops.
    const std::string error = failure_of([&] { publish(function(compute, publish)); });
    if (!error.empty() && !has_given_way) store({key, nullptr, error});
  }

  JobGroup& jobs_;
  std::optional<Key> wanted_;
  std::atomic<unsigned> turns_ = 0;  // requests so far
  mutable std::mutex mutex_;
  Result result_;
  JobSlot slot_;  // last, so that it ends before the rest goes
};

}  // namespace llmx
