#pragma once

#include "app/state/deck.hpp"

namespace llmx {

/// All that a deck's scenes would otherwise have to train, load or download.
struct PreloadList {
  std::vector<ModelChoice> models;
  std::vector<std::pair<sandbox::ComparisonKind, sandbox::Recipe>> comparisons;
  bool has_extremes = false;  // the task of the largest and the smallest

  static PreloadList of(const std::vector<Slide>& slides, const Lesson& lesson);
  bool operator==(const PreloadList&) const = default;
};

}  // namespace llmx
