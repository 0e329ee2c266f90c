#include "app/state/model_supply.hpp"

#include <fmt/ranges.h>
#include <chrono>

#include "app/state/actions.hpp"
#include "app/state/examples.hpp"
#include "app/state/luggage.hpp"
#include "core/families/open_model.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

using Clock = std::chrono::steady_clock;

struct NeedsAgreement : std::exception {
  explicit NeedsAgreement(std::uint64_t size) : bytes(size) {}
  std::uint64_t bytes;
};

ModelPtr share(Model model) { return std::make_shared<const Model>(std::move(model)); }

/// The same for any source that is not a folder.
fs::file_time_type last_change(const std::string& source) {
  auto newest = fs::file_time_type::min();
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(expand_home(source), ignored))
    newest = std::max(newest, item.last_write_time(ignored));
  return newest;
}

}  // namespace

Storage Storage::of_user() {
  return {HubSettings::from_environment(),
          {},
          user_cache_folder() / "llm-explorer" / "layer.safetensors",
          user_state_folder() / "llm-explorer" / "runs"};
}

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
  if (auto cached = training == Training::never ? std::nullopt : cache_.load(recipe, compute))
    return {share(std::move(*cached))};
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
    : workshop_(workshop), hub_(std::move(hub)), opening_(background), cached_(background), sandbox_(background) {}

void ModelSupply::update(Scene& scene, Results& results) {
  update_opened(scene, results);
  cached_.want(opened_.get(), [hub = hub_](const Compute&, const auto&) { return list_cached_models(hub); });
  if (const auto cached = cached_.latest().value) results.downloaded = *cached;
  const ModelPtr at_hand = find(scene, scene.model);
  if (scene.model.is_sandbox() && !at_hand) return update_sandbox(scene, results);
  sandbox_.forget();
  if (at_hand) results.model = {at_hand};
}

ModelPtr ModelSupply::find(const Scene& scene, const ModelChoice& choice) const {
  if (ModelPtr carried = scene.luggage ? scene.luggage->model_for(choice) : nullptr) return carried;
  return opened_ && is_choice(*opened_, choice) ? opened_ : nullptr;
}

void ModelSupply::update_opened(Scene& scene, Results& results) {
  const ModelChoice choice = scene.opening ? ModelChoice{*scene.opening} : scene.model;
  const std::string& source = choice.source;
  results.opening.reset();
  results.download = 0;
  // Whoever chooses a folder again, having changed it, means what it holds now.
  const bool is_outdated =
      scene.opening && opened_ && opened_->name == source && last_change(source) != opened_changed_;
  std::vector<std::string> notes;
  if (!choice.is_sandbox() && (!find(scene, choice) || is_outdated)) {
    if (!scene.opening && scene.lecture.awaited.contains(source)) {
      // Another model's picture must not stand in under this scene's title.
      results.model = {};
      results.run = nullptr;
      return opening_.forget();
    }
    const bool needs_tokenizer = scene.opening || !scene.input.ids;
    // The menu gives the sizes of the known models. For any other, the user sees it before the download starts.
    const bool asks = scene.opening && scene.agreed_download != source && find_known_model(source) == nullptr;
    opening_.want({choice, asks}, [hub = hub_, choice, needs_tokenizer, asks](const Compute& compute,
                                                                              const auto& publish) {
      Throttle throttle;
      const auto report = [&](const Progress& progress) {
        if (progress.total == 0 || throttle.due()) publish({nullptr, progress});
      };
      const auto ask = [asks](std::uint64_t bytes) {
        if (asks && bytes > 0) throw NeedsAgreement(bytes);
      };
      try {
        ModelStatus status{.changed = last_change(choice.source)};
        status.model = share(open_model(choice.source, {hub, report, needs_tokenizer, choice.revision, ask}, compute));
        return status;
      } catch (const NeedsAgreement& question) {
        return ModelStatus{.download = question.bytes};
      }
    });
    const auto result = opening_.current();
    if (!result.error.empty()) {
      actions::give_up_opening(scene, results);
      scene.notice = {result.error, true};
    } else if (result.value && result.value->model) {
      opened_ = result.value->model;
      opened_changed_ = result.value->changed;
      notes = opened_->notes;
    } else {
      results.opening = (result.value ? result.value->progress : std::nullopt).value_or(Progress{"Opening"});
      results.download = result.value ? result.value->download : 0;
      return;
    }
  }
  opening_.forget();
  if (scene.opening) {
    const lab::Reader reader = choice.is_sandbox() ? lab::Reader::sandbox : lab::reader_of(*find(scene, choice));
    actions::change_model(scene, source, reader == lab::Reader::sandbox);
    const lab::ShippedSet* set = scene.prompts ? lab::find_shipped_set(scene.prompts->name) : nullptr;
    if (set != nullptr && set->reader != reader) actions::replace_prompts(scene, nullptr);
  }
  if (!notes.empty()) scene.notice = {fmt::format("{}", fmt::join(notes, " "))};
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

}  // namespace llmx
