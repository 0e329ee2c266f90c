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

constexpr float kTabsHeight = 27;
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

bool shows_code_or_inspector(const Context& context) {
  const View& view = context.scene.view;
  return context.results.run && (view.code || (!view.inspected.empty() && !view.lesson_folded));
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
      const Model& model = *context.run().model;
      if (can_reply(context) && !model.sandbox && !model.worked && !model.config().has_encoder())
        draw_button(canvas, "reply/open", upper.take_bottom(26, 2), reply_button(context));
      draw_prediction_panel(canvas, context, upper);
      draw_model_panel(canvas, context, lower);
    }
  }
  draw_fold(canvas, context, "fold-results", context.say("window.prediction"), panel, &View::results_folded, false);
}

/// A deck's caption belongs to the picture that it was written for.
bool is_at_prepared_place(const AppState& state) {
  if (presenting::current_slide(state) == nullptr) return false;
  const Scene prepared = decks::prepared_state(state);
  return prepared.moment.beat == state.scene.moment.beat && prepared.screen.index() == state.scene.screen.index();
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
  draw_stage(canvas, is_at_prepared_place(context.state) ? with_deck_caption(context) : context,
             Rect::between(area.x + 12, area.y + 10, area.right() - 12, area.bottom() - 4));
}

void draw_dialogs(Canvas& canvas, const Context& context, const Rect& screen) {
  const FileUiState& files = context.state.window.files;
  if (files.shows_export) draw_export_dialog(canvas, context, screen);
  if (files.shows_drafts) draw_drafts_dialog(canvas, context, screen);
  if (files.dialog) draw_file_dialog(canvas, context, *files.dialog, screen);
  if (files.shows_site) draw_site_dialog(canvas, context, screen);
  if (files.encoding) draw_encoding_dialog(context, canvas, *files.encoding, screen);
  if (files.confirmation) draw_confirmation(context, canvas, *files.confirmation, screen);
}

}  // namespace

Scale screen_scale(const AppState& state, Vec2 pixels, float display_scale) {
  if (state.deck.is_published) return {presenter_scale({pixels.x, pixels.y * (1 - kReaderBarShare)})};
  if (state.presentation.is_on) return {presenter_scale(pixels)};
  // Learn reflows. What may open over it does not.
  const bool reflows =
      state.scene.stop() && !state.scene.view.help && !state.scene.view.typing && !state.window.files.has_dialog();
  const Vec2 smallest = reflows ? kSmallestPath : kSmallestLayout;
  const float largest = std::min(pixels.x / smallest.x, pixels.y / smallest.y);
  const float usual = std::min(largest, std::max(display_scale, std::min(pixels.x / 1600, pixels.y / 900)));
  const float wanted = usual * state.settings.text_size;
  return {std::min(wanted, largest), std::clamp(wanted / largest, 1.0F, 1.3F)};
}

Drawing draw_screen(Context context, const Theme& theme, TextMeasurer& measurer, Vec2 size, float prose_factor) {
  const View& view = context.scene.view;
  const auto arithmetic = context.results.run && !view.inspected.empty()
                              ? explain(context, context.results.run.value, view.inspected.back())
                              : std::nullopt;
  if (arithmetic) context.arithmetic = &*arithmetic;
  Canvas canvas(measurer, theme);
  canvas.reserve();
  const Rect screen{0, 0, size.x, size.y};
  Rect area = screen;
  if (context.state.presentation.is_on) {
    if (context.state.deck.is_published) draw_reader_bar(canvas, context, area.take_bottom(kReaderBarShare * screen.h));
    draw_presenter(canvas, context, area);
    draw_dialogs(canvas, context, screen);
    return std::move(canvas.drawing);
  }
  draw_top_bar(canvas, context, area.take_top(screen.w < kSmallestLayout.x ? kTouchSize : 38));
  if (const Page* stop = guide::current_stop(context.state)) {
    if (view.typing) draw_input_bar(canvas, context, area.take_top(74).inset(kGap));
    draw_guide(canvas, context, *stop, area);
  } else {
    // The tabs stand on the gutter above the panels.
    const Rect tabs = Rect(area).take_top(context.scene.shows_lab() ? kGap : kTabsHeight);
    area = Rect::between(kGap, tabs.bottom(), area.right() - kGap, area.bottom() - kGap);
    canvas.box("views", tabs, {theme.backdrop});
    if (context.scene.shows_slide()) {
      draw_plain_slide_view(canvas, context, area);
    } else {
      draw_input_bar(canvas, context, area.take_top(60, kGap));
      context.scene.shows_lab() ? draw_lab(canvas, context, area)
                                : draw_lesson_view(canvas, context, area, prose_factor);
    }
    if (!context.scene.shows_lab()) draw_view_tabs(canvas, context, tabs);
  }
  if (view.help) draw_help(canvas, context, screen);
  draw_dialogs(canvas, context, screen);
  return std::move(canvas.drawing);
}

Drawing draw_tooltip(const std::string& markup, const Theme& theme, TextMeasurer& measurer, Vec2 pointer, Vec2 size) {
  constexpr Vec2 kTooltipPadding{9, 5};
  const TextStyle style{kNoteText, theme.panel};
  Canvas canvas(measurer, theme);
  canvas.box("tooltip", {}, {theme.ink.faded(0.96F), {}, kCorner});
  const float height = canvas.paragraph("tooltip/text", {kTooltipPadding.x, kTooltipPadding.y, 340, 0}, markup, style) +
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
