#include "app/state/packing.hpp"

#include "core/error.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (std::ranges::count(items, item) == 0) items.push_back(item);
}

bool shows_model_without_projection(const Slide& slide) {
  const auto shows = [](Moment moment) { return moment.step == 5 && moment.beat() >= 4; };
  return shows(slide.still.moment) ||
         std::ranges::any_of(slide.script, [&](const Cue& cue) { return cue.moment && shows(*cue.moment); });
}

void load(const ModelChoice& choice, const Storage& storage, HubModels hub_models, const Compute& compute,
          const ProgressListener& on_progress, Packed& packed) {
  const bool in_folder = is_folder(expand_home(choice.source));

  OpenOptions options{storage.hub, on_progress, false, choice.revision};
  options.hub.offline = options.hub.offline || hub_models != HubModels::download;
  options.needs_tokenizer = !in_folder;
  try {
    if (hub_models == HubModels::skip && !sandbox::holds_sandbox_model(expand_home(choice.source))) return;
    packed.luggage.models.push_back(std::make_shared<const Model>(open_model(choice.source, options, compute)));
  } catch (const Error& error) {
    packed.missing.insert(choice.source);
    if (hub_models == HubModels::download || in_folder) packed.complaint = error.what();
  }
}

}  // namespace

PackingList PackingList::of(const std::vector<Slide>& slides) {
  PackingList list;
  for (const Slide& slide : slides) {
    const ModelChoice& choice = slide.still.model;
    if (const auto& compare = slide.still.compare)
      add_once(list.contests, {compare->contest, lab::contest_recipe(choice.recipe)});
    if (!choice.is_sandbox()) {
      add_once(list.models, {choice.source, choice.revision});
    } else if (choice.training != Training::never) {
      sandbox::Recipe recipe = choice.recipe;
      add_once(list.models, {.recipe = recipe});
      recipe.output_projection = false;
      if (recipe.heads * recipe.d_k == recipe.d_model && shows_model_without_projection(slide))
        add_once(list.models, {.recipe = recipe});
    }
  }
  return list;
}

Packed pack(const PackingList& list, const std::vector<std::shared_ptr<const Luggage>>& at_hand, const Storage& storage,
            HubModels hub_models, const Compute& compute, const ProgressListener& on_progress) {
  Luggage known;
  for (const auto& luggage : at_hand) known = known.followed_by(luggage.get());
  const auto report = [&](const char* task, std::size_t done, int total) {
    if (on_progress) on_progress({task, static_cast<double>(done), 1.0 * total});
  };

  Packed packed;
  for (const ModelChoice& choice : list.models) {
    if (ModelPtr model = known.model_for(choice)) {
      packed.luggage.models.push_back(std::move(model));
    } else if (choice.is_sandbox()) {
      std::size_t steps = 0;
      const auto on_step = [&](const Model&) { report("Training a sandbox", ++steps, choice.recipe.steps); };
      packed.luggage.models.push_back(std::make_shared<const Model>(
          storage.sandboxes.load_or_train(choice.recipe, sandbox::make_vocabulary(), compute, on_step)));
    } else {
      load(choice, storage, hub_models, compute, on_progress, packed);
    }
  }
  for (const auto& [contest, recipe] : list.contests) {
    const auto on_trial = [&](const lab::Comparison& so_far) {
      report("Training a comparison", so_far.sides[0].trials.size() + so_far.sides[1].trials.size(),
             2 * lab::kContestSeeds);
    };
    auto comparison = known.comparison_for(contest, recipe);
    packed.luggage.comparisons.push_back(
        comparison ? comparison
                   : std::make_shared<const lab::Comparison>(lab::compare(contest, recipe, compute, on_trial)));
  }
  return packed;
}

}  // namespace llmx
