// The way from place to place, and from view to view.
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

struct Tab {
  std::string id, label;
  bool is_current;
  Action action;
};

void show_explore(AppState& state) {
  guide::leave(state);
  while (state.scene.shows_lab() || state.scene.shows_slide()) close_screen(state);
}

/// From a stop to the list of courses, from there to the first screen, and from anywhere else to where the learner was.
void show_learn(AppState& state) {
  if (!state.scene.stop()) return guide::resume(state);
  guide::open(state, state.scene.stop()->id == "courses" ? "start" : "courses");
}

void draw_places(Canvas& canvas, const Context& context, const Rect& area) {
  const Scene& scene = context.scene;
  const std::array<Tab, 3> places = {
      {{"tab-guide", context.say("path.tab"), scene.stop() != nullptr, show_learn},
       {"tab-explore", context.say("window.explore"), !scene.stop() && !scene.shows_lab(), show_explore},
       {"lab", context.say("window.lab"), scene.shows_lab(), [](AppState& state) {
          if (!state.scene.shows_lab()) lab_actions::toggle(state);
        }}}};
  for (std::size_t at = 0; at < places.size(); ++at) {
    const Tab& tab = places.at(at);
    const Rect slot = area.column(at, places.size());
    if (tab.is_current) canvas.box(tab.id, slot.at_most(INFINITY, 28), {canvas.theme.accent, {}, 14});
    canvas.label(
        tab.id + "/label", slot, tab.label,
        as(Role::button, {canvas.prose_size(kBodyText), tab.is_current ? canvas.theme.panel : canvas.theme.muted,
                          Align::centre, tab.is_current, slot.w - 4}));
    Control& control = add_click(canvas, tab.id, slot, tab.action);
    std::tie(control.highlight, control.is_chosen) = std::pair(kCardCorner, tab.is_current);
  }
}

std::vector<Tab> view_tabs(const Context& context) {
  const Scene& scene = context.scene;
  const auto show_map = [](AppState& state) {
    state.scene.shows_map() ? map_actions::fly_to(state, {}) : map_actions::toggle(state);
  };
  const auto compare = [](AppState& state) {
    state.scene.view.inspected.clear();
    navigate(state, state.scene.compare() ? screen_under(state) : Compare());
  };
  const auto tool = [&](const char* beat) {
    const Moment moment = context.lesson().end_of(beat);
    return Tab{fmt::format("tab-{}", beat), context.say(context.lesson().beat(moment).words + ".name"),
               scene.shows_beat(beat), Action(actions::open_beat, moment)};
  };
  const std::array<Tab, 5> tools = {tool("links"), tool("write"), tool("training"),
                                    Tab{"compare", context.say("window.compare"), scene.compare() != nullptr, compare},
                                    Tab{"code", context.say("window.code"), scene.view.code, actions::toggle_code}};
  std::vector<Tab> tabs = {{"tab-map", context.say("map.tab"), scene.shows_map(), show_map}};
  for (int step = kFirstStep; step <= kLastStep; ++step) {
    const bool is_current =
        step == scene.moment.step && scene.shows_lesson() && !contains(first_few(tools, 3), true, &Tab::is_current);
    tabs.push_back({fmt::format("tab{}", step), context.say(fmt::format("step{}.tab", step)), is_current,
                    Action(actions::open_step, step)});
  }
  append(tabs, tools);
  return tabs;
}

}  // namespace

void draw_top_bar(Canvas& canvas, const Context& context, Rect area) {
  const bool is_wide = area.w >= 700;
  canvas.box("top/rule", {area.x, area.bottom() - 1, area.w, 1}, {canvas.theme.border});
  area = area.inset(is_wide ? kMargin : kGap, 0);
  const Rect whole = area;
  const Button menu = button_for(context, "window.menu")
                          .opening([state = context.state, results = Results{.host = context.results.host,
                                                                             .can_undo = context.results.can_undo,
                                                                             .can_redo = context.results.can_redo}] {
                            return main_menu(state, results);
                          })
                          .styled(Button::Look::plain, canvas.prose_size(kBodyText));
  const Rect menu_place = area.take_right(button_width(canvas, menu), is_wide ? kMargin : 0);
  if (whole.w >= 440)
    canvas.take_label("brand", area, kGap, "LLM Explorer", as(Role::button, bold(is_wide ? kLeadText : kLargeText)));
  draw_places(canvas, context, (is_wide ? whole : area).at_most(288, INFINITY));
  if (is_wide) {
    const Button present =
        button_for(context, "window.present")
            .opening([state = context.state, host = context.results.host] { return present_menu(state, host); })
            .styled(Button::Look::plain, canvas.prose_size(kBodyText));
    draw_button(canvas, "present", area.take_right(button_width(canvas, present)), present);
  }
  draw_button(canvas, "menu", menu_place, menu);
}

Button view_button(const Context& context) {
  Menu menu;
  for (const Tab& tab : view_tabs(context)) menu.add({tab.label, "", tab.action, tab.is_current});
  const auto current = std::ranges::find(menu.items.rbegin(), menu.items.rend(), true, &MenuItem::checked);
  const std::string label = current != menu.items.rend() ? current->label : context.say("window.views");
  return dropdown(label, [menu] { return menu; }, kLargeText, context.say("window.views"));
}

void draw_view_tabs(Canvas& canvas, const Context& context, Rect area) {
  const std::vector<Tab> tabs = view_tabs(context);
  const TextStyle widest = bold(kNoteText, Align::centre);
  const auto count = static_cast<float>(tabs.size());
  float needed = 0;
  for (const Tab& tab : tabs) needed += canvas.width(tab.label, widest);
  const float padding = std::clamp((area.w - needed) / count, kGap, 32.0F);
  const float squeeze = std::min(1.0F, (area.w - count * padding) / needed);
  area = area.at_most(squeeze * needed + count * padding, INFINITY);
  for (const Tab& tab : tabs) {
    const Rect place = area.take_left(squeeze * canvas.width(tab.label, widest) + padding);
    if (tab.id == "tab0" || tab.id == "tab-links")
      canvas.box(tab.id + "/rule", Rect{place.x, place.y, 1, place.h}.inset(0, 6), {canvas.theme.frame});
    if (tab.is_current)
      canvas.box(tab.id, {place.x + kGap, place.bottom() - 3, place.w - 2 * kGap, 3}, {canvas.theme.accent, {}, 1.5F});
    canvas.label(tab.id + "/label", place, tab.label,
                 as(Role::button, {kNoteText, tab.is_current ? canvas.theme.accent : canvas.theme.muted, Align::centre,
                                   tab.is_current, place.w - 6}));
    add_click(canvas, tab.id, place, tab.action).is_chosen = tab.is_current;
  }
}

}  // namespace llmx
