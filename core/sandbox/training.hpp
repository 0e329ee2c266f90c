#pragma once

#include <functional>

#include "core/sandbox/curriculum.hpp"
#include "core/sandbox/loss.hpp"

namespace llmx::sandbox {

using StepListener = std::function<void(const std::shared_ptr<const Transformer>& model, float loss)>;

/// How a training departs from the usual one.
struct TrainingOptions {
  Penalty penalty;
  /// A model of which only W^O is trained on, in place of a fresh one.
  std::shared_ptr<const Transformer> to_fine_tune = {};
  /// Otherwise a quick training on the language takes no snapshots, since it can as well be run again for them.
  bool always_watches = false;
};

/// Trains on whatever `draw` gives, and keeps no history.
void train_on(const Recipe& recipe, int vocabulary, const DrawExample& draw, const Compute& compute,
              const StepListener& on_step);

/// A training that can be left between any two steps, and taken up again to the same result.
class Trainer {
 public:
  Trainer(const Recipe& recipe, Curriculum curriculum, const Compute& compute, const TrainingOptions& options = {});
  ~Trainer();
  Trainer(const Trainer&) = delete;
  Trainer& operator=(const Trainer&) = delete;

  /// To the recipe's last step. `on_step` is shown the model after each, and may keep it.
  Model run(const Compute& compute, const std::function<void(const Model&)>& on_step = {});
  /// From now on the recipe is stopped there; with 0, not at all. That step must not have been passed.
  void stop_at(int until) { history_.recipe.until = until; }
  const History& history() const { return history_; }

  class Descent;

 private:
  Model model() const;
  void take_snapshot(const Compute& compute);

  Curriculum curriculum_;
  History history_;
  bool is_watched_;
  std::unique_ptr<Descent> descent_;
};

Transformer initial_transformer(const Recipe& recipe, int vocabulary, const Compute& compute);

/// The model that training starts from. Only a matrix of more than two million weights has other random
/// numbers, which take next to no memory, so that any size can be looked at.
Model untrained_model(const Recipe& recipe, const Curriculum& curriculum, const Compute& compute);

/// Whether it is little enough work to be done unasked. That is counted and not timed, so it is the same on any
/// machine.
bool is_quick_to_train(const Recipe& recipe);
double bytes_to_train(const Config& config);

/// `on_step` is shown the model after every step, and may keep it. A recipe gives the same model on any number of
/// threads.
Model train(const Recipe& recipe, const Curriculum& curriculum, const Compute& compute,
            const std::function<void(const Model&)>& on_step = {});

/// Predicts training times on this machine from a few timed steps of the default recipe.
class TrainingClock {
 public:
  explicit TrainingClock(const Compute& compute);
  double seconds_for(const Recipe& recipe) const;

 private:
  double seconds_per_work_;
};

}  // namespace llmx::sandbox
