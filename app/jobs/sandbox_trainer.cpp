#include "app/jobs/sandbox_trainer.hpp"

namespace llmx {

bool SandboxTrainer::will_train(const sandbox::Recipe& recipe, Training training) const {
  return training == Training::requested ||
         (training == Training::automatic && (sandbox::is_quick_to_train(recipe) || cache_.has(recipe)));
}

ModelStatus SandboxTrainer::make(sandbox::Recipe recipe, Training training, const Compute& compute,
                                 const std::function<void(ModelStatus)>& publish) {
  const std::scoped_lock lock(mutex_);
  if (auto cached = training == Training::never ? std::nullopt : cache_.load(recipe, compute))
    return {share(std::move(*cached))};
  const int taken = unfinished_ ? static_cast<int>(unfinished_->history().losses.size()) : 0;
  if (taken > 0 && unfinished_->history().recipe.whole() == recipe.whole() && taken <= recipe.last_step() &&
      (training == Training::withheld || will_train(recipe, training))) {
    unfinished_->stop_at(training == Training::withheld && taken < recipe.steps ? taken : recipe.until);
    return train(compute, publish);
  }
  unfinished_.reset();

  if (!curriculum_ || task_ != recipe.task) {
    const sandbox::Task task = cache_.with_contents(recipe.task);
    curriculum_ = sandbox::make_curriculum(task, compute);
    task_ = task;
  }
  recipe.task.contents = task_.contents;
  ModelStatus untrained{share(sandbox::untrained_model(recipe, *curriculum_, compute))};
  if (will_train(recipe, training)) {
    publish({std::move(untrained.model), std::nullopt, true});
    unfinished_ = std::make_unique<sandbox::Trainer>(recipe, *curriculum_, compute);
    return train(compute, publish);
  }
  untrained.is_quick = sandbox::is_quick_to_train(recipe);
  publish(untrained);
  if (!clock_) {
    ThreadPool own(compute.pool.threads());  // the job's pool may pause, which would be timed too
    clock_.emplace(Compute{own, compute.stop});
  }
  untrained.seconds_to_train = clock_->seconds_for(recipe);
  return untrained;
}

ModelStatus SandboxTrainer::train(const Compute& compute, const std::function<void(ModelStatus)>& publish) {
  const auto start = std::chrono::steady_clock::now();
  const sandbox::History& history = unfinished_->history();
  Throttle throttle;
  int steps = 0;
  const Model model = unfinished_->run(compute, [&](const Model& now) {
    ++steps;
    if (!throttle.due()) return;
    const double per_step = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / steps;
    publish({share(now), std::nullopt, true,
             per_step * static_cast<double>(history.recipe.last_step() - history.losses.size())});
  });
  if (history.recipe.until == 0) unfinished_.reset();
  cache_.keep(model, {compute.pool});
  return {share(model)};
}

}  // namespace llmx
