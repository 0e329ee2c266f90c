#pragma once

#include <functional>

#include "core/base/file.hpp"
#include "core/families/model.hpp"

namespace llmx::sandbox {

/// Trained models on disk, by recipe. It only saves time: a damaged entry or a read-only disk means training again.
class ModelCache {
 public:
  /// In the user's cache folder.
  ModelCache();
  explicit ModelCache(fs::path folder) : folder_(std::move(folder)) {}

  const fs::path& folder() const { return folder_; }
  bool has(const Recipe& recipe) const;
  std::optional<Model> load(const Recipe& recipe, const Compute& compute) const;
  /// Replaces any earlier entry.
  void keep(const Model& model, const Compute& compute) const;
  Model load_or_train(const Recipe& recipe, const Compute& compute,
                      const std::function<void(const Model&)>& on_step = {}) const;
  /// The user's text is kept here too, for other sizes to train on. This keeps contents that the task has, and finds
  /// those that it lacks, if they are here.
  Task with_contents(Task task) const;

 private:
  fs::path folder_;
};

}  // namespace llmx::sandbox
