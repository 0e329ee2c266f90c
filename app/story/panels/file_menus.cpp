// The menus of the top bar.
#include "app/state/deck_editing.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "app/story/panels/panels.hpp"

namespace llmx {
namespace {

Action send(const Errand& errand) {
  return [errand](Scene& scene) { scene.paperwork.errand = errand; };
}

void add_shipped_decks(Menu& menu) {
  menu.items.push_back({"Decks to start from"});
  for (const ShippedDeck& deck : kShippedDecks)
    menu.items.push_back({deck.title, "", send({Errand::Kind::open, deck.name})});
}

}  // namespace

Menu file_menu(const Scene& scene) {
  const auto& deck = scene.lecture.deck;
  Menu menu{{{"Open a scene, deck, run or prompt set…", "Ctrl+O", send({})},
             {"Save this scene…", deck ? "" : "Ctrl+S", send({Errand::Kind::save_scene})}}};
  if (deck) {
    menu.items.push_back({"Save the deck", "Ctrl+S", send({Errand::Kind::save_deck, deck->path})});
    menu.items.push_back({"Save the deck as…", "", send({Errand::Kind::save_deck})});
    menu.items.push_back({"Close the deck", "", [](Scene& edited) { decks::leave_safely(edited, decks::close); }});
  }
  menu.items.push_back({"New deck", "", [](Scene& edited) { decks::leave_safely(edited, decks::begin); }});
  menu.items.push_back(
      {"Export a picture, a film or numbers…", "Ctrl+E", [](Scene& edited) { edited.paperwork.shows_export = true; }});
  add_shipped_decks(menu);
  if (!scene.paperwork.recent.empty()) menu.items.push_back({"Recent"});
  for (const fs::path path : scene.paperwork.recent) {
    menu.items.push_back({literal(excerpt(path.filename().string(), 60)),
                          literal(excerpt(path.parent_path().filename().string(), 24)),
                          send({Errand::Kind::open, path})});
  }
  if (!scene.paperwork.drafts.empty()) menu.items.push_back({"Changed, and never saved"});
  for (const auto& [path, title] : scene.paperwork.drafts)
    menu.items.push_back({literal(excerpt(title, 80)), "", send({Errand::Kind::open, path})});
  if (!scene.paperwork.drafts.empty())
    menu.items.push_back({"Delete these drafts", "", [](Scene& edited) { edited.paperwork.forgets_drafts = true; }});
  return menu;
}

Menu view_menu(const Settings& settings) {
  Menu menu{{{"Theme"}}};
  for (const auto& [name, palette] :
       {std::pair{"Light", Palette::light}, {"Dark", Palette::dark}, {"High contrast", Palette::contrast}}) {
    menu.items.push_back(
        {name, "", [palette](Scene& scene) { scene.settings.palette = palette; }, palette == settings.palette});
  }
  menu.items.push_back({"Text size"});
  for (const float size : kTextSizes) {
    menu.items.push_back({percent(size), "", [size](Scene& scene) { scene.settings.text_size = size; },
                          size == settings.text_size, true});
  }
  menu.items.push_back({"Files"});
  const auto flip = [](Scene& scene) { scene.settings.own_file_dialog = !scene.settings.own_file_dialog; };
  menu.items.push_back({"Always use the built-in dialog", "", flip, settings.own_file_dialog});
  return menu;
}

Menu present_menu(const Scene& scene) {
  Menu menu{{{"Present from here", "F5", lectures::start}}};
  if (lectures::current_slide(scene) != nullptr) {
    menu.items.push_back({"Present the deck from its start", "", [](Scene& edited) {
                            lectures::go_to(edited, 0, 0);
                            lectures::start(edited);
                          }});
  }
  const auto flip = [](Scene& edited) { edited.lecture.shows_panel = !edited.lecture.shows_panel; };
  menu.items.push_back({"Show the deck", "D", flip, scene.lecture.shows_panel});
  menu.items.push_back({"Monitor"});
  const auto use = [](const std::string& name) -> Action {
    return [name](Scene& edited) { edited.settings.monitor = name; };
  };
  const std::vector<std::string>& monitors = scene.paperwork.monitors;
  menu.items.push_back(
      {"The second, if there is one", "", use(""), std::ranges::count(monitors, scene.settings.monitor) == 0});
  for (const std::string& name : monitors)
    menu.items.push_back({literal(name), "", use(name), name == scene.settings.monitor});
  add_shipped_decks(menu);
  return menu;
}

}  // namespace llmx
