#pragma once

#include <functional>

#include "core/base/file.hpp"
#include "core/base/progress.hpp"
#include "core/sandbox/curriculum.hpp"

/// A task that takes two looks at once. A model reads six different numbers from 1 to 16 and then a question mark, and
/// must say where the largest and the smallest stand.
namespace llmx::sandbox::extremes {

constexpr int kItems = 6;
constexpr int kSteps = 800;
constexpr int kSeeds = 10;
/// What finding one of the two and guessing the other scores.
constexpr float kHalfRight = 1.0F / (kItems - 1);

using List = std::array<int, kItems>;

/// Places, from 0.
struct Answer {
  int largest = 0, smallest = 0;

  static Answer of(const List& list);
  bool operator==(const Answer&) const = default;
};

/// For a sandbox that is to be explored. An answer such as "max2min5" counts the places from 1.
Curriculum curriculum();

/// What a trained model did with one list.
struct Attempt {
  Answer answer;
  Matrix attention;  // [heads, kItems + 1]: from the question mark to each number, and to itself
};

/// A few lists that no training sees, always the same.
std::vector<List> example_lists();

struct Trial {
  float accuracy = 0;             // on unseen lists, with both places right
  float loss = 0;                 // of the last step
  std::vector<Attempt> attempts;  // one for each example list
};

struct Comparison {
  std::array<Recipe, 2> recipes;  // several heads, and one of the same total width
  /// For each recipe, by seed: those that have finished.
  std::array<std::vector<Trial>, 2> trials = {};

  Progress progress(int seeds = kSeeds) const {
    return {"Training a comparison", 0.0 + trials[0].size() + trials[1].size(), 2.0 * seeds};
  }
};

struct Request {
  Recipe recipe = {.steps = kSteps};
  int seeds = kSeeds;  // from the recipe's own on
  /// Where trials are kept between runs; nowhere, if empty. It only saves time.
  fs::path cache = {};
};

/// `on_trial` sees the results as they grow.
Comparison compare(const Request& request, const Compute& compute,
                   const std::function<void(const Comparison&)>& on_trial = {});

/// A model for this task whose heads share out its width.
inline Recipe recipe_for(int heads, int d_model, int seed) {
  return {.heads = heads, .d_model = d_model, .d_k = default_d_k(heads, d_model), .seed = seed, .steps = kSteps};
}

/// Trials of any sizes and seeds.
struct Landscape {
  std::vector<std::pair<Recipe, Trial>> trials;

  /// Null if it has not been tried.
  const Trial* find(const Recipe& recipe) const;
  void add(const Comparison& comparison);
};

/// Adds the trials that `known` lacks, in order. `on_trial` sees it before each.
Landscape survey(const std::vector<Recipe>& recipes, Landscape known, const fs::path& cache, const Compute& compute,
                 const std::function<void(Landscape)>& on_trial);

}  // namespace llmx::sandbox::extremes
