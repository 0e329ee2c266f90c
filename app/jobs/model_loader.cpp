#include "app/jobs/model_loader.hpp"

#include "app/state/examples.hpp"
#include "app/state/model_bundle.hpp"
#include "core/base/platform.hpp"
#include "core/base/system.hpp"
#include "core/families/open_model.hpp"

namespace llmx {
namespace {

struct NeedsAgreement : std::exception {
  explicit NeedsAgreement(std::uint64_t size) : bytes(size) {}
  std::uint64_t bytes;
};

/// The same for any source that is not a folder.
fs::file_time_type last_change(const std::string& source) {
  auto newest = fs::file_time_type::min();
  std::error_code ignored;
  for (const auto& item : fs::directory_iterator(expand_home(source), ignored))
    newest = std::max(newest, write_time(item.path()));
  return newest;
}

/// A browser shows every size first, and a scene that names a model, as a link does, reaches no server unasked. On the
/// desktop the menu gives the sizes of the known models, of which only the large ones ask again, and a scene's file is
/// the user's own.
Permission permission_for(const AppState& state, const Abilities& host, const std::string& source) {
  const Work& work = state.work;
  if (work.agreed_download == work.opening.value_or(source)) return Permission::download;
  if (state.scene.stop() && !state.deck.current) return Permission::none;  // a course offers its real model
  if (!host.downloads_unasked)
    return work.opening || work.agreed_look_up == source ? Permission::look_up : Permission::none;
  const KnownModel* known = work.opening ? find_known_model(*work.opening) : nullptr;
  return work.opening && (known == nullptr || known->is_large()) ? Permission::look_up : Permission::download;
}

ModelStatus open_as_permitted(const ModelChoice& choice, OpenOptions options, Permission permission,
                              const Compute& compute) {
  options.hub.offline = options.hub.offline || permission == Permission::none;
  options.before_download = [&](std::uint64_t bytes) {
    require_room_for_download(bytes, choice.source, options.hub);
    if (permission != Permission::download && bytes > 0) throw NeedsAgreement(bytes);
  };
  try {
    ModelStatus status{.changed = last_change(choice.source)};
    status.model = share(open_model(choice.source, options, compute));
    return status;
  } catch (const NeedsAgreement& question) {
    return {.download = question.bytes};
  } catch (const Error&) {
    if (permission != Permission::none || !is_hub_id(choice.source)) throw;
    const KnownModel* known = find_known_model(choice.source);
    return {.download = known != nullptr ? known->megabytes * std::uint64_t{1'000'000} : 0, .is_absent = true};
  }
}

}  // namespace

ModelLoader::ModelLoader(JobGroup& jobs, SandboxTrainer& trainer, HubSettings hub)
    : trainer_(trainer),
      executor_(jobs.executor),
      hub_(std::move(hub)),
      opening_(jobs, Lane::files),
      cached_(jobs, Lane::files),
      sandbox_(jobs, Lane::background) {}

Events ModelLoader::update(const AppState& state, Results& results) {
  Events events;
  // The worked model is made at once.
  const ModelChoice wanted = state.work.opening ? ModelChoice::typed(*state.work.opening) : state.scene.inputs.model;
  if (wanted.is_worked() && !find(state, wanted)) worked_ = share(worked::make_model(wanted.edits));
  update_opened(state, results, events);
  if (!events.empty()) return events;
  cached_.want({opened_.get(), state.work.removals},
               [hub = hub_](const Compute&, const auto&) { return list_cached_models(hub); });
  if (const auto cached = cached_.latest().value) results.loading.downloaded = *cached;
  const ModelPtr at_hand = find(state, state.scene.inputs.model);
  if (state.scene.inputs.model.is_sandbox() && !at_hand) {
    update_sandbox(state, results, events);
  } else {
    sandbox_.forget();
    if (at_hand) results.model = {at_hand};
  }
  return events;
}

ModelPtr ModelLoader::find(const AppState& state, const ModelChoice& choice) const {
  if (ModelPtr carried = state.work.bundle ? state.work.bundle->model_for(choice) : nullptr) return carried;
  if (worked_ && is_choice(*worked_, choice)) return worked_;
  return opened_ && is_choice(*opened_, choice) ? opened_ : nullptr;
}

void ModelLoader::update_opened(const AppState& state, Results& results, Events& events) {
  const ModelChoice choice = state.work.opening ? ModelChoice::typed(*state.work.opening) : state.scene.inputs.model;
  const std::string& source = choice.source;
  results.loading.progress.reset();
  results.loading.download = 0;
  results.loading.is_absent = false;
  // Whoever chooses a folder again, having changed it, means what it holds now.
  const bool is_outdated =
      state.work.opening && opened_ && opened_->name == source && last_change(source) != opened_changed_;
  std::vector<std::string> notes;
  if (!choice.is_sandbox() && (!find(state, choice) || is_outdated)) {
    if (!state.work.opening && state.deck.awaited.contains(source)) {
      // Another model's picture must not stand in under this scene's title.
      results.model = {};
      results.run = {};
      // A browser also fetches a deck's models scene by scene, since only then can it show any model's size.
      if (results.host.downloads_unasked || !state.deck.missing.contains(source) || state.deck.may_fetch)
        return opening_.forget();
    }
    const bool needs_tokenizer = state.work.opening || !state.scene.inputs.input.ids;
    const Permission permission = permission_for(state, results.host, source);
    opening_.want({choice, permission}, [=, hub = hub_](const Compute& compute, const auto& publish) {
      Throttle throttle;
      const auto report = [&](const Progress& progress) {
        if (progress.total == 0 || throttle.due()) publish({nullptr, progress});
      };
      return open_as_permitted(choice, {hub, report, needs_tokenizer, choice.revision}, permission, compute);
    });
    const auto result = opening_.current();
    if (!result.error.empty()) {
      events.emplace_back(OpeningFailed{result.error});
      opening_.forget();
      return;
    }
    if (result.value && result.value->model) {
      opened_ = result.value->model;
      opened_changed_ = result.value->changed;
      notes = opened_->notes;
    } else {
      results.loading.progress = (result.value ? result.value->progress : std::nullopt).value_or(Progress{"Opening"});
      results.loading.download = result.value ? result.value->download : 0;
      results.loading.is_absent = result.value && result.value->is_absent;
      return;
    }
  }
  opening_.forget();
  if (state.work.opening) {
    const ModelPtr opened = choice.is_sandbox() ? nullptr : find(state, choice);
    events.emplace_back(opened ? ModelOpened{source, lab::reader_of(*opened), opened->vocabulary.chat.has_value(),
                                             choice.revision.empty() ? "" : opened->revision}
                               : ModelOpened{source, lab::ModelKind::sandbox});
  }
  if (!notes.empty()) events.emplace_back(ModelHasNotes{notes});
}

void ModelLoader::update_sandbox(const AppState& state, Results& results, Events& events) {
  const SandboxKey key{state.scene.inputs.model.recipe, state.scene.inputs.model.training};
  const bool replaces_preview = sandbox_.wanted().value_or(key).second == Training::previewing;
  sandbox_.want(
      key,
      [&trainer = trainer_, &executor = executor_, key](const Compute& compute, const auto& publish) {
        return trainer.make(key.first, key.second, compute, [&](const ModelStatus& status) {
          publish(status);
          if (status.training && status.seconds_to_train && executor.is_overdue()) throw Paused();
        });
      },
      /*interrupt=*/!replaces_preview || key.second != Training::previewing);

  const auto result = sandbox_.latest();
  if (result.value) results.model = *result.value;
  // An earlier model may still be on show, but whether one is being trained must not wait for its job to start.
  const ModelPtr& shown = results.model.model;
  const bool is_done =
      shown && is_choice(*shown, state.scene.inputs.model) && shown->sandbox.value_or(sandbox::History()).trained();
  if (result.key != key) results.model.training = !is_done && trainer_.will_train(key.first, key.second);
  if (result.key == key && key.second == Training::withheld && shown) {
    const std::optional<sandbox::History>& history = shown->sandbox;
    if (history && history->trained() && history->recipe.until != key.first.until)
      events.emplace_back(TrainingStopped{history->recipe.until});
  }
  if (failed_ != key) failed_.reset();
  if (result.error.empty() || result.key != key || key.second == Training::previewing || failed_) return;
  failed_ = key;
  results.model.training = false;
  events.emplace_back(TrainingFailed{result.error});
}

}  // namespace llmx
