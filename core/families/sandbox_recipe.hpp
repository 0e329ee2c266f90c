#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "core/families/sandbox_task.hpp"
#include "core/model/config.hpp"

namespace llmx::sandbox {

constexpr int kMaxHeads = 128;
constexpr int kMinWidth = 8;
constexpr int kMaxWidth = 4096;
constexpr int kMaxConcatWidth = 8192;
constexpr int kMaxWidening = 8;
constexpr int kMaxLayers = 4;
constexpr int kMaxSteps = 100'000;

constexpr int default_d_k(int heads, int d_model) { return std::max(1, d_model / std::max(1, heads)); }

/// All that decides which sandbox model comes out of training.
struct Recipe {
  int heads = 4;
  int d_model = 64;
  int d_k = 16;
  int layers = 1;
  bool output_projection = true;
  int seed = 0;
  int steps = 400;
  int widening = 2;  // d_ff / d_model
  Task task = {};
  int until = 0;  // if not 0, training was stopped after so many of its steps

  int last_step() const { return until > 0 ? until : steps; }
  /// The same, not stopped.
  Recipe whole() const {
    Recipe all = *this;
    all.until = 0;
    return all;
  }

  /// Throws an Error that says which size is out of range.
  void check() const;
  Config config(int vocabulary) const;
  /// A file name that no other recipe has.
  std::string key() const;

  bool operator==(const Recipe&) const = default;
};

/// How far a sandbox model has come.
struct History {
  Recipe recipe;
  std::vector<float> losses;  // one for each step taken
  TaskExample example = {};
  std::vector<std::shared_ptr<const Snapshot>> snapshots = {};  // none, if it was not watched
  std::shared_ptr<const Exam> exam = {};                        // only for the user's own task

  bool untrained() const { return losses.empty(); }
  bool trained() const { return std::ssize(losses) >= recipe.last_step(); }
};

}  // namespace llmx::sandbox
