#pragma once

#include <string_view>

namespace llmx {

// The steps of the lesson, as users number them.
constexpr int kPrologue = 0;
constexpr int kTokensStep = 1;
constexpr int kEmbeddingStep = 2;
constexpr int kPositionStep = 3;
constexpr int kAttentionStep = 4;
constexpr int kMixingStep = 5;
constexpr int kFeedForwardStep = 6;
constexpr int kResidualStep = 7;
constexpr int kPredictionStep = 8;
constexpr int kFirstStep = kPrologue;
constexpr int kLastStep = kPredictionStep;

/// These follow the user's own words, and not what a layer makes of them.
constexpr bool is_about_words(int step) { return step >= kTokensStep && step <= kPositionStep; }
constexpr bool is_about_heads(int step) { return step == kAttentionStep || step == kMixingStep; }

/// A beat's first part moves the picture into place; its own animation then runs, and the end holds still.
constexpr float kMoveUntil = 0.3F;
constexpr float kHoldFrom = 0.92F;

/// How long a comparison takes to replay.
constexpr float kSecondsThroughTraining = 8;

/// A stop first grows out of the one before, and then makes its own motion.
constexpr float kSecondsPerStop = 6;
constexpr float kGrowUntil = 0.16F;

/// A stop of the guided path.
struct StopId {
  int index = 0;        // its number; the first screen has 0
  std::string_view id;  // points into the path's table

  bool operator==(const StopId&) const = default;
};

/// A place in the lesson. It names its beat by id, so that it stays the same place when other beats are added.
struct Moment {
  int step = kMixingStep;
  std::string_view beat = "project";  // points into a chapter's table
  /// From 0 to 1. The point between two beats belongs to the earlier one.
  float progress = 1;

  Moment beat_end() const { return {step, beat, 1}; }
  bool operator==(const Moment&) const = default;
};

}  // namespace llmx
