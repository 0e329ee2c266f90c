// The task on which one head loses: where are the largest and the smallest of six numbers?
#include "app/state/guide.hpp"
#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/board.hpp"
#include "app/views/parts/size_slider.hpp"

namespace llmx::side_beats {
namespace {

namespace extremes = sandbox::extremes;

/// A list, where each head looked in it, and what the model answered. The looks come down from the "?".
void draw_attempt(Stage& stage, const extremes::Attempt& attempt, Rect area, float t) {
  constexpr int kColumns = extremes::kItems + 1;
  Canvas& canvas = stage.canvas;
  const extremes::List list = extremes::example_lists().front();
  const extremes::Answer right = extremes::Answer::of(list);
  const float line_height = is_slim(stage) ? 17 : 24;
  Rect verdict = area.take_bottom(2 * line_height, 2);
  const float left =
      area.take_left(std::max(50.0F, canvas.width(stage.say("labels.head_named", {{"name", 0}}), bold(kNoteText)) + 6))
          .x;
  const Rect numbers = area.take_top(is_slim(stage) ? 26 : 36, 4);
  for (int at = 0; at < kColumns; ++at) {
    draw_word(stage, fmt::format("task/item{}", at), numbers.column(at, kColumns, 3),
              at < extremes::kItems ? std::to_string(list.at(at)) : "?", kLargeText,
              at == right.largest || at == right.smallest ? stage.theme.ink : Color());
  }
  const auto heads = static_cast<int>(attempt.attention.rows());
  const float pitch = std::min(30.0F, area.h / heads);
  for (int head = 0; head < heads; ++head) {
    const Rect row = area.take_top(pitch - 1, 1);
    const float looked = in_turn(ramp(t, 0, 0.8F), head, heads, 0.5F);
    if (pitch >= 14)
      canvas.text(fmt::format("task/head{}", head), {left, row.mid_y()},
                  stage.say("labels.head_named", {{"name", head}}), bold(kNoteText, stage.theme.head_ink(head)));
    for (int at = 0; at < kColumns && looked > 0; ++at) {
      const std::string cell = fmt::format("task/look{}.{}", head, at);
      const float share = attempt.attention(head, at);
      const Color fill = attention_scale(stage.theme, head)(share);
      const Rect place =
          mix(numbers.column(kColumns - 1, kColumns, 3), row.column(at, kColumns, 3), share >= 0.05F ? looked : 1);
      const Canvas::Scope underway(canvas, ramp(looked, 0, 0.2F), kEverywhere, looked < 1 ? 1 : 0);
      canvas.box(cell + "/fill", place, {fill, stage.theme.border, 3});
      if (share >= 0.05F && pitch >= 14)
        canvas.label(cell, place, fmt::format("{:.0f}%", 100 * share),
                     {kNoteText, stage.theme.text_on(fill), Align::centre});
    }
  }
  const auto once_there = canvas.faded(ease(t, 0.8F, 1));
  for (const auto& [name, given, wanted] : {std::tuple{"largest", attempt.answer.largest, right.largest},
                                            {"smallest", attempt.answer.smallest, right.smallest}}) {
    Rect line = verdict.take_top(line_height);
    canvas.take_label(fmt::format("task/{}", name), line, 6,
                      stage.say(fmt::format("step5.why-heads.{}", name), {{"number", list.at(given)}}), {kBodyText});
    canvas.label(fmt::format("task/{}/mark", name), line,
                 stage.say(given == wanted ? "step5.why-heads.right" : "step5.why-heads.wrong"),
                 bold(kBodyText, given == wanted ? stage.theme.good : stage.theme.error));
  }
}

/// A point for every model that has been trained: a group for each h, and in it a lane for each d_model.
void draw_landscape(Stage& stage, const extremes::Landscape& landscape, Rect area, float risen) {
  Canvas& canvas = stage.canvas;
  canvas.label("landscape/title", area.take_top(20, 11), stage.say("step5.why-heads.plot"), bold(kNoteText));
  const Rect widths = area.take_bottom(16);
  const Rect names = area.take_bottom(18, 6);
  const float left = area.take_left(36).x;
  canvas.label("landscape/widths", widths, stage.say("step5.why-heads.lanes"), picture_note(stage, Align::right));
  for (const float share : {0.0F, 0.5F, 1.0F}) {
    const float y = mix(area.bottom(), area.y, share);
    canvas.box(fmt::format("landscape/line{}", share), {area.x, y, area.w, 1}, {stage.theme.border});
    canvas.text(fmt::format("landscape/tick{}", share), {left + 32, y}, fmt::format("{:.0f}%", 100 * share),
                picture_note(stage, Align::right));
  }
  const auto group = [&](int heads) {
    return area.column(std::log2(static_cast<float>(heads)), kTaskHeads.size(), kGap);
  };
  for (const int heads : kTaskHeads) {
    canvas.box(fmt::format("landscape/group{}", heads), {group(heads).x, area.bottom() + 5, group(heads).w, 2},
               {stage.theme.frame});
    canvas.text(fmt::format("landscape/heads{}", heads), {group(heads).mid_x(), names.mid_y() + 2},
                fmt::format("~h~ = {}", heads), {kNoteText, {}, Align::centre, heads == stage.scene.view.task_heads});
  }
  Passage table{.role = Role::table,
                .id = "landscape",
                .text = stage.say("step5.why-heads.plot"),
                .rows = {{"~h~", "~d~_{model}", "%"}}};
  std::optional<Vec2> shown;
  for (const auto& [recipe, trial] : landscape.trials) {
    const float lane = std::log2(1.0F * recipe.d_model / kTaskWidths.front());
    const Vec2 at{group(recipe.heads).column(lane, kTaskWidths.size()).mid_x() + (recipe.seed % 3 - 1) * 2.0F,
                  mix(area.bottom(), area.y, risen * trial.accuracy)};
    const std::string id = "landscape/" + recipe.key();
    canvas.dot(id, at, 2 + 1.2F * lane, stage.theme.accent.faded(0.55F));
    add_click(canvas, id, Rect::around(at, 12, 12), Action(guide::try_sizes, recipe.heads, recipe.d_model, recipe.seed),
              stage.say("step5.why-heads.choose_seed"));
    table.rows.push_back({std::to_string(recipe.heads), std::to_string(recipe.d_model), percent(trial.accuracy)});
    if (recipe == stage.scene.view.task_recipe()) shown = at;
  }
  if (shown) canvas.dot("landscape/shown", *shown, 9, {}, stage.theme.ink, 2);
  canvas.describe(std::move(table));
}

void draw_task_controls(Stage& stage, const extremes::Landscape& landscape, Rect row) {
  const View& view = stage.scene.view;
  int fresh = view.seed + 1;
  while (landscape.find(extremes::recipe_for(view.task_heads, view.task_width, fresh)) != nullptr) ++fresh;
  if (!stage.is_lean())
    draw_button(stage.canvas, "task/afresh",
                row.take_right(is_slim(stage) ? 92 : 120, kGap).at_most(INFINITY, kTouchSize),
                button_for(stage, "step5.why-heads.afresh",
                           fresh <= kLastTaskSeed ? Action(guide::try_sizes, view.task_heads, view.task_width, fresh)
                                                  : Action()));
  draw_size_slider(stage.canvas, "task/heads", row.column(0, 2, kGap), stage.say("window.heads_h"),
                   {kTaskHeads.begin(), kTaskHeads.end()}, view.task_heads,
                   [width = view.task_width](int heads) { return Action(guide::try_sizes, heads, width, 0); });
  draw_size_slider(stage.canvas, "task/d_model", row.column(1, 2, kGap), "~d~_{model}",
                   {kTaskWidths.begin(), kTaskWidths.end()}, view.task_width,
                   [heads = view.task_heads](int width) { return Action(guide::try_sizes, heads, width, 0); });
}

}  // namespace

void why_heads(Stage& stage, float t) {
  const extremes::Landscape none;
  const extremes::Landscape& landscape = stage.results[kLandscape] ? *stage.results[kLandscape] : none;
  Rect area = stage.area;
  stage.canvas.figure({"extremes", stage.say("step5.largest_smallest"), area});
  draw_task_controls(stage, landscape, area.take_top(58, is_slim(stage) ? 0 : kMargin).at_most(560, INFINITY));
  draw_landscape(stage, landscape, is_slim(stage) ? area.take_bottom(172, 4) : area.take_right(0.48F * area.w, 28),
                 ease(t, 0, 0.8F));
  const extremes::Trial* trial = landscape.find(stage.scene.view.task_recipe());
  if (trial == nullptr) {
    stage.canvas.label("task/training", area, stage.say_waiting("step5.why-heads.waiting"),
                       {kBodyText, stage.theme.muted, Align::centre});
    return;
  }
  if (!is_slim(stage))
    stage.canvas.label("task/looks", area.take_top(20, kGap), stage.say("step5.why-heads.looking"), bold(kNoteText));
  draw_attempt(stage, trial->attempts.front(), area, t);
  stage.conclude(t, stage.say("step5.why-heads.score",
                              {{"share", percent(trial->accuracy)}, {"half", percent(extremes::kHalfRight)}}));
}

}  // namespace llmx::side_beats
