#pragma once

#include <functional>

#include "core/families/model.hpp"

namespace llmx::sandbox {

/// The model that training starts from.
Model untrained_model(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute);

/// `on_step` is shown the model after every step, and may keep it. A recipe gives the same model on any number of
/// threads.
Model train(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute,
            const std::function<void(const Model&)>& on_step = {});

/// Predicts training times on this machine from a few timed steps of the default recipe.
class TrainingClock {
 public:
  TrainingClock(const Vocabulary& vocabulary, const Compute& compute);
  double seconds_for(const Recipe& recipe) const;

 private:
  int vocabulary_size_;
  double seconds_per_work_;
};

int vocabulary_size(const Vocabulary& vocabulary);

}  // namespace llmx::sandbox
