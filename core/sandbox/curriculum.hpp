#pragma once

#include <functional>
#include "core/families/model.hpp"
#include "core/math/thread_pool.hpp"
#include "core/sandbox/language.hpp"

namespace llmx::sandbox {

using DrawExample = std::function<TrainingExample(Random&, Split)>;

/// A task, made ready for training.
struct Curriculum {
  /// The language, in the tokens of that vocabulary.
  Curriculum(const Vocabulary& of_language);
  Curriculum(Vocabulary own, DrawExample how, TaskExample shown, int written)
      : vocabulary(std::move(own)), draw(std::move(how)), example(std::move(shown)), sample_length(written) {}

  Vocabulary vocabulary;
  DrawExample draw;
  TaskExample example;
  int sample_length;
  bool samples_at_random = false;
  /// If there is one, the first half of the steps learns from this.
  DrawExample pretraining = {};
  std::shared_ptr<const Exam> exam = {};
};

/// Throws an Error if the user's own task lacks its contents, or those cannot be learned from.
Curriculum make_curriculum(const Task& task, const Compute& compute);

/// What is known of a kind of task before its text is read.
struct TaskSizes {
  int vocabulary, tokens;  // roughly; the second of an example
  int longest;             // the most tokens that training shows at once
};
TaskSizes sizes_of(const Task& task);

/// Sizes and steps with which a sandbox learns that task.
Recipe usual_recipe(const Task& task);

/// Each position predicts the token after it.
inline TrainingExample predicting_each(std::span<const TokenId> ids) {
  return {{ids.begin(), ids.end() - 1}, {ids.begin() + 1, ids.end()}};
}

/// What one would type for those tokens.
std::string text_of(const Vocabulary& vocabulary, std::span<const TokenId> ids);

}  // namespace llmx::sandbox
