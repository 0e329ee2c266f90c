#include "app/views/shell/screen.hpp"

#include "app/drawing/transforms.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/map/map.hpp"
#include "app/views/parts/reply.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

constexpr float kTopBarHeight = 38, kTabsHeight = 27;
constexpr float kFoldedWidth = 26;
constexpr float kCodeWidth = 464;
constexpr float kReaderBarShare = 0.065F;  // of the height

/// The button that folds a side panel away, or all that is left of the panel.
void draw_fold(Canvas& canvas, const Context& context, const char* id, const std::string& name, const Rect& panel,
               bool View::* folded, bool on_left) {
  const bool is_folded = context.scene.view.*folded;
  const Action toggle = [folded](AppState& state) { state.scene.view.*folded = !(state.scene.view.*folded); };
  const Icon icon = is_folded == on_left ? Icon::right : Icon::left;
  if (!is_folded) {
    draw_button(canvas, id, {panel.right() - 30, panel.y + 9, 24, 24},
                button_for(context, "window.fold_away", toggle, icon).styled(Button::Look::plain));
    return;
  }
  draw_panel(canvas, id, panel);
  draw_icon(canvas, std::string(id) + "/icon", icon, {panel.mid_x(), panel.y + 21}, canvas.theme.muted);
  canvas.text(std::string(id) + "/name", {panel.mid_x(), panel.y + 40}, name,
              {.size = kNoteText, .color = canvas.theme.muted, .align = Align::right, .vertical = true});
  add_click(canvas, id, panel, toggle).highlight = kCardCorner;
}

/// What the window's scale cannot give of the text size goes to the prose alone, which scrolls.
void draw_prose(Canvas& canvas, const Context& context, const Rect& area, float factor) {
  Canvas small = canvas.blank_to_magnify(factor);
  draw_lesson_panel(small, context, {0, 0, area.w / factor, area.h / factor});
  canvas.append(magnified(std::move(small.drawing), factor, {area.x, area.y}));
}

void draw_lesson_side(Canvas& canvas, const Context& context, const Rect& panel, float prose_factor) {
  const View& view = context.scene.view;
  const auto card = [&] { return draw_panel(canvas, "lesson/card", panel); };
  if (shows_code_or_inspector(context)) return (view.code ? draw_code_panel : draw_inspector)(canvas, context, card());
  if (context.state.deck.shows_panel) return draw_deck_panel(canvas, context, card());
  if (!view.lesson_folded) {
    const Rect inside = card();
    if (context.results.run) draw_prose(canvas, context, inside, prose_factor);
  }
  draw_fold(canvas, context, "fold-lesson", context.say("window.lesson"), panel, &View::lesson_folded, true);
}

void draw_results_side(Canvas& canvas, const Context& context, const Rect& panel) {
  if (!context.scene.view.results_folded) {
    Rect lower = panel;
    Rect upper = draw_panel(canvas, "prediction/card", lower.take_top(std::round(panel.h * 0.43F), kGap), {14, 10});
    lower = draw_panel(canvas, "model/card", lower, {14, 10});
    if (context.results.run) {
      if (offers_reply(context)) draw_button(canvas, "reply/open", upper.take_bottom(26, 2), reply_button(context));
      draw_prediction_panel(canvas, context, upper);
      draw_model_panel(canvas, context, lower);
    }
  }
  draw_fold(canvas, context, "fold-results", context.say("window.prediction"), panel, &View::results_folded, false);
}

void draw_plain_slide_view(Canvas& canvas, const Context& context, Rect area) {
  if (context.state.deck.shows_panel)
    draw_deck_panel(canvas, context, draw_panel(canvas, "lesson/card", area.take_left(304, kGap)));
  area = draw_panel(canvas, "stage", area, {12, 10});
  draw_banner(canvas, context, area);
  const Rect advice = area.take_bottom(24, 6);
  const float factor = std::min(area.w / kPreviewSize.x, area.h / kPreviewSize.y);
  const Rect page = area.at_most(factor * kPreviewSize.x, factor * kPreviewSize.y);
  Canvas slide = canvas.blank_to_magnify(factor);
  draw_plain_slide(slide, *presenting::current_slide(context.state), {0, 0, kPreviewSize.x, kPreviewSize.y});
  canvas.append(magnified(std::move(slide.drawing), factor, {page.x, page.y}));
  canvas.box("slide/frame", page, {{}, canvas.theme.frame});
  const bool fits = fits_any_screen(canvas, *presenting::current_slide(context.state));
  if (const auto mistakes = formula_mistakes_on(*presenting::current_slide(context.state)); !mistakes.empty()) {
    canvas.paragraph("slide/advice", advice.moved(0, -4), literal(mistakes.front()),
                     as(Role::paragraph, {kSmallText, canvas.theme.warning, Align::centre}));
    return;
  }
  canvas.label("slide/advice", advice, context.say(fits ? "common.slide.advice" : "common.slide.too_long"),
               as(Role::paragraph, {kBodyText, fits ? canvas.theme.muted : canvas.theme.warning, Align::centre}));
}

void draw_lesson_view(Canvas& canvas, const Context& context, Rect area, float prose_factor) {
  const View& view = context.scene.view;
  const float width = area.w + 2 * kGap;
  const bool shows_map = context.scene.shows_map();
  (shows_map ? draw_map_bar : draw_transport)(canvas, context, area.take_bottom(shows_map ? 42 : 48, kGap));
  const float wide = ramp(width, 1280, 1600);
  const float lesson_width =
      view.lesson_folded && !context.state.deck.shows_panel ? kFoldedWidth : std::round(mix(262, 304, wide));
  // The map has no narration, but the panels that take its place open there too.
  if (!shows_map || context.state.deck.shows_panel || shows_code_or_inspector(context))
    draw_lesson_side(canvas, context, area.take_left(view.code ? kCodeWidth : lesson_width, kGap), prose_factor);
  // The comparison is about other models, and beside the code a narrow window has room only for the stage.
  const bool has_right_panel = !context.scene.compare() && (!view.code || width >= 1500);
  if (has_right_panel && has_reply_panel(context)) {
    draw_reply_panel(canvas, context,
                     draw_panel(canvas, "reply/card", area.take_right(kReplyPanelWidth, kGap), {14, 10}));
  } else if (has_right_panel) {
    draw_results_side(canvas, context,
                      area.take_right(view.results_folded ? kFoldedWidth : std::round(mix(228, 256, wide)), kGap));
  }
  draw_panel(canvas, "stage", area);
  draw_stage(canvas, with_prepared_caption(context),
             Rect::between(area.x + 12, area.y + 10, area.right() - 12, area.bottom() - 4));
}

void draw_desk(Canvas& canvas, const Context& context, Rect area, float prose_factor) {
  // The tabs stand on the gutter above the panels.
  const bool has_tabs = !context.scene.shows_lab() && !context.state.window.is_embedded;
  const Rect tabs = Rect(area).take_top(has_tabs ? kTabsHeight : kGap);
  area = Rect::between(area.x + kGap, tabs.bottom(), area.right() - kGap, area.bottom() - kGap);
  canvas.box("views", tabs, {canvas.theme.backdrop});
  if (context.scene.shows_slide()) {
    draw_plain_slide_view(canvas, context, area);
  } else {
    draw_input_bar(canvas, context, area.take_top(60, kGap));
    context.scene.shows_lab() ? draw_lab(canvas, context, area) : draw_lesson_view(canvas, context, area, prose_factor);
  }
  if (has_tabs) draw_view_tabs(canvas, context, tabs);
}

/// The Lab and the deck's editor do not reflow.
bool needs_desk(const AppState& state) {
  return !state.scene.stop() && (state.scene.shows_lab() || state.scene.shows_slide() || state.deck.shows_panel);
}

/// What `draw` lays out in at least the `least` size, seen through `area`.
void draw_behind(Canvas& canvas, const Context& context, const char* id, const Rect& area, Vec2 least,
                 Vec2 WindowState::* pan, const std::function<void(Canvas&, const Rect&)>& draw) {
  const Vec2 size{std::max(area.w, least.x), std::max(area.h - kPanBarRoom, least.y)};
  Canvas wide = canvas.blank();
  wide.is_narrow = false;
  wide.drawing.figures = std::exchange(canvas.drawing.figures, {});  // which the export's dialog lists
  draw(wide, {area.x, area.y, size.x, size.y});
  draw_panned(canvas, id, area, {context.state.window.*pan, [pan](Vec2 to) { return assign(pan, to); }},
              std::move(wide.drawing), size);
}

void draw_dialogs(Canvas& canvas, const Context& context, const Rect& screen) {
  constexpr Vec2 kLargestDialog{660, 480};
  const FileUiState& files = context.state.window.files;
  const auto draw_forms = [&](Canvas& page, const Rect& room) {
    if (files.shows_export) draw_export_dialog(page, context, room);
    if (files.shows_drafts) draw_drafts_dialog(page, context, room);
    if (files.dialog) draw_file_dialog(page, context, *files.dialog, room);
    if (files.shows_site) draw_site_dialog(page, context, room);
    if (files.encoding) draw_encoding_dialog(context, page, *files.encoding, room);
  };
  if (canvas.is_narrow && files.has_dialog() && !files.confirmation) {
    const auto on_top = canvas.modal();
    canvas.box("dialog/paper", screen, {canvas.theme.panel});
    return draw_behind(canvas, context, "dialog", screen, kLargestDialog, &WindowState::dialog_pan, draw_forms);
  }
  if (!canvas.is_narrow) draw_forms(canvas, screen);
  if (files.confirmation) draw_confirmation(context, canvas, *files.confirmation, screen);
}

void draw_narrow(Canvas& canvas, const Context& context, Rect area) {
  if (!needs_desk(context.state)) return draw_explore_column(canvas, context, area);
  const Rect note = area.inset(kGap);
  area.take_top(canvas.paragraph("desk/note", note, context.say("window.needs_wider_screen"),
                                 as(Role::paragraph, {kLargeText, canvas.theme.warning})),
                2 * kGap);
  draw_behind(canvas, context, "desk", area, {kSmallestLayout.x, kSmallestLayout.y - kTopBarHeight},
              &WindowState::desk_pan, [&](Canvas& page, const Rect& room) { draw_desk(page, context, room, 1); });
}

}  // namespace

bool shows_code_or_inspector(const Context& context) {
  const View& view = context.scene.view;
  return context.results.run && (view.code || (!view.inspected.empty() && !view.lesson_folded));
}

Context with_prepared_caption(const Context& context) {
  const AppState& state = context.state;
  if (presenting::current_slide(state) == nullptr) return context;
  const Scene prepared = decks::prepared_state(state);
  const bool is_there =
      prepared.moment.beat == state.scene.moment.beat && prepared.screen.index() == state.scene.screen.index();
  return is_there ? with_deck_caption(context) : context;
}

Scale screen_scale(const AppState& state, Vec2 pixels, float display_scale) {
  // A layout shrinks by this much at most, and then reflows. A laptop's browser leaves a wide but low window.
  constexpr Vec2 kMostShrinking{0.82F, 0.72F};
  const auto fit = [&](Vec2 layout) { return std::min(pixels.x / layout.x, pixels.y / layout.y); };
  if (state.presentation.is_on) {
    const float whole = presenter_scale({pixels.x, pixels.y * (state.deck.is_published ? 1 - kReaderBarShare : 1)});
    return {whole >= kMostShrinking.x * display_scale ? whole : std::min(display_scale, fit(kSmallestColumn))};
  }
  const float least_width = (needs_desk(state) ? kMostShrinking.y : kMostShrinking.x) * kSmallestLayout.x;
  const bool is_small = fit({least_width, kMostShrinking.y * kSmallestLayout.y}) < display_scale;
  const float largest = fit(is_small || state.scene.stop() ? kSmallestColumn : kSmallestLayout);
  const float usual = std::min(largest, std::max(display_scale, fit({1600, 900})));
  const float wanted = usual * state.settings.text_size;
  return {std::min(wanted, largest), std::clamp(wanted / largest, 1.0F, 1.3F)};
}

Drawing draw_screen(Context context, const Theme& theme, TextMeasurer& measurer, Vec2 size, float prose_factor) {
  const AppState& state = context.state;
  const View& view = context.scene.view;
  const auto arithmetic = context.results.run && !view.inspected.empty()
                              ? explain(context, context.results.run.value, view.inspected.back())
                              : std::nullopt;
  if (arithmetic) context.arithmetic = &*arithmetic;
  Canvas canvas(measurer, theme);
  canvas.reserve();
  const Rect screen{0, 0, size.x, size.y};
  const Page* stop = guide::current_stop(state);
  const Vec2 least =
      state.presentation.is_on ? kSmallestRoom : (stop != nullptr ? kSmallestTwoColumns : kSmallestLayout);
  canvas.is_narrow = size.x < least.x - 1 || size.y < least.y - 1;
  Rect area = screen;
  if (state.presentation.is_on) {
    const bool has_bar = state.deck.is_published || canvas.is_narrow;
    const Rect bar =
        has_bar ? area.take_bottom(canvas.is_narrow ? kTouchSize + 12 : kReaderBarShare * screen.h) : Rect();
    draw_presenter(canvas, context, area);
    if (has_bar && !view.help) draw_reader_bar(canvas, context, bar);
    draw_dialogs(canvas, context, screen);
    return std::move(canvas.drawing);
  }
  if (!state.window.is_embedded) draw_top_bar(canvas, context, area.take_top(canvas.button_height(kTopBarHeight)));
  if (stop != nullptr || (canvas.is_narrow && !needs_desk(state))) take_typing_bar(canvas, context, area);
  if (stop != nullptr) {
    draw_guide(canvas, context, *stop, area);
  } else if (canvas.is_narrow) {
    draw_narrow(canvas, context, area);
  } else {
    draw_desk(canvas, context, area, prose_factor);
  }
  if (view.help) draw_help(canvas, context, screen);
  draw_dialogs(canvas, context, screen);
  return std::move(canvas.drawing);
}

Drawing draw_tooltip(const std::string& markup, const Theme& theme, TextMeasurer& measurer, Vec2 pointer, Vec2 size) {
  constexpr Vec2 kTooltipPadding{9, 5};
  const TextStyle style = as(Role::paragraph, {kNoteText, theme.panel});
  Canvas canvas(measurer, theme);
  canvas.box("tooltip", {}, {theme.ink.faded(0.96F), {}, kCorner});
  const float height =
      canvas.paragraph("tooltip/text", {kTooltipPadding.x, kTooltipPadding.y, std::min(340.0F, size.x - 28), 0}, markup,
                       style) +
      2 * kTooltipPadding.y;
  float width = 0;
  for (const Element& element : canvas.drawing.elements)
    width = std::max(width, element.rect.right() + kTooltipPadding.x);
  canvas.drawing.elements.front().rect = {0, 0, width, height};

  const float x = std::min(pointer.x + 14, size.x - width - 4);
  const float y = pointer.y + 22 + height < size.y ? pointer.y + 22 : pointer.y - height - 12;
  for (Element& element : canvas.drawing.elements) element.rect = element.rect.moved(std::round(x), std::round(y));
  return std::move(canvas.drawing);
}

}  // namespace llmx
