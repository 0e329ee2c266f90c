#include <fmt/format.h>
#include "app/state/chat.hpp"
#include "app/views/lab/cell_map.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/reply.hpp"

namespace llmx {
namespace {

/// Every prompt if they fit, and otherwise evenly spaced ranks from the lowest effect to the highest. Evenly spaced
/// rows would mislead, since sets often cycle through their kinds of prompt.
std::vector<std::size_t> prompts_to_show(const std::vector<float>& effects, std::size_t room) {
  std::vector<std::size_t> prompts = numbers_from<std::size_t>(0, effects.size());
  if (prompts.size() <= room) return prompts;
  std::erase_if(prompts, [&](std::size_t prompt) { return std::isnan(effects[prompt]); });
  std::ranges::stable_sort(prompts, {}, [&](std::size_t prompt) { return effects[prompt]; });
  if (prompts.size() <= room) return prompts;
  std::vector<std::size_t> spaced(room);
  for (std::size_t bar = 0; bar < room; ++bar) spaced[bar] = prompts[bar * (prompts.size() - 1) / (room - 1)];
  return spaced;
}

void draw_per_prompt(Stage& stage, Rect area, const lab::ResultPtr& kept, const lab::ResultRow& row) {
  Canvas& canvas = stage.canvas;
  const lab::ExperimentResult& result = *kept;
  const std::vector<float> effects = result.effects(row);
  const auto prompts = prompts_to_show(effects, static_cast<std::size_t>(std::max(2.0F, area.w / 4)));
  if (prompts.empty()) return;
  const std::size_t count = prompts.size();
  float low = 0;
  float high = 1e-6F;
  for (const std::size_t prompt : prompts) {
    low = std::fmin(low, effects[prompt]);
    high = std::fmax(high, effects[prompt]);
  }
  canvas.figure({"per-prompt", stage.say("experiments.chosen_site_effect"), area});
  const Rect heading = area.take_top(20, 3);
  canvas.label("detail/prompts", heading,
               stage.say(count < row.values.size() ? "experiments.prompts_sorted" : "experiments.on_each_prompt"),
               bold(kNoteText));
  canvas.label("detail/range", heading,
               stage.say("experiments.range",
                         {{"low", Markup(short_number(low))}, {"high", Markup(short_number(high > 1e-6F ? high : 0))}}),
               stage.note(Align::right));
  const auto y_of = [&](float value) { return mix(area.bottom(), area.y, ramp(value, low, high)); };
  for (std::size_t bar = 0; bar < count; ++bar) {
    const float effect = effects[prompts[bar]];
    const std::string id = fmt::format("detail/prompt{}", bar);
    const std::string prompt = result.spec.prompts->text_of(prompts[bar]);
    const Rect slot = area.column(bar, count);
    if (stage.marks_choice && prompt == stage.scene.inputs.input.text)
      canvas.box(id + "/shown", slot, {stage.theme.accent_wash});
    if (std::isnan(effect)) continue;
    canvas.box(
        id,
        Rect::between(slot.x + 0.5F, y_of(std::max(0.0F, effect)), slot.right() - 0.5F, y_of(std::min(0.0F, effect))),
        {effect < 0 ? stage.theme.negative : stage.theme.positive});
  }
  canvas.box("detail/zero", {area.x, y_of(0) - 0.5F, area.w, 1}, {stage.theme.frame});

  const auto prompt_at = [=](Vec2 point) { return prompts[area.column_at(point, count)]; };
  Control& control = canvas.control("detail/prompts", area);
  control.cells = {static_cast<float>(count), 1};
  control.tooltip = [kept, &row, effects, prompt_at, &say = stage.words()](Vec2 point) {
    const float effect = effects[prompt_at(point)];
    const std::string tokens = trimmed(kept->tokens_changed_by(row, prompt_at(point)));
    return say("experiments.click_read_prompt",
               {{"text", excerpt(kept->spec.prompts->text_of(prompt_at(point)), 300) +
                             (tokens.empty() ? "" : " [" + excerpt(tokens, 60) + "]")},
                {"effect", Markup(std::isnan(effect) ? say("experiments.not_measured") : number(effect, 3))}});
  };
  control.on_click = [kept, prompt_at](const Pointer& pointer) {
    return Action(chat::read_prompt, kept->spec.prompts->text_of(prompt_at(pointer.at)));
  };
}

/// The pattern is that of the text on screen, which need not be one of the prompts that the effect was measured on.
void draw_text_source(Stage& stage, Rect strip, const lab::PromptsPtr& prompts) {
  if (const auto own = lab_actions::row_on_screen(stage.state, *prompts)) {
    stage.canvas.label("detail/source", strip, stage.say("experiments.prompt_set", {{"number", *own + 1}}),
                       stage.note());
    return;
  }
  take_button(stage.canvas, "detail/read-prompt", strip, Align::right,
              button_for(stage, "experiments.read_one", [prompts](AppState& state) {
                lab_actions::read_a_prompt(state, *prompts);
              }).styled(Button::Look::outlined, kSmallText));
  stage.canvas.label("detail/source", strip, stage.say("experiments.not_prompt_set"),
                     {kSmallText, stage.theme.warning});
}

std::string describe_promoted(const Stage& stage) {
  if (!stage.config().predicts()) return "";
  if (stage.head().stack == Stack::encoder) return stage.say("experiments.reaches_output_only");
  if (!stage.results[kPromoted]) return stage.say("common.measuring");
  std::string words;
  for (const auto& [token, logit] : *stage.results[kPromoted])
    words += fmt::format("{}*{}*\u00A0+{}", words.empty() ? "" : ", ", literal(excerpt(stage.word(token), 16)),
                         number(logit, 1));
  return words.empty() ? stage.say("experiments.here_promotes_nothing")
                       : stage.say("experiments.here_it_promotes", {{"words", Markup(words)}});
}

void draw_effect(Stage& stage, const Rect& strip, const lab::ResultPtr& result, const lab::ResultRow* row) {
  std::string text = stage.say("experiments.not_measured_yet");
  if (row != nullptr) {
    std::string what = stage.say(!row->is_estimated ? "experiments.effect" : "experiments.estimate");
    if (!result->spec.kind().info().measures_metric) what = stage.say("experiments.push");
    if (row->position) what += ", " + literal(column_title(stage, *result, *row->position));
    if (row->site().hook == Hook::direction) what = fmt::format("d{}: {}", row->site().direction, what);
    text = what + " " + interval_text(stage, row->effect);
  }
  stage.canvas.label("detail/effect", strip, text,
                     within(strip.w, {kNoteText, row != nullptr ? Color() : stage.theme.muted}));
}

/// For a layer, the stream or a neuron.
void draw_site_detail(Stage& stage, const lab::ResultPtr& result, const lab::ResultRow& row) {
  Rect area = stage.area;
  stage.canvas.label("detail/title", area.take_top(24), row_title(stage, *result, row),
                     within(area.w, bold(kLargeText)));
  draw_effect(stage, area.take_top(20, 8), result, &row);
  const std::string about =
      stage.say(fmt::format("lab.site.{}", name_of(result->spec.as<lab::Sweep>()->site, lab::kSiteKindNames)));
  stage.canvas.take_paragraph("detail/about", area, 12, about, {kNoteText, stage.theme.muted});
  take_questions(stage, area, row.site(), result, &row);
  draw_per_prompt(stage, area.take_top(std::min(area.h, 200.0F)), result, row);
}

}  // namespace

void draw_head_detail(Canvas& canvas, const Context& context, const lab::ResultPtr& result, Rect area) {
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  const Run& run = context.run();
  const HeadId head = context.head();
  const lab::ResultRow* row =
      result && lab_actions::is_about(*result, *run.model) ? chosen_row(context, *result) : nullptr;
  if (row != nullptr && !row->site().head()) return draw_site_detail(stage, result, *row);

  Rect title = area.take_top(24);
  canvas.take_label("detail/title", title, 8, context.say("labels.head_named", {{"name", head.name()}}),
                    bold(kLargeText, canvas.theme.head_ink(head.index)));
  take_button(canvas, "detail/page", title, Align::right,
              button_for(context, "lab.head.open", Action(lab_actions::open_page, "head"), Icon::right)
                  .styled(Button::Look::plain, kSmallText));
  const RoleText role = describe_role(context, head.index);
  canvas.best_fit("detail/role", title.right_middle(), {role.full, role.brief, ""},
                  within(title.w, {kNoteText, canvas.theme.muted, Align::right}));
  set_tooltip(canvas.control("detail/role", title), role.explanation);
  if (result) draw_effect(stage, area.take_top(20, 4), result, row);
  take_questions(stage, area, row != nullptr ? row->site() : Site::of(head), result, row);

  Rect gain = area.take_bottom(24, 4);
  canvas.label("detail/gain", gain.take_left(66),
               context.say("labels.gain", {{"gain", number(context.scene.inputs.interventions.gain(head))}}),
               {kNoteText});
  draw_gain_slider(canvas, fmt::format("gain{}", head.index), gain, {head}, context.state);
  const Rect promoted = area.take_bottom(54, 6);
  {
    const auto inside = canvas.clipped(promoted);
    canvas.paragraph("detail/promotes", promoted, describe_promoted(stage), {kNoteText});
  }
  if (row != nullptr) draw_per_prompt(stage, area.take_bottom(std::max(78.0F, area.h * 0.22F), 8), result, *row);

  if (area.h > 300) {  // the pattern tells more
    TensorView band = stage.view(Tensor::w_o, head.index);
    band.title = context.say("experiments.its_band");
    Rect band_area = area.take_bottom(52, 8);
    draw_heading(stage, band.id, band, band_area.take_top(20, 2), band.shape(), false);
    draw_cells(stage, band, band_area);
  }

  draw_head_pattern(canvas, context, row != nullptr ? result->spec.prompts : nullptr, area);
}

void draw_head_pattern(Canvas& canvas, const Context& context, const lab::PromptsPtr& prompts, Rect area) {
  Stage stage{context, canvas, canvas.theme, area, context.scene.moment};
  const Run& run = context.run();
  const HeadId head = context.head();
  TensorView pattern = stage.view(Tensor::pattern, head.index);
  if (has_reply_panel(context)) pattern.title = figure_of(context, pattern, area).title;
  draw_heading(stage, pattern.id, pattern, area.take_top(20, 3), pattern.shape(), false);
  if (prompts) draw_text_source(stage, area.take_top(20, 3), prompts);
  const float room = token_label_room(stage, 56);
  const float side = std::min(area.w - room, area.h - room + 8);
  const Rect cells = pattern_place(run, {area.mid_x() + (room - side) / 2, area.y, side, side});
  draw_cells(stage, pattern, cells);
  draw_token_labels(stage, "detail/queries", cells, {false, room});
  draw_key_labels(stage, "detail/keys", cells, room - 8, head.index);
}

}  // namespace llmx
