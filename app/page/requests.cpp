#include "app/files/opening.hpp"
#include "app/formats/lesson_folder.hpp"
#include "app/formats/scene_link.hpp"
#include "app/page/page.hpp"
#include "app/state/guide.hpp"
#include "app/views/lesson/chapters.hpp"

namespace llmx {
namespace {

/// A folder in models/ beside the deck is, on the site, the model of that name.
SceneFile read_site_deck(const fs::path& path, const Lesson& lesson) {
  SceneFile file = read_scene_file(path, lesson);
  const std::string models = (path.parent_path() / "models/").string();
  for (Slide& slide : file.deck.slides) {
    ModelChoice& model = slide.scene.inputs.model;
    const bool is_carried = file.deck.carried && file.deck.carried->model_for(model);
    if (model.source.starts_with(models) && !is_carried) model.source.erase(0, models.size());
  }
  return file;
}

}  // namespace

void carry_out(const Json& request, const platform::PageHost& host, AppState& state) {
  const std::string type = request["type"];
  try {
    if (type == "problem") state.window.notice = {request["text"], true};
    if (type == "link") adopt_from_link(state, read_link(request["fragment"].get<std::string>(), *state.lesson));
    if (type == "file") open_dropped(host.receive(request["file"])).edit(state);
    if (type == "deck") {
      const std::string source =
          request.contains("file") ? host.receive(request["file"]).string() : request["name"].get<std::string>();
      adopt_from_link(state, read_site_deck(source, *state.lesson));
    }
  } catch (const std::exception& error) {
    state.window.notice = {error.what(), true};
  }
}

AppState starting_state(const Json& start, const platform::PageHost& host, SavedSession& saved_session) {
  const bool has_own_words = start["lesson"].is_array();
  Words words;
  const std::string mistake =
      has_own_words ? error_of([&] { words = read_lesson_folder(platform::PageHost::receive_lesson(start["lesson"])); })
                    : "";
  AppState state = first_state(std::move(words));
  guide::go_to(state, guide::kFirstScreen);  // until there is a place to return to
  state.work.bundle = state.work.shipped = share(read_shipped_models());
  saved_session.restore(state, /*place=*/true);
  state.settings.site = start["site"];
  state.settings.own_file_dialog = false;
  state.settings.reduced_motion = state.settings.reduced_motion || start["reduced_motion"];
  state.window.is_embedded = start["is_embedded"];

  // A lecturer's folder is not mixed with a language that nobody asked for.
  std::vector<std::string> locales = {start["site_language"]};
  if (!has_own_words) append(locales, start["locales"].get<std::vector<std::string>>());
  state.window.system_language = choose_language(locales);
  if (const std::string asked = start["link_language"]; contains(kLanguages, asked)) state.settings.language = asked;

  guide::play_from(state, kGrowUntil);
  if (start["keeps"] == "nothing" && !state.window.is_embedded) state.notify("messages.nothing_is_kept");
  // What the address asks for takes the place of a deck that was to be opened again.
  if (!start["requests"].empty()) state.effects.clear();
  for (const Json& request : start["requests"]) carry_out(request, host, state);
  state.show_error(mistake);
  return state;
}

}  // namespace llmx
