// The menus of the top bar.
#include "app/commands/commands.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/presenting.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

Action send(const FileRequest& request) {
  return [request](AppState& state) { request_file(state, request); };
}

MenuItem item_for(const Words& say, const std::string& name) {
  const Command command = command_named(name);
  return {.label = say("keys." + name + ".label"),
          .detail = command.keys.empty() ? "" : command.keys[0],
          .action = command.action};
}

void add_shipped_decks(const Words& say, Menu& menu) {
  menu.items.push_back({say("window.decks_start_from")});
  for (const char* deck : kShippedDecks)
    menu.items.push_back({say(std::string("deck.shipped.") + deck), "", send({FileRequest::Kind::open, deck})});
}

void add_monitors(Menu& menu, const AppState& state) {
  menu.items.push_back({state.words()("window.monitor")});
  const auto use = [](const std::string& name) -> Action {
    return [name](AppState& edited) { edited.settings.monitor = name; };
  };
  const std::vector<std::string>& monitors = state.window.monitors;
  menu.items.push_back({state.words()("window.second_if_there"), "", use(""),
                        std::ranges::count(monitors, state.settings.monitor) == 0});
  for (const std::string& name : monitors)
    menu.items.push_back({literal(name), "", use(name), name == state.settings.monitor});
}

}  // namespace

Menu file_menu(const AppState& state, const Abilities& host) {
  Menu menu{{item_for(state.words(), "open"), item_for(state.words(), "save_scene")}};
  if (state.deck.current) {
    for (const char* id : {"save", "save_deck_as", "save_for_students", "close_deck"})
      menu.items.push_back(item_for(state.words(), id));
  } else {
    menu.items.back().detail = item_for(state.words(), "save").detail;  // its key then saves the scene
  }
  menu.items.push_back(item_for(state.words(), "new_deck"));
  menu.items.push_back(item_for(state.words(), "export_file"));
  if (!host.writes_pdf_and_films) menu.items.back().label = state.words()("window.export_picture_numbers");
  menu.items.push_back(item_for(state.words(), "copy_link"));
  if (host.links_elsewhere && !state.settings.site.empty())
    menu.items.push_back({state.words()("window.change_site_links"), "",
                          [](AppState& edited) { edited.window.files.shows_site = true; }});
  add_shipped_decks(state.words(), menu);
  if (!state.window.files.recent.empty()) menu.items.push_back({state.words()("window.recent")});
  for (const fs::path path : state.window.files.recent) {
    menu.items.push_back({literal(excerpt(path.filename().string(), 60)),
                          literal(excerpt(path.parent_path().filename().string(), 24)),
                          send({FileRequest::Kind::open, path.string()})});
  }
  if (!state.window.files.drafts.empty()) menu.items.push_back({state.words()("window.drafts")});
  for (const ListedDraft& draft : state.window.files.drafts) menu.items.push_back(draft_item(draft));
  if (!state.window.files.drafts.empty()) menu.items.push_back(item_for(state.words(), "delete_drafts"));
  return menu;
}

Menu view_menu(const Words& say, const Settings& settings, const Abilities& host) {
  Menu menu{{{say("window.theme")}}};
  for (const auto& [name, palette] : {std::pair{say("window.light"), Palette::light},
                                      {say("window.dark"), Palette::dark},
                                      {say("window.high_contrast"), Palette::contrast}}) {
    menu.items.push_back(
        {name, "", [palette](AppState& state) { state.settings.palette = palette; }, palette == settings.palette});
  }
  menu.items.push_back({say("window.text_size")});
  for (const float size : kTextSizes) {
    menu.items.push_back({percent(size), "", [size](AppState& state) { state.settings.text_size = size; },
                          size == settings.text_size, true});
  }
  if (!host.has_two_file_dialogs) return menu;
  menu.items.push_back({say("window.files")});
  const auto flip = [](AppState& state) { state.settings.own_file_dialog = !state.settings.own_file_dialog; };
  menu.items.push_back({say("window.always_use_built"), "", flip, settings.own_file_dialog});
  return menu;
}

Menu present_menu(const AppState& state, const Abilities& host) {
  Menu menu{{item_for(state.words(), "present")}};
  if (presenting::current_slide(state) != nullptr) {
    for (const char* id : {"present_from_start", "check_deck"}) menu.items.push_back(item_for(state.words(), id));
  }
  menu.items.push_back(item_for(state.words(), "show_deck"));
  menu.items.back().checked = state.deck.shows_panel;
  if (!host.chooses_monitor) {
    menu.items.push_back({state.words()("window.fills_screen_window")});
  } else {
    add_monitors(menu, state);
  }
  add_shipped_decks(state.words(), menu);
  return menu;
}

}  // namespace llmx
