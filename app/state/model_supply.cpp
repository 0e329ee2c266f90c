#include "app/state/model_supply.hpp"

#include <chrono>

#include "app/state/actions.hpp"
#include "app/state/examples.hpp"
#include "core/families/open_model.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx {
namespace {

using Clock = std::chrono::steady_clock;

/// Lets through about fifteen events a second: enough to look alive, and it leaves the cores to the work.
class Throttle {
 public:
  bool due() {
    if (Clock::now() - last_ < std::chrono::milliseconds(65)) return false;
    last_ = Clock::now();
    return true;
  }

 private:
  Clock::time_point last_;
};

ModelPtr share(Model model) { return std::make_shared<const Model>(std::move(model)); }

}  // namespace

Workshop::Workshop(sandbox::ModelCache cache) : cache_(std::move(cache)), vocabulary_(sandbox::make_vocabulary()) {}

double Workshop::seconds_to_train(const sandbox::Recipe& recipe, const Compute& compute) {
  const std::scoped_lock lock(clock_mutex_);
  if (!clock_) clock_.emplace(vocabulary_, compute);
  return clock_->seconds_for(recipe);
}

bool Workshop::is_quick(const sandbox::Recipe& recipe, const Compute& compute) {
  // However slow the machine, the lesson needs its default model.
  const sandbox::Recipe usual{.output_projection = recipe.output_projection, .seed = recipe.seed};
  return recipe == usual || cache_.has(recipe) || seconds_to_train(recipe, compute) < kQuickTraining;
}

Model Workshop::trained(const sandbox::Recipe& recipe, const Compute& compute) const {
  return cache_.load_or_train(recipe, vocabulary_, compute);
}

ModelStatus Workshop::make(const sandbox::Recipe& recipe, Training training, const Compute& compute,
                           const std::function<void(ModelStatus)>& publish) {
  if (auto cached = cache_.load(recipe, compute)) return {share(std::move(*cached))};
  ModelStatus untrained{share(sandbox::untrained_model(recipe, vocabulary_, compute))};
  publish(untrained);
  if (training != Training::requested && (training != Training::automatic || !is_quick(recipe, compute))) {
    untrained.seconds_to_train = seconds_to_train(recipe, compute);
    return untrained;
  }

  publish({std::move(untrained.model), std::nullopt, true});
  const auto start = Clock::now();
  Throttle throttle;
  int steps = 0;
  return {share(cache_.load_or_train(recipe, vocabulary_, compute, [&](const Model& snapshot) {
    ++steps;
    if (!throttle.due()) return;
    const double per_step = std::chrono::duration<double>(Clock::now() - start).count() / steps;
    publish({share(snapshot), std::nullopt, true, per_step * (recipe.steps - steps)});
  }))};
}

ModelSupply::ModelSupply(Background& background, Workshop& workshop, HubSettings hub)
    : workshop_(workshop), hub_(std::move(hub)), opening_(background), sandbox_(background) {}

void ModelSupply::update(Scene& scene, Results& results) {
  if (std::exchange(first_update_, false)) look_for_downloads(results);
  update_opened(scene, results);
  if (scene.model.is_sandbox()) {
    update_sandbox(scene, results);
    return;
  }
  sandbox_.forget();
  if (opened_ && opened_->name == scene.model.source) results.model = {opened_};
}

void ModelSupply::update_opened(Scene& scene, Results& results) {
  const std::string source = scene.opening.value_or(scene.model.source);
  results.opening.reset();
  if (source != kSandboxSource && (!opened_ || opened_->name != source)) {
    const bool needs_tokenizer = scene.opening || !scene.input.ids;
    opening_.want(source, [hub = hub_, source, needs_tokenizer](const Compute& compute, const auto& publish) {
      Throttle throttle;
      const auto report = [&](const Progress& progress) {
        if (progress.total == 0 || throttle.due()) publish({nullptr, progress});
      };
      return ModelStatus{share(open_model(source, {hub, report, needs_tokenizer}, compute))};
    });
    const auto result = opening_.current();
    if (!result.error.empty()) {
      actions::give_up_opening(scene, results);
      scene.notice = {result.error, true};
    } else if (result.value && result.value->model) {
      opened_ = result.value->model;
      look_for_downloads(results);
    } else {
      results.opening = result.value ? result.value->progress : Progress{"Opening"};
      return;
    }
  }
  opening_.forget();
  if (scene.opening) actions::change_model(scene, source, source == kSandboxSource || opened_->sandbox.has_value());
}

void ModelSupply::update_sandbox(Scene& scene, Results& results) {
  const SandboxKey key{scene.model.recipe, scene.model.training};
  const bool replaces_preview = sandbox_.wanted().value_or(key).second == Training::previewing;
  sandbox_.want(
      key,
      [&workshop = workshop_, key](const Compute& compute, const auto& publish) {
        return workshop.make(key.first, key.second, compute, publish);
      },
      /*interrupt=*/!replaces_preview || key.second != Training::previewing);

  const auto result = sandbox_.latest();
  if (result.value) results.model = *result.value;
  if (result.error.empty() || result.key != key || key.second == Training::previewing) return;
  scene.notice = {result.error, true};
  scene.model.training = Training::withheld;
  results.model.training = false;
  if (results.model.model && results.model.model->sandbox) {
    const sandbox::Recipe& shown = results.model.model->sandbox->recipe;
    if (shown != key.first) actions::adopt_recipe(scene, shown);
  }
}

void ModelSupply::look_for_downloads(Results& results) const {
  for (const KnownModel& known : kKnownModels) {
    if (HubRepository(hub_, known.id).cached("model.safetensors")) results.downloaded.insert(known.id);
  }
}

}  // namespace llmx
