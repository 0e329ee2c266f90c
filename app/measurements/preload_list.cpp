#include "app/measurements/preload_list.hpp"
#include "app/measurements/measurements.hpp"

namespace llmx {
namespace {

template <class Item>
void add_once(std::vector<Item>& items, const Item& item) {
  if (!contains(items, item)) items.push_back(item);
}

bool needs(const Slide& slide, const AnyMeasurement* measurement, const Lesson& lesson) {
  const auto shows = [&](const Page& page) { return contains(page.needs, measurement); };
  return shows(lesson.page(slide.scene)) || std::ranges::any_of(slide.script, [&](const Cue& cue) {
           return cue.moment && shows(lesson.beat(*cue.moment));
         });
}

}  // namespace

PreloadList PreloadList::of(const std::vector<Slide>& slides, const Lesson& lesson) {
  PreloadList list;
  for (const Slide& slide : slides) {
    if (slide.plain) continue;
    list.has_extremes = list.has_extremes || needs(slide, &kLandscape, lesson);
    const ModelChoice& choice = slide.scene.inputs.model;
    if (const auto& compare = slide.scene.compare())
      add_once(list.comparisons, {compare->kind, sandbox::recipe_to_compare(choice.recipe)});
    if (choice.is_worked()) continue;
    if (!choice.is_sandbox()) {
      add_once(list.models, {choice.source, choice.revision});
    } else if (choice.training != Training::never) {
      sandbox::Recipe recipe = choice.recipe;
      add_once(list.models, {.recipe = recipe});
      recipe.output_projection = false;
      if (recipe.heads * recipe.d_k == recipe.d_model && needs(slide, &kProjection, lesson))
        add_once(list.models, {.recipe = recipe});
    }
  }
  return list;
}

}  // namespace llmx
