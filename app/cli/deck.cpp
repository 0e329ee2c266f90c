#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/packing.hpp"

namespace llmx::cli {

void deck(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  const SceneFile file = read_scene_file(options.scene.value_or(""));
  if (!file.note.empty()) print_note(file.note);
  const PackingList list = PackingList::of(file.deck.slides);
  const Packed packed = [&] {
    ProgressBar bar;
    return pack(list, {file.deck.carried}, Storage::of_user(),
                options.fetches ? HubModels::download : HubModels::from_cache, compute,
                [&](const Progress& progress) { bar.show(progress); });
  }();
  if (!packed.complaint.empty()) throw Error("{}", packed.complaint);
  if (!options.out.empty()) write_deck(options.out, file.deck, packed.luggage);

  OrderedJson scenes = OrderedJson::array();
  for (const Slide& slide : file.deck.slides)
    scenes.push_back({{"title", slide.title}, {"clicks", slide.script.size()}});
  if (options.json) return print_json({{"title", file.deck.title}, {"scenes", scenes}, {"missing", packed.missing}});
  fmt::print("{}: {} scenes\n", in_quotes(file.deck.title), scenes.size());
  if (packed.missing.empty()) fmt::print("Every model is at hand, so it needs no network.\n");
  for (const std::string& source : packed.missing)
    fmt::print("{} is not on this computer. Add --fetch to download it.\n", in_quotes(source));
}

}  // namespace llmx::cli
