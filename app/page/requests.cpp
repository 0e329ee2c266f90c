#include "app/files/opening.hpp"
#include "app/formats/scene_link.hpp"
#include "app/page/page.hpp"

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

void open_address(const Json& requests, const platform::PageHost& host, AppState& state) {
  if (requests.empty()) return;
  state.effects.clear();
  for (const Json& request : requests) carry_out(request, host, state);
}

}  // namespace llmx
