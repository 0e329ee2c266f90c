#pragma once

#include <chrono>
#include <cstdint>

namespace llmx {

enum class Lane : std::uint8_t {
  interactive,  // what a drag or a click is waiting for
  background,   // training, sweeps and other long work, which pauses while an interactive job runs
  files         // what mostly waits for a disk, a server or a dialog
};

/// By default it lets through about fifteen events a second: enough to look alive, and it leaves the cores to the work.
class Throttle {
 public:
  Throttle() = default;
  explicit Throttle(std::chrono::milliseconds pause) : pause_(pause) {}

  bool due() {
    if (Clock::now() - last_ < pause_) return false;
    last_ = Clock::now();
    return true;
  }

 private:
  using Clock = std::chrono::steady_clock;
  std::chrono::milliseconds pause_{65};
  Clock::time_point last_;
};

}  // namespace llmx
