#pragma once

#include <optional>

namespace llmx {

/// Step 0 is the prologue.
constexpr int kFirstStep = 0;
constexpr int kLastStep = 8;

/// A beat's first part moves the picture into place; its own animation then runs, and the end holds still.
constexpr float kMoveUntil = 0.3F;
constexpr float kHoldFrom = 0.92F;

/// How long a comparison takes to replay.
constexpr float kSecondsThroughTraining = 8;

int beat_count(int step);
float seconds_per_beat(int step);

/// A place in the lesson. `time` runs from 0 to 1 through the step's beats; a beat owns its own end.
struct Moment {
  int step = 5;
  float time = 0.5F;

  static Moment end_of(int step, int beat);

  /// `progress` runs from 0 to 1 through the beat.
  static Moment within(int step, int beat, float progress);

  int beat() const;
  /// From 0 to 1 within the beat.
  float beat_time() const;
  Moment beat_end() const { return end_of(step, beat()); }
  /// The end of the beat before this one, which may be in the step before.
  std::optional<Moment> previous_rest() const;
  /// The first end of a beat that lies after this moment.
  std::optional<Moment> next_rest() const;
  /// Runs on into later steps, and stops at the end of the lesson.
  Moment after(float seconds) const;

  auto operator<=>(const Moment&) const = default;
};

}  // namespace llmx
