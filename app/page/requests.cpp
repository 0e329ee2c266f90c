#include "app/page/requests.hpp"

#include "app/files/opening.hpp"
#include "app/state/files/scene_link.hpp"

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

/// `left_off` is where the user was, in whichever deck.
void open_request(const Json& request, const platform::PageHost& host, const FileRequest& left_off, AppState& state) {
  const std::string type = request["type"];
  try {
    if (type == "problem") state.window.notice = {request["text"], true};
    if (type == "link") adopt_from_link(state, read_link(request["fragment"].get<std::string>(), *state.lesson));
    if (type == "file") open_dropped(host.receive(request["file"])).edit(state);
    if (type == "deck") {
      const std::string source =
          request.contains("file") ? host.receive(request["file"]).string() : request["name"].get<std::string>();
      const FileRequest place = left_off.path == source ? left_off : FileRequest();
      adopt_from_link(state, read_site_deck(source, *state.lesson), place.slide, place.cues);
    }
  } catch (const std::exception& error) {
    state.window.notice = {error.what(), true};
  }
}

}  // namespace

void carry_out(const Json& request, const platform::PageHost& host, AppState& state) {
  open_request(request, host, {}, state);
}

void open_address(const Json& requests, const platform::PageHost& host, AppState& state) {
  if (requests.empty()) return;
  const std::vector<Effect> effects = std::exchange(state.effects, {});
  const auto* left_off = effects.empty() ? nullptr : std::get_if<FileRequest>(&effects.front());
  for (const Json& request : requests)
    open_request(request, host, left_off != nullptr ? *left_off : FileRequest(), state);
}

}  // namespace llmx
