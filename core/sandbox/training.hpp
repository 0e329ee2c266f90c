#pragma once

#include <functional>

#include "core/sandbox/corpus.hpp"
#include "core/sandbox/loss.hpp"

namespace llmx::sandbox {

/// One sequence to learn from, with what each position should predict, or kNoTarget.
struct TrainingExample {
  std::vector<TokenId> ids, targets;
};

TrainingExample language_example(const Corpus& corpus, Random& random);

using StepListener = std::function<void(const std::shared_ptr<const Transformer>& model, float loss)>;

/// How a training departs from the usual one.
struct TrainingOptions {
  Penalty penalty;
  /// A model of which only W^O is trained on, in place of a fresh one.
  std::shared_ptr<const Transformer> to_fine_tune = {};
};

/// Trains on whatever `draw` gives.
void train_on(const Recipe& recipe, int vocabulary, const std::function<TrainingExample(Random&)>& draw,
              const Compute& compute, const StepListener& on_step, const TrainingOptions& options = {});

Transformer initial_transformer(const Recipe& recipe, int vocabulary, const Compute& compute);

/// The model that training on the language starts from. Only a matrix of more than two million weights has other random
/// numbers, which take next to no memory, so that any size can be looked at.
Model untrained_model(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute);

/// Whether it is little enough work to be done unasked. That is counted and not timed, so it is the same on any
/// machine.
bool is_quick_to_train(const Recipe& recipe, const Vocabulary& vocabulary);
double bytes_to_train(const Config& config);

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
