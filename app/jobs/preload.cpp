#include "app/jobs/preload.hpp"

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"

namespace llmx {
namespace {

void load(const ModelChoice& choice, const Storage& storage, HubModels hub_models, const Compute& compute,
          const ProgressListener& on_progress, Preloaded& preloaded) {
  const bool in_folder = is_folder(expand_home(choice.source));

  OpenOptions options{storage.hub, on_progress, false, choice.revision};
  options.hub.offline = options.hub.offline || hub_models != HubModels::download;
  options.needs_tokenizer = !in_folder;
  options.before_download = [&](std::uint64_t bytes) { require_room_for_download(bytes, choice.source, storage.hub); };
  try {
    if (hub_models == HubModels::skip && !sandbox::holds_sandbox_model(expand_home(choice.source))) return;
    preloaded.bundle.models.push_back(share(open_model(choice.source, options, compute)));
  } catch (const Error& error) {
    preloaded.missing.insert(choice.source);
    if (hub_models == HubModels::download || in_folder) preloaded.error_text = error.what();
  }
}

}  // namespace

Preloaded preload(const PreloadList& list, const std::vector<std::shared_ptr<const ModelBundle>>& at_hand,
                  const Storage& storage, HubModels hub_models, const Compute& compute,
                  const ProgressListener& on_progress) {
  ModelBundle known;
  for (const auto& bundle : at_hand) known = known.followed_by(bundle.get());
  const auto report = [&](const Progress& progress) {
    if (on_progress) on_progress(progress);
  };
  const auto on_trial = [&](const auto& so_far) { report(so_far.progress()); };

  Preloaded preloaded;
  for (const ModelChoice& choice : list.models) {
    if (ModelPtr model = known.model_for(choice)) {
      preloaded.bundle.models.push_back(std::move(model));
    } else if (choice.is_sandbox()) {
      double steps = 0;
      const auto on_step = [&](const Model&) {
        report({"Training a sandbox", ++steps, 1.0 * choice.recipe.last_step()});
      };
      preloaded.bundle.models.push_back(share(storage.sandboxes.load_or_train(choice.recipe, compute, on_step)));
    } else {
      load(choice, storage, hub_models, compute, on_progress, preloaded);
    }
  }
  for (const auto& [kind, recipe] : list.comparisons) {
    auto comparison = known.comparison_for(kind, recipe);
    preloaded.bundle.comparisons.push_back(comparison ? comparison
                                                      : share(sandbox::compare(kind, recipe, compute, on_trial)));
  }
  if (list.has_extremes) {
    preloaded.bundle.extremes =
        known.extremes ? known.extremes
                       : share(sandbox::extremes::compare({.cache = storage.sandboxes.folder()}, compute, on_trial));
  }
  return preloaded;
}

}  // namespace llmx
