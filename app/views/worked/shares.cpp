// Step 4, second half: scores become shares, and the values flow to the asking word.
#include "app/state/guide.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/worked/number_table.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::worked_pictures {
namespace {

constexpr float kLargestScore = 6;  // on a slider

Matrix shares_of(const Stage& stage, int head) { return stage.run().shown_layer().patterns[head].row(stage.token()); }

std::string power_text(double value) { return value < 1e4 ? number(value, 2) : fmt::format("{:.0e}", value); }

/// `entry` has the heading, and `entry`.how the line under it.
void draw_lane_heading(Stage& stage, const std::string& entry, const Rect& lane, const Values& values = {}) {
  const std::string how = stage.say(entry + ".how", values);
  const bool has_room = stage.canvas.width(how, {kNoteText}) <= lane.w;
  stage.canvas.text(entry + "/title", {lane.mid_x(), WordColumn::kTop - (has_room ? 32.0F : 11.0F)}, stage.say(entry),
                    {.size = kBodyText, .align = Align::centre, .bold = true, .travels = true});
  if (has_room)
    stage.canvas.text(entry + "/how", {lane.mid_x(), WordColumn::kTop - 11}, how, picture_note(stage, Align::centre));
}

/// A share as a tile that is as strong as it is large.
void draw_share(Stage& stage, int head, Index key, const Rect& place, const std::string& text) {
  const std::string id = fmt::format("share{}.{}", head, key);
  const Color fill = attention_scale(stage.theme, head)(shares_of(stage, head)(0, key));
  stage.canvas.box(id + "/fill", place.at_most(64, INFINITY).inset(1.5F), {fill, stage.theme.border, kCorner - 2});
  stage.canvas.label(id, place, text,
                     {.size = kBodyText, .color = stage.theme.text_on(fill), .align = Align::centre, .travels = true});
}

void draw_score(Stage& stage, Index key, Rect place, bool can_drag) {
  const Run& run = stage.run();
  const std::string id = fmt::format("score{}", key);
  const float score = run.scores(stage.token(), key);
  const bool is_masked = run.masks() && key > stage.token();
  stage.canvas.label(id + "/value", can_drag ? place.take_left(36, 2) : place,
                     is_masked ? stage.say("worked.masked") : brief_number(score, 1),
                     {kLargeText, {}, can_drag ? Align::right : Align::centre});
  if (!can_drag || is_masked) return;
  const auto set = [head = run.head_id(run.head), token = stage.token(), key](float to) {
    Matrix value(1, 1);
    value << std::clamp(std::round(2 * to) / 2, -kLargestScore, kLargestScore);
    return Action(guide::replace_activation, {.site = Site::of(head, Hook::scores),
                                              .values = share(std::move(value)),
                                              .first = token,
                                              .count = 1,
                                              .first_key = key,
                                              .key_count = 1});
  };
  draw_slider(stage.canvas, id, place,
              {.name = stage.say("worked.softmax.score_of", {{"key", run.keys[key].label}}),
               .value = brief_number(score, 1),
               .position = ramp(score, -kLargestScore, kLargestScore),
               .on_move = [=](float at) { return set(mix(-kLargestScore, kLargestScore, at)); },
               .on_nudge = [=](int direction) { return set(score + 0.5F * direction); },
               .color = stage.theme.head(run.head),
               .knob = 8,
               .ticks = {0.5F}});
}

/// Each power flies into one bar, which is all of the attention.
void draw_share_bar(Stage& stage, const WordColumn& words, const Rect& lane, Rect bar, bool shows_shares, float t) {
  const Run& run = stage.run();
  const Matrix shares = shares_of(stage, run.head);
  stage.canvas.box("shares/whole", bar, {{}, stage.theme.frame, 2});
  const float width = bar.w;
  for (Index key = 0; key < run.length(); ++key) {
    const std::string id = fmt::format("shares/part{}", key);
    const Rect part = bar.take_left(width * shares(0, key));
    const float flown = in_turn(t, key, run.length(), 0.45F);
    if (flown <= 0) continue;
    const Rect rect =
        mix(Rect::around({lane.mid_x(), words.middle(key)}, std::min(part.w, lane.w), part.h), part, flown);
    const Color fill = key == strongest_key(run, run.head, stage.token())
                           ? stage.theme.head_ink(run.head)
                           : stage.theme.wash(stage.theme.head(run.head), key % 2 == 0 ? 0.35F : 0.55F);
    const auto on_top = stage.canvas.overlay();
    stage.canvas.box(id + "/fill", {rect.x, rect.y, std::max(1.0F, rect.w - 1), rect.h}, {fill, {}, 2});
    const std::string text = stage.token_text(key) + (shows_shares ? " " + percent(shares(0, key)) : "");
    stage.canvas.best_fit(id, rect.centre(), {text, stage.token_text(key), ""},
                          {kBodyText, stage.theme.text_on(fill), Align::centre, false, std::max(0.0F, rect.w - 2)});
  }
}

void draw_softmax_sheet(Stage& stage, float t, bool shows_shares, bool can_drag) {
  const Run& run = stage.run();
  const WordColumn words(stage);
  const Eigen::ArrayXd powers = run.scores.row(stage.token()).cast<double>().array().exp();
  Rect lanes = Rect::between(words.right(), 0, stage.area.w, 0);
  const Rect share_lane = lanes.take_right(is_slim(stage) ? 64 : 110);
  const Rect power_lane = lanes.take_right(is_slim(stage) ? 56 : 110);
  const Rect dot_lane = lanes.take_left(is_slim(stage) ? 0 : 100);
  if (!is_slim(stage)) draw_lane_heading(stage, "worked.softmax.dot", dot_lane);
  draw_lane_heading(stage, "worked.softmax.score", lanes,
                    {{"divisor", brief_number(1 / run.switches().score_scale(run.config(), 0))}});
  draw_lane_heading(stage, "worked.softmax.power", power_lane);
  draw_lane_heading(stage, "worked.softmax.share", share_lane);
  for (Index key = 0; key < run.length(); ++key) {
    const auto place = [&](const Rect& lane) { return words.row(key, lane.x, lane.right()); };
    if (!is_slim(stage))
      stage.canvas.label(fmt::format("dots/row{}", key), place(dot_lane), brief_number(run.dots(stage.token(), key), 1),
                         {.size = kLargeText, .align = Align::centre, .travels = true});
    draw_score(stage, key, place(lanes), can_drag);
    if (const float raised = in_turn(ramp(t, 0, 0.4F), key, run.length(), 0.6F); raised > 0) {
      const Canvas::Scope underway(stage.canvas, raised, kEverywhere, raised < 1 ? 1 : 0);
      stage.canvas.label(fmt::format("power{}", key), mix(place(lanes), place(power_lane), raised),
                         power_text(powers[key]), {kLargeText, {}, Align::centre});
    }
    const auto arriving = stage.canvas.faded(ease(t, 0.85F, 1));
    if (shows_shares) draw_share(stage, run.head, key, place(share_lane), percent(shares_of(stage, run.head)(0, key)));
    if (!shows_shares && key == stage.token())
      stage.canvas.label("share/asked", place(share_lane), "?", bold(kHeadingText, stage.theme.accent, Align::centre));
  }
  {
    const auto arriving = stage.canvas.faded(ease(t, 0.35F, 0.45F));
    const float y = words.bottom() + 10;
    stage.canvas.text("total/name", {power_lane.x, y}, stage.say("worked.total"), bold(kBodyText, Align::right));
    stage.canvas.text("total", {power_lane.mid_x(), y}, shows_shares ? power_text(powers.sum()) : "?",
                      bold(kLargeText, Align::centre));
    stage.canvas.text("total/shares", {share_lane.mid_x(), y}, percent(shares_of(stage, run.head).sum()),
                      bold(kBodyText, Align::centre));
  }
  draw_share_bar(stage, words, power_lane, {1, 371, stage.area.w - 2, 28}, shows_shares, ramp(t, 0.45F, 0.9F));
}

/// The column in which a head's values differ most from 0.
Index telling_value(const Stage& stage, int head) {
  Index column = 0;
  stage.view(Tensor::v, head).grid.read().cwiseAbs().colwise().maxCoeff().maxCoeff(&column);
  return column;
}

}  // namespace

void softmax(Stage& stage, float t) {
  Toolbar toolbar = head_toolbar(stage);
  if (!stage.scene.stop()) toolbar.model_switch(&Switches::mask).model_switch(&Switches::scale);
  draw_softmax_sheet(stage, t, true, stage.scene.stop() != nullptr);
  stage.caption = stage.say("worked.softmax.caption", favourite_key(stage));
  if (stage.scene.stop() && !stage.run().interventions.edits.empty())
    stage.caption += " " + stage.say("worked.softmax.caption.dragged");
}

void softmax_exercise(Stage& stage, float t) { draw_softmax_sheet(stage, t, is_solved(stage), false); }

void report(Stage& stage, float t) {
  head_toolbar(stage);
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const WordColumn words(stage);
  const bool slim = is_slim(stage);
  const Matrix shares = shares_of(stage, run.head);
  const Rect share_lane{words.right() + (slim ? 2 : 16), 0, slim ? 52.0F : 64.0F, 0};
  const TensorView view = stage.view(Tensor::v, run.head);
  NumberTable values{.view = view,
                     .corner = {share_lane.right() + (slim ? 18 : 36), WordColumn::kTop},
                     .cell = {slim ? 40.0F : 52.0F, words.pitch},
                     .folds = Folds{{}, zero_columns(view.grid), slim ? 4.0F : 7.0F},
                     .names_rows = false,
                     .title = stage.say("worked.report.values")};
  values.fit_width(0.24F * stage.area.w);
  NumberTable sum = values;
  sum.view = row_of(stage.view(Tensor::z, run.head), run, stage.token());
  sum.cell.x = 54;
  sum.fit_width(0.26F * stage.area.w);
  std::tie(sum.corner, sum.names_columns, sum.title) =
      std::tuple(Vec2{stage.area.w - sum.cells().w - 2, words.row(stage.token(), 0, 0).y}, false, "");

  canvas.box("report/asker", words.row(stage.token(), words.right() + 1, stage.area.w),
             {stage.theme.wash(stage.theme.head(run.head), 0.1F), {}, kCorner});
  canvas.text("worked.softmax.share/title", {share_lane.mid_x(), WordColumn::kTop - 11},
              stage.say("worked.softmax.share"),
              {.size = kBodyText, .align = Align::centre, .bold = true, .travels = true});
  const Index column = telling_value(stage, run.head);
  const auto way = [&](Index key) { return Bend{values.row(key).right_middle(), sum.cells().left_middle(), true}; };
  std::vector<Index> givers;
  for (Index key = 0; key < run.length(); ++key) {
    draw_share(stage, run.head, key, words.row(key, share_lane.x, share_lane.right()), percent(shares(0, key)));
    canvas.text(fmt::format("times{}", key), {(share_lane.right() + values.corner.x) / 2, words.middle(key)}, "×",
                {kLargeText, stage.theme.muted, Align::centre});
    way(key).draw(canvas, fmt::format("report/way{}", key), stage.theme.wash(stage.theme.head(run.head), 0.35F),
                  shares(0, key) > 0 ? 1 + 22 * shares(0, key) : 0, ease(t, 0, 0.2F));
    if (view.grid.at(key, column) * shares(0, key) != 0) givers.push_back(key);
  }
  draw_table(stage, values);

  const auto flown = [&](std::size_t turn) { return ramp(ramp(t, 0.2F, 1) * givers.size(), turn, turn + 1); };
  Matrix so_far = sum.view.grid.read();
  for (std::size_t turn = 0; turn < givers.size(); ++turn)
    so_far -= (flown(turn) < 0.9F ? shares(0, givers[turn]) : 0) * view.grid.read().row(givers[turn]);
  const float whole = sum.view.grid.at(0, column);
  if (t < 1) sum.view.grid = Grid(so_far);
  draw_table(stage, sum);
  canvas.text(
      "report/name", {stage.area.w - 2, sum.cells().bottom() + 13},
      stage.say("worked.two-heads.z", {{"word", run.tokens[stage.token()].label}}),
      within(stage.area.w - values.cells().right(), bold(kBodyText, stage.theme.head_ink(run.head), Align::right)));
  for (std::size_t turn = 0; turn < givers.size(); ++turn) {
    // One copy stays on the ribbon, so that the sum can be checked.
    const Index key = givers[turn];
    const float along = ease(flown(turn));
    const std::string piece = signed_number(shares(0, key) * view.grid.at(key, column));
    if (along > 0)
      draw_pill(stage, fmt::format("report/piece{}", key), way(key).at(std::min(along, slim ? 0.4F : 0.3F)), piece,
                stage.theme.head_ink(run.head), slim ? kNoteText : kLargeText);
    const auto underway = canvas.faded(along > 0.3F ? while_underway(along) : 0);
    draw_pill(stage, fmt::format("report/travelling{}", key), way(key).at(along), piece, stage.theme.head_ink(run.head),
              slim ? kNoteText : kLargeText);
  }
  Values said = favourite_key(stage);
  said.insert({{"column", view.cols.labels[column]}, {"sum", signed_number(whole)}});
  stage.conclude(t, stage.say("worked.report.caption", said));
}

void heatmap(Stage& stage, float t) {
  head_toolbar(stage).model_switch(&Switches::mask);
  const Run& run = stage.run();
  const WordColumn words(stage);
  NumberTable table{.view = stage.view(Tensor::pattern, run.head),
                    .corner = {words.right() + 4, WordColumn::kTop},
                    .cell = {72, words.pitch},
                    .names_rows = false,
                    .strong_row = stage.token(),
                    .is_attention = true};
  table.fit_width(stage.area.w - table.corner.x - 2);
  table.names_columns = table.cell.x >= 60;
  // The shares that stood beside the words turn into the asking word's row. The others follow.
  table.arrival = [&](Index row, Index col) {
    return row == stage.token() ? Arrival{table.at(col, 0), ease(t, 0.02F, 0.4F)}
                                : Arrival{words.chips[row], in_turn(ramp(t, 0.4F, 1), row, run.length(), 0.4F)};
  };
  draw_table(stage, table);
  for (Index key = 0; !table.names_columns && key < run.length(); ++key)
    stage.canvas.text(fmt::format("heatmap/key{}", key), {table.at(0, key).mid_x(), WordColumn::kTop - 5},
                      stage.token_text(key), within(62, {.size = kNoteText, .vertical = true}));
  stage.canvas.text("heatmap/queries", {0, words.bottom() + 16}, stage.say("worked.heatmap.queries"),
                    picture_note(stage));
  stage.canvas.text("heatmap/keys", {0, words.bottom() + 36}, stage.say("worked.heatmap.keys"), picture_note(stage));
  stage.caption = stage.say(run.masks() ? "worked.heatmap.caption" : "worked.heatmap.caption.unmasked");
}

void two_heads(Stage& stage, float t) {
  const Run& run = stage.run();
  const WordColumn words(stage);
  ring_keys(stage, words.chips, {0, 1});
  for (int head = 0; head < run.config().heads; ++head) {
    const std::string id = fmt::format("head{}", head);
    const Rect lane = Rect::between(words.right() + kGap, 22, stage.area.w - 2, kBoardHeight - 2).column(head, 2, kGap);
    stage.canvas.box(id + "/card", lane, {{}, stage.theme.head(head), kCardCorner, 1.5F});
    Rect top = lane.inset(4);
    stage.canvas.label(id + "/name", top.take_top(24), stage.say("labels.head_named", {{"name", head}}),
                       bold(kLargeText, stage.theme.head_ink(head), Align::centre));
    stage.canvas.paragraph(id + "/asks", top, "“" + head_question(stage, head) + "”",
                           {is_slim(stage) ? kNoteText : kBodyText, {}, Align::centre});
    const float own = in_turn(t, head, 2, 0.6F);
    for (Index key = 0; key < run.length(); ++key) {
      const float shared = ease(own, 0, 0.4F);
      const Canvas::Scope underway(stage.canvas, shared, kEverywhere, shared < 1 ? 1 : 0);
      const Rect place = words.row(key, lane.x, lane.right());
      draw_share(stage, head, key, mix(words.chips[key], place, shared), percent(shares_of(stage, head)(0, key)));
    }
    const Index column = telling_value(stage, head);
    const TensorView reports = stage.view(Tensor::z, head);
    const Vec2 from{lane.mid_x(), words.middle(strongest_key(run, head, stage.token()))};
    stage.canvas.text(id + "/report/name", {lane.mid_x(), words.bottom() + 9},
                      stage.say("worked.two-heads.z", {{"word", run.tokens[stage.token()].label}}),
                      within(lane.w - 4, {kNoteText, {}, Align::centre}));
    if (own > 0.4F)
      draw_pill(stage, id + "/report", mix(from, Vec2{lane.mid_x(), words.bottom() + 33}, ease(own, 0.45F, 1)),
                reports.cols.labels[column] + " " + signed_number(reports.grid.at(stage.token(), column)),
                stage.theme.head_ink(head));
  }
  stage.caption = stage.say("worked.two-heads.caption");
}

}  // namespace llmx::worked_pictures
