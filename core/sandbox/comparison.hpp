#pragma once

#include <array>
#include <functional>

#include "core/base/progress.hpp"
#include "core/families/model.hpp"

/// Two kinds of sandbox model, each trained on several seeds, and watched as they learn.
namespace llmx::sandbox {

enum class ComparisonKind : std::uint8_t { heads, largest, projection };
constexpr std::array<std::string_view, 3> kComparisonNames = {"heads", "largest", "wo"};
constexpr int kComparisonSeeds = 4;

struct Standing {
  int step = 0;
  std::vector<float> scores;     // on unseen input, one for each measure
  std::vector<Matrix> patterns;  // of the first layer, on the example
};

struct Trial {
  std::vector<float> losses;
  std::vector<Standing> snapshots;  // the first is before training
};

struct Side {
  Recipe recipe;
  std::vector<Trial> trials;  // by seed; those that have finished
};

struct Comparison {
  ComparisonKind kind = ComparisonKind::heads;
  std::vector<std::string> measures;
  std::vector<float> chances;
  std::vector<std::string> example;  // its tokens
  std::array<Side, 2> sides;         // the usual model, and the plainer one

  Progress progress() const {
    return {"Training a comparison", 0.0 + sides[0].trials.size() + sides[1].trials.size(), 2 * kComparisonSeeds};
  }
  bool finished() const { return std::ssize(sides[1].trials) == kComparisonSeeds; }
  /// Over all measures, at the end of each finished trial.
  std::vector<float> final_scores(std::size_t side) const;
};

/// These sizes if both sides can be built from them; otherwise the default ones.
Recipe recipe_to_compare(Recipe recipe);

/// Against `usual`: the same width with one head, or the same without W^O. `on_trial` sees the results as they grow.
Comparison compare(ComparisonKind kind, const Recipe& usual, const Compute& compute,
                   const std::function<void(const Comparison&)>& on_trial = {});

}  // namespace llmx::sandbox
