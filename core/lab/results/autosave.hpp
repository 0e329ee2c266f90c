#pragma once

#include <chrono>
#include <functional>
#include "core/base/file.hpp"

namespace llmx::lab {

/// Keeps unfinished work on disk, so that it can be resumed after a kill. It spends at most a twentieth of the time
/// writing.
class Autosave {
 public:
  using Clock = std::chrono::steady_clock;

  /// An empty path keeps nothing. Nothing that is offered is written before `delay` has passed.
  Autosave(fs::path path, std::function<void(const fs::path&)> write, Clock::duration delay = {})
      : path_(std::move(path)), write_(std::move(write)), due_(Clock::now() + delay) {}

  void offer() {
    if (Clock::now() >= due_) save();
  }
  void save() {
    if (path_.empty()) return;
    const auto start = Clock::now();
    write_(path_);
    const auto end = Clock::now();
    due_ = end + std::max<Clock::duration>(20 * (end - start), std::chrono::seconds(1));
  }

 private:
  fs::path path_;
  std::function<void(const fs::path&)> write_;
  Clock::time_point due_;
};

}  // namespace llmx::lab
