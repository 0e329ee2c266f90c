// The menus of the top bar.
#include "app/commands/commands.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

MenuItem item_for(const Words& say, const std::string& name) {
  const Command command = command_named(name);
  return {.label = say("keys." + name + ".label"),
          .detail = command.keys.empty() ? "" : command.keys[0],
          .action = command.action};
}

void add_shipped_decks(const Words& say, Menu& menu) {
  menu.add({say("window.decks_start_from")});
  for (const char* deck : kShippedDecks)
    menu.add({say(std::string("deck.shipped.") + deck), "", Action(request_file, {FileRequest::Kind::open, deck})});
}

void add_monitors(Menu& menu, const AppState& state) {
  menu.add({state.words()("window.monitor")});
  const auto use = [](const std::string& name) { return assign(&Settings::monitor, name); };
  const std::vector<std::string>& monitors = state.window.monitors;
  menu.add({state.words()("window.second_if_there"), "", use(""), !contains(monitors, state.settings.monitor)});
  for (const std::string& name : monitors) menu.add({literal(name), "", use(name), name == state.settings.monitor});
}

Menu file_menu(const AppState& state, const Abilities& host) {
  const Words& say = state.words();
  Menu menu{{item_for(say, "open"), item_for(say, "save_scene")}};
  if (state.deck.current) {
    for (const char* id : {"save", "save_deck_as", "save_for_students", "close_deck"}) menu.add(item_for(say, id));
  } else {
    menu.items.back().detail = item_for(say, "save").detail;  // its key then saves the scene
  }
  menu.add(item_for(say, "new_deck"));
  menu.add(item_for(say, "export_file"));
  if (!host.writes_pdf_and_films) menu.items.back().label = say("window.export_picture_numbers");
  menu.add(item_for(say, "copy_link"));
  menu.add(item_for(say, "copy_frame"));
  if (host.links_elsewhere && !state.settings.site.empty())
    menu.add({say("window.change_site_links"), "", assign(&FileUiState::shows_site, true)});
  if (!state.window.files.recent.empty()) menu.add({say("window.recent")});
  for (const fs::path path : state.window.files.recent) {
    menu.add({literal(excerpt(path.filename().string(), 60)),
              literal(excerpt(path.parent_path().filename().string(), 24)),
              Action(request_file, {FileRequest::Kind::open, path.string()})});
  }
  if (!state.window.files.drafts.empty()) menu.add({say("window.drafts")});
  for (const ListedDraft& draft : state.window.files.drafts) menu.add(draft_item(draft));
  if (!state.window.files.drafts.empty()) menu.add(item_for(say, "delete_drafts"));
  return menu;
}

Menu view_menu(const Words& say, const Settings& settings, const Abilities& host) {
  Menu menu{{{say("window.language")}}};
  for (const std::string_view language : kLanguages) {
    menu.add({say(fmt::format("window.language.{}", language)), "", assign(&Settings::language, std::string(language)),
              language == say.language, true});
  }
  menu.add({say("window.theme")});
  for (const auto& [name, palette] : {std::pair{say("window.light"), Palette::light},
                                      {say("window.dark"), Palette::dark},
                                      {say("window.high_contrast"), Palette::contrast}}) {
    menu.add({name, "", assign(&Settings::palette, palette), palette == settings.palette, true});
  }
  menu.add({say("window.text_size")});
  for (const float size : kTextSizes) {
    menu.add({percent(size), "", assign(&Settings::text_size, size), size == settings.text_size, true});
  }
  menu.add({say("window.reduce_motion"), say("window.still_pictures_only"),
            assign(&Settings::reduced_motion, !settings.reduced_motion), settings.reduced_motion});
  if (!host.has_two_file_dialogs) return menu;
  menu.add({say("window.always_use_built"), "", assign(&Settings::own_file_dialog, !settings.own_file_dialog),
            settings.own_file_dialog});
  return menu;
}

}  // namespace

Menu main_menu(const AppState& state, const Results& results) {
  const Words& say = state.words();
  Menu menu;
  if (results.can_undo) menu.add({say("window.undo"), "Ctrl+Z", Action::History::undo});
  if (results.can_redo) menu.add({say("window.redo"), "Ctrl+Y", Action::History::redo});
  menu.add({say("window.help_and_keys"), "?", assign(&View::help, true)});
  append(menu.items, view_menu(say, state.settings, results.host).items);
  menu.add({say("window.file")});
  append(menu.items, file_menu(state, results.host).items);
  return menu;
}

Menu present_menu(const AppState& state, const Abilities& host) {
  const Words& say = state.words();
  Menu menu{{item_for(say, "present")}};
  if (presenting::current_slide(state) != nullptr) {
    for (const char* id : {"present_from_start", "check_deck"}) menu.add(item_for(say, id));
  }
  menu.add(item_for(say, "show_deck"));
  menu.items.back().checked = state.deck.shows_panel;
  if (!host.chooses_monitor) {
    menu.add({say("window.fills_screen_window")});
  } else {
    add_monitors(menu, state);
  }
  add_shipped_decks(say, menu);
  if (state.deck.current) return menu;
  menu.add({say("window.present_course")});
  for (const std::string_view course : first_few(kCourses, kCourses.size() - 1)) {
    menu.add({say(fmt::format("{}.name", course)), "", [course](AppState& edited) {
                guide::open(edited, edited.lesson->course(course).front().id);
                presenting::start(edited);
              }});
  }
  return menu;
}

}  // namespace llmx
