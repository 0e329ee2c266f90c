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

MenuItem item_for(CommandId id) {
  const Command command = command_with(id);
  return {.label = command.label, .detail = command.keys.empty() ? "" : command.keys[0], .action = command.action};
}

void add_shipped_decks(Menu& menu) {
  menu.items.push_back({"Decks to start from"});
  for (const ShippedDeck& deck : kShippedDecks)
    menu.items.push_back({deck.title, "", send({FileRequest::Kind::open, deck.name})});
}

void add_monitors(Menu& menu, const AppState& state) {
  menu.items.push_back({"Monitor"});
  const auto use = [](const std::string& name) -> Action {
    return [name](AppState& edited) { edited.settings.monitor = name; };
  };
  const std::vector<std::string>& monitors = state.window.monitors;
  menu.items.push_back(
      {"The second, if there is one", "", use(""), std::ranges::count(monitors, state.settings.monitor) == 0});
  for (const std::string& name : monitors)
    menu.items.push_back({literal(name), "", use(name), name == state.settings.monitor});
}

}  // namespace

Menu file_menu(const AppState& state, const Abilities& host) {
  Menu menu{{item_for(CommandId::open), item_for(CommandId::save_scene)}};
  if (state.deck.current) {
    for (const CommandId id :
         {CommandId::save, CommandId::save_deck_as, CommandId::save_for_students, CommandId::close_deck})
      menu.items.push_back(item_for(id));
  } else {
    menu.items.back().detail = item_for(CommandId::save).detail;  // its key then saves the scene
  }
  menu.items.push_back(item_for(CommandId::new_deck));
  menu.items.push_back(item_for(CommandId::export_file));
  if (!host.writes_pdf_and_films) menu.items.back().label = "Export a picture or numbers…";
  menu.items.push_back(item_for(CommandId::copy_link));
  if (host.links_elsewhere && !state.settings.site.empty())
    menu.items.push_back(
        {"Change the site that links lead to…", "", [](AppState& edited) { edited.window.files.shows_site = true; }});
  add_shipped_decks(menu);
  if (!state.window.files.recent.empty()) menu.items.push_back({"Recent"});
  for (const fs::path path : state.window.files.recent) {
    menu.items.push_back({literal(excerpt(path.filename().string(), 60)),
                          literal(excerpt(path.parent_path().filename().string(), 24)),
                          send({FileRequest::Kind::open, path.string()})});
  }
  if (!state.window.files.drafts.empty()) menu.items.push_back({"Drafts"});
  for (const ListedDraft& draft : state.window.files.drafts) menu.items.push_back(draft_item(draft));
  if (!state.window.files.drafts.empty()) menu.items.push_back(item_for(CommandId::delete_drafts));
  return menu;
}

Menu view_menu(const Settings& settings, const Abilities& host) {
  Menu menu{{{"Theme"}}};
  for (const auto& [name, palette] :
       {std::pair{"Light", Palette::light}, {"Dark", Palette::dark}, {"High contrast", Palette::contrast}}) {
    menu.items.push_back(
        {name, "", [palette](AppState& state) { state.settings.palette = palette; }, palette == settings.palette});
  }
  menu.items.push_back({"Text size"});
  for (const float size : kTextSizes) {
    menu.items.push_back({percent(size), "", [size](AppState& state) { state.settings.text_size = size; },
                          size == settings.text_size, true});
  }
  if (!host.has_two_file_dialogs) return menu;
  menu.items.push_back({"Files"});
  const auto flip = [](AppState& state) { state.settings.own_file_dialog = !state.settings.own_file_dialog; };
  menu.items.push_back({"Always use the built-in dialog", "", flip, settings.own_file_dialog});
  return menu;
}

Menu present_menu(const AppState& state, const Abilities& host) {
  Menu menu{{item_for(CommandId::present)}};
  if (presenting::current_slide(state) != nullptr) {
    for (const CommandId id : {CommandId::present_from_start, CommandId::check_deck})
      menu.items.push_back(item_for(id));
  }
  menu.items.push_back(item_for(CommandId::show_deck));
  menu.items.back().checked = state.deck.shows_panel;
  if (!host.chooses_monitor) {
    menu.items.push_back({"It fills the screen that this window is on"});
  } else {
    add_monitors(menu, state);
  }
  add_shipped_decks(menu);
  return menu;
}

}  // namespace llmx
