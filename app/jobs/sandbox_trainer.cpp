#include "app/jobs/sandbox_trainer.hpp"

#include "core/sandbox/vocabulary.hpp"

namespace llmx {
SandboxTrainer::SandboxTrainer(sandbox::ModelCache cache)
    : cache_(std::move(cache)), vocabulary_(sandbox::make_vocabulary()) {}

double SandboxTrainer::seconds_to_train(const sandbox::Recipe& recipe, const Compute& compute) {
  const std::scoped_lock lock(clock_mutex_);
  if (!clock_) {
    ThreadPool own(compute.pool.threads());  // the job's pool may pause, which would be timed too
    clock_.emplace(vocabulary_, Compute{own, compute.stop});
  }
  return clock_->seconds_for(recipe);
}

bool SandboxTrainer::will_train(const sandbox::Recipe& recipe, Training training) const {
  return training == Training::requested ||
         (training == Training::automatic && (sandbox::is_quick_to_train(recipe, vocabulary_) || cache_.has(recipe)));
}

ModelStatus SandboxTrainer::make(const sandbox::Recipe& recipe, Training training, const Compute& compute,
                                 const std::function<void(ModelStatus)>& publish) {
  if (auto cached = training == Training::never ? std::nullopt : cache_.load(recipe, compute))
    return {share(std::move(*cached))};
  ModelStatus untrained{share(sandbox::untrained_model(recipe, vocabulary_, compute))};
  untrained.is_quick = sandbox::is_quick_to_train(recipe, vocabulary_);
  if (!will_train(recipe, training)) {
    publish(untrained);
    untrained.seconds_to_train = seconds_to_train(recipe, compute);
    return untrained;
  }

  publish({std::move(untrained.model), std::nullopt, true});
  const auto start = std::chrono::steady_clock::now();
  Throttle throttle;
  int steps = 0;
  return {share(cache_.load_or_train(recipe, vocabulary_, compute, [&](const Model& snapshot) {
    ++steps;
    if (!throttle.due()) return;
    const double per_step = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
    publish({share(snapshot), std::nullopt, true, per_step * (recipe.steps - steps)});
  }))};
}

}  // namespace llmx
