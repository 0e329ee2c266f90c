#include "app/state/timeline.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace llmx {
namespace {

constexpr float kRounding = 1e-4F;

}  // namespace

int beat_count(int step) { return std::array{3, 3, 3, 3, 9, 6, 5, 3, 4}.at(step); }

float seconds_per_beat(int step) { return step == 0 ? 10 : 7; }

Moment Moment::end_of(int step, int beat) { return {step, (beat + 1.0F) / beat_count(step)}; }

Moment Moment::within(int step, int beat, float progress) { return {step, (beat + progress) / beat_count(step)}; }

int Moment::beat() const {
  const int beats = beat_count(step);
  return std::clamp(static_cast<int>(std::ceil(time * beats - kRounding)) - 1, 0, beats - 1);
}

float Moment::beat_time() const { return std::clamp(time * beat_count(step) - beat(), 0.0F, 1.0F); }

std::optional<Moment> Moment::previous_rest() const {
  if (beat() > 0) return end_of(step, beat() - 1);
  if (step > kFirstStep) return Moment{step - 1, 1};
  return std::nullopt;
}

std::optional<Moment> Moment::next_rest() const {
  if (beat_time() < 1 - kRounding) return beat_end();
  if (beat() + 1 < beat_count(step)) return end_of(step, beat() + 1);
  if (step < kLastStep) return end_of(step + 1, 0);
  return std::nullopt;
}

Moment Moment::after(float seconds) const {
  const float duration = seconds_per_beat(step) * beat_count(step);
  const float left = (1 - time) * duration;
  if (seconds <= left) return {step, std::min(1.0F, time + seconds / duration)};
  return step == kLastStep ? Moment{step, 1} : Moment{step + 1, 0}.after(seconds - left);
}

}  // namespace llmx
