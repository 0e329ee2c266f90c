#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/jobs/preload.hpp"
#include "app/platform/desktop_host.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/views/lesson/chapters.hpp"

namespace llmx::cli {
namespace {

struct DeckOptions {
  std::string scene, out;
  bool fetches = false;
};

void deck(const Invocation& invocation, const DeckOptions& own) {
  const auto& [options, compute] = invocation;
  const std::shared_ptr<const Lesson> lesson = first_state().lesson;
  const SceneFile file = read_scene_file(own.scene, *lesson);
  if (!file.note.empty()) print_note(file.note);
  const PreloadList list = PreloadList::of(file.deck.slides, *lesson);
  const Preloaded preloaded = [&] {
    ProgressBar bar;
    return preload(list, {file.deck.carried}, platform::user_storage(),
                   own.fetches ? HubModels::download : HubModels::from_cache, compute,
                   [&](const Progress& progress) { bar.show(progress); });
  }();
  if (!preloaded.error_text.empty()) throw Error("{}", preloaded.error_text);
  if (!own.out.empty()) write_deck(own.out, file.deck, preloaded.bundle);

  OrderedJson scenes = OrderedJson::array();
  for (const Slide& slide : file.deck.slides)
    scenes.push_back({{"title", slide.title}, {"clicks", slide.script.size()}});
  if (options.json) return print_json({{"title", file.deck.title}, {"scenes", scenes}, {"missing", preloaded.missing}});
  fmt::print("{}: {} scenes\n", in_quotes(file.deck.title), scenes.size());
  if (preloaded.missing.empty()) fmt::print("Every model is at hand, so it needs no network.\n");
  for (const std::string& source : preloaded.missing)
    fmt::print("{} is not on this computer. Add --fetch to download it.\n", in_quotes(source));
}

}  // namespace

void define_deck(CommandLine& line) {
  const auto [command, own] = line.add("deck", "Check that a deck's models are at hand", deck);
  command.add_option("--scene", own.scene, "A file, attention-10 or transformer-45")->required();
  command.add_flag("--fetch", own.fetches, "Download those that are not");
  command.add_option("--out", own.out, "Also write the deck, with all its sandbox models inside");
}

}  // namespace llmx::cli
