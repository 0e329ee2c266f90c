#include "app/views/parts/training.hpp"

#include "app/views/parts/bars.hpp"
#include "app/views/parts/plot.hpp"
#include "core/sandbox/curriculum.hpp"

namespace llmx {
namespace {

using sandbox::Snapshot;

void draw_losses(Stage& stage, const Rect& area, const sandbox::History& history, const Snapshot& now) {
  std::vector<float> losses = {0};
  for (const auto& each : history.snapshots) append(losses, {each->seen_loss, each->unseen_loss});
  const std::array colors = {stage.theme.muted, stage.theme.accent};
  PlotAxis axis = axis_over(stage.say("labels.loss"), losses);
  if (area.h < 140) axis.ticks = {};
  const Plot plot(stage, "training/plot", area, {stage.say("labels.step"), 0, static_cast<float>(history.recipe.steps)},
                  axis,
                  {{stage.say("training.seen", {{"loss", number(now.seen_loss)}}), colors[0]},
                   {stage.say("training.unseen", {{"loss", number(now.unseen_loss)}}), colors[1]}});
  for (std::size_t side = 0; side < 2; ++side) {
    std::vector<Vec2> points;
    for (const auto& each : history.snapshots) {
      if (each->step <= now.step)
        points.push_back({static_cast<float>(each->step), side == 0 ? each->seen_loss : each->unseen_loss});
    }
    stage.canvas.dot(fmt::format("training/now{}", side), plot.at(points.back().x, points.back().y), 4.5F,
                     colors.at(side));
    if (points.size() > 1) plot.line(std::to_string(side), points, colors.at(side), 2.5F);
  }
}

/// Each under its head's name and, where there is room, the token that the last one looks at most.
void draw_heatmaps(Stage& stage, const Rect& area, const sandbox::History& history, const Snapshot& now) {
  constexpr float kNameRoom = 18;
  const auto count = static_cast<int>(now.patterns.size());
  const auto side_for = [&](int columns) {
    return std::min(area.w / columns - 4, area.h / static_cast<float>(ceil_div(count, columns)) - kNameRoom - 2);
  };
  const int columns = std::ranges::max(numbers_from(1, count), {}, side_for);
  const int each = count / history.recipe.layers;
  for (int at = 0; at < count; ++at) {
    const std::string id = fmt::format("training/head{}", at);
    const HeadId head{at / each, at % each};
    const Matrix& pattern = now.patterns[at];
    Rect slot = area.column(at % columns, columns)
                    .row(std::div(at, columns).quot, ceil_div(count, columns))
                    .at_most(INFINITY, side_for(columns) + kNameRoom);
    Index key = 0;
    pattern.row(pattern.rows() - 1).maxCoeff(&key);
    const std::string name = stage.head_name(head);
    stage.canvas.best_fit(
        id + "/name", slot.take_top(kNameRoom).centre(),
        {stage.say("training.looks_at",
                   {{"name", name}, {"word", token_label(stage.run().model->vocabulary, history.example.ids[key])}}),
         name},
        within(slot.w - 2, {kNoteText, stage.theme.head_ink(head.index), Align::centre}));
    const Rect cells = slot.at_most(side_for(columns), side_for(columns));
    stage.canvas.add(
        id, cells,
        Heatmap{Grid(pattern), attention_scale(stage.theme, head.index), 1, Diagonals::causal(), stage.theme.masked});
    stage.canvas.box(id + "/frame", cells, {{}, stage.theme.border});
  }
}

void draw_sample(Stage& stage, Rect area, const sandbox::History& history, const Snapshot& now) {
  const auto on_one_line = [](std::string text) {
    std::ranges::replace_if(text, [](char each) { return static_cast<unsigned char>(each) < ' '; }, ' ');
    return text;
  };
  const std::string start = on_one_line(
      sandbox::text_of(stage.run().model->vocabulary, first_few(history.example.ids, history.example.start)));
  stage.canvas.box("training/sample/box", area, {stage.theme.backdrop, {}, kCorner});
  area = area.inset(kGap, 4);
  const TextStyle style{is_slim(stage) ? kNoteText : kLargeText};
  std::string markup;
  for (std::size_t most = 300;
       markup.empty() || (most > 10 && stage.canvas.paragraph_height(area.w, markup, style) > area.h);
       most = most * 9 / 10)
    markup = stage.say("training.sample",
                       {{"start", excerpt(start, most)}, {"written", excerpt(on_one_line(now.sample), most) + " "}});
  stage.canvas.paragraph("training/sample", area, markup, as(Role::paragraph, style));
}

}  // namespace

const sandbox::History* watched_training(const Stage& stage) {
  const std::optional<sandbox::History>& own = stage.run().model->sandbox;
  return own && !own->snapshots.empty() ? &*own : stage.results[kTrainingRecord].get();
}

std::size_t draw_training_slider(Stage& stage, const Rect& area, const sandbox::History& history, float t) {
  const auto count = static_cast<int>(history.snapshots.size());
  const int frame = frame_at(stage, history.trained() ? t : 1, count);
  const Snapshot& now = *history.snapshots[frame];
  draw_frame_slider(stage, area, stage.say("training.step"),
                    stage.say("training.step_of", {{"step", now.step}, {"steps", history.recipe.steps}}), frame, count);
  return frame;
}

void training_picture(Stage& stage, float t) {
  const sandbox::History* history = watched_training(stage);
  if (history == nullptr) return draw_waiting(stage, stage.area);
  Rect area = stage.area;
  const Snapshot& now = *history->snapshots[draw_training_slider(stage, area.take_top(kDialHeight), *history, t)];
  draw_sample(stage, area.take_bottom(is_slim(stage) ? 64 : 78, 6), *history, now);
  draw_losses(stage, is_slim(stage) ? area.take_top(116, 2) : area.take_left(0.42F * area.w, kMargin), *history, now);
  draw_heatmaps(stage, area, *history, now);
  stage.caption = stage.say(history->recipe.heads > Snapshot::kMostHeads ? "training.caption.some" : "training.caption",
                            {{"text", excerpt(sandbox::text_of(stage.run().model->vocabulary,
                                                               first_few(history->example.ids, Snapshot::kMostTokens)),
                                              70)},
                             {"shown", Snapshot::kMostHeads}});
}

}  // namespace llmx
