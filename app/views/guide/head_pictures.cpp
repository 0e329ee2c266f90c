// Why a head divides its scores, what its average loses, and how wide it is.
#include "app/state/guide.hpp"
#include "app/views/guide/guide.hpp"
#include "app/views/parts/size_slider.hpp"
#include "app/views/worked/number_table.hpp"
#include "core/analysis/probes.hpp"

namespace llmx::stop_pictures {
namespace {

/// Two words' rows slide into their average. Gives that.
Matrix draw_average(Stage& stage, const std::string& id, const std::array<TokenId, 2>& words, Rect area, float t) {
  const TensorView known = stage.view(Tensor::embedding_table);
  const std::vector<std::string> columns(known.cols.labels.begin() + 1, known.cols.labels.begin() + 3);
  Matrix rows(2, 2);
  rows << known.grid.part({words[0], 1, 1, 2}).read(), known.grid.part({words[1], 1, 1, 2}).read();
  area = area.at_most(200, INFINITY);
  const Vec2 cell{is_slim(stage) ? 46.0F : 56.0F, 29};
  const NumberTable given{.view = numbers_view(stage, id, rows, {stage.word(words[0]), stage.word(words[1])}, columns),
                          .corner = {area.right() - 2 * cell.x - 2, area.y + kNamesRoom},
                          .cell = cell};
  draw_table(stage, given);
  Matrix average = rows.colwise().mean();
  const NumberTable result{
      .view = numbers_view(stage, id + "/average", average, {stage.say("path.averages.average")}, columns),
      .corner = {given.corner.x, given.cells().bottom() + 12},
      .cell = cell,
      .names_columns = false,
      .strong_row = 0,
      .arrival = [&](Index, Index) { return Arrival{{}, t >= 0.9F ? 1.0F : 0.0F}; }};
  draw_table(stage, result);
  for (Index row = 0; row < 2; ++row) {
    for (Index col = 0; col < 2; ++col)
      draw_falling(stage, fmt::format("{}/half{}.{}", id, row, col), given.at(row, col), result.at(0, col),
                   rows(row, col) / 2, t);
  }
  return average;
}

void draw_width_sliders(Stage& stage, const Rect& row) {
  using sandbox::Recipe;
  const Recipe now = stage.scene.inputs.model.recipe;
  const auto slider = [&](int place, const char* id, const std::string& label, int Recipe::* field,
                          const std::vector<int>& choices) {
    draw_size_slider(stage.canvas, id, row.column(place, 3, kMargin), label, choices, now.*field,
                     [field](int to) -> Action {
                       return [=](AppState& state) {
                         Recipe& recipe = state.scene.inputs.model.recipe;
                         recipe.*field = to;
                         if (field != &Recipe::d_k) recipe.d_k = sandbox::default_d_k(recipe.heads, recipe.d_model);
                         guide::seek(state, 1);
                       };
                     });
  };
  slider(0, "size/heads", stage.say("window.heads_h"), &Recipe::heads, {1, 2, 4, 8, 16});
  slider(1, "size/d_model", "~d~_{model}", &Recipe::d_model, {16, 32, 64, 128});
  slider(2, "size/d_k", "~d~_{k}", &Recipe::d_k, {1, 2, 4, 8, 16, 32, 64, 128});
}

}  // namespace

void scale(Stage& stage, float t) {
  constexpr Index kKeys = 6;
  constexpr float kLeastPower = 2, kMostPower = 8;
  Canvas& canvas = stage.canvas;
  const auto d_k = static_cast<int>(std::lround(std::exp2(mix(kLeastPower, kMostPower, t))));
  const WidthTrial trial = try_width(d_k, kKeys);
  const auto seek = [](float at) { return Action(guide::seek, mix(kGrowUntil, 1, at)); };
  Rect area = stage.area;
  Rect top = area.take_top(kTouchSize, kGap).at_most(460, INFINITY);
  canvas.label("size/d_k/value", top.take_left(84), fmt::format("~d~_{{k}} = *{}*", d_k), {kLeadText});
  draw_slider(canvas, "size/d_k", top,
              {.name = "~d~_{k}",
               .value = std::to_string(d_k),
               .position = t,
               .on_move = seek,
               .on_nudge = [=](int direction) { return seek(t + direction / (kMostPower - kLeastPower)); },
               .knob = 9});

  const Rect names = area.take_left(is_slim(stage) ? 40 : 70);
  for (Index scaled = 0; scaled < 2; ++scaled) {
    const std::string id = fmt::format("scale{}", scaled);
    const float divisor = scaled == 0 ? 1 : std::sqrt(static_cast<float>(d_k));
    Rect card = area.inset(1).column(scaled, 2, kGap);
    canvas.box(id + "/card", card, {{}, scaled == 0 ? stage.theme.frame : stage.theme.accent, kCardCorner, 1.5F});
    card = card.inset(kGap, 4);
    canvas.label(
        id + "/title", card.take_top(28),
        stage.say(scaled == 0 ? "path.scale.without" : "path.scale.with", {{"root", brief_number(divisor, 1)}}),
        bold(kBodyText, Align::centre));
    canvas.paragraph(id + "/average", card.take_bottom(40),
                     stage.say("path.scale.average", {{"share", percent(trial.largest_share.at(scaled))}}),
                     {kNoteText, {}, Align::centre});
    const Rect heading = card.take_top(20);
    canvas.label(id + "/score", heading, stage.say(scaled == 0 ? "worked.softmax.dot" : "worked.softmax.score"),
                 picture_note(stage));
    canvas.label(id + "/share", heading, stage.say("worked.softmax.share"), picture_note(stage, Align::right));
    for (Index key = 0; key < kKeys; ++key) {
      const std::string own = fmt::format("{}/key{}", id, key);
      Rect row = card.row(key, kKeys);
      if (scaled == 0)
        canvas.text(own, {names.right() - 4, row.mid_y()}, stage.say("path.scale.key", {{"number", key + 1}}),
                    {kNoteText, {}, Align::right});
      canvas.label(own + "/score", row.take_left(34, kGap), brief_number(trial.dots[key] / divisor, 1),
                   {kBodyText, {}, Align::right});
      canvas.label(own + "/share", row.take_right(36, 2), fmt::format("{:.0f}%", 100 * trial.shares(scaled, key)),
                   {kBodyText, {}, Align::right});
      draw_bar(canvas, own, row.at_most(INFINITY, 16), trial.shares(scaled, key), {}, stage.theme.head(0));
    }
  }
  stage.caption = stage.say("path.scale.caption");
}

void averages(Stage& stage, float t) {
  using worked::kCat, worked::kCats, worked::kDog, worked::kDogs, worked::kToday, worked::kYesterday;
  const std::array<std::array<TokenId, 2>, 4> cases = {
      {{kCats, kToday}, {kCat, kYesterday}, {kCats, kDog}, {kCat, kDogs}}};
  for (std::size_t kind = 0; kind < 2; ++kind) {
    const std::string id = kind == 0 ? "different" : "same";
    Rect card = stage.area.inset(1).row(kind, 2, kGap);
    stage.canvas.box(id + "/card", card, {{}, stage.theme.frame, kCardCorner});
    card = card.inset(4);
    stage.canvas.label(id + "/title", card.take_top(28), stage.say("path.averages." + id),
                       bold(kLargeText, Align::centre));
    const Rect verdict = card.take_bottom(28);
    const auto average = [&](std::size_t side) {
      return draw_average(stage, fmt::format("{}{}", id, side), cases.at(2 * kind + side), card.column(side, 2),
                          ramp(4.4F * t, 2 * kind + side, 2 * kind + side + 1));
    };
    const Matrix first = average(0);
    const bool differ = first != average(1);
    const auto once_there = stage.canvas.faded(ramp(4.4F * t, 2 * kind + 2, 2 * kind + 2.3F));
    stage.canvas.label(id + "/verdict", verdict, stage.say(differ ? "path.averages.kept" : "path.averages.lost"),
                       bold(kBodyText, differ ? stage.theme.good : stage.theme.error, Align::centre));
  }
  stage.caption = stage.say("path.averages.caption");
}

void sizes(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  draw_width_sliders(stage, Rect{0, 0, stage.area.w, 60}.at_most(560, 60));
  const Config config = stage.scene.inputs.model.recipe.config(0);
  const float pitch = 160.0F / std::max({64, config.d_model, config.concat_width()});
  const float left = std::min(stage.area.mid_x() + kGap, stage.area.w - 162);
  const Values sizes = {{"h", config.heads},
                        {"d_k", config.d_k},
                        {"d_model", config.d_model},
                        {"concat", config.concat_width()},
                        {"weights", grouped(std::int64_t{4} * config.d_model * config.concat_width())},
                        {"single", grouped(std::int64_t{4} * config.d_model * config.d_model)}};
  const auto name = [&](const char* entry, float y) {
    const std::string key = fmt::format("path.sizes.{}", entry);
    canvas.text(key, {left - kGap, y - 9}, stage.say(key, sizes),
                bold(is_slim(stage) ? kNoteText : kLargeText, Align::right));
    canvas.text(key + "/size", {left - kGap, y + 10}, stage.say(key + ".size", sizes),
                {is_slim(stage) ? kNoteText : kBodyText, stage.theme.muted, Align::right});
  };
  const Box plain{stage.theme.wash(stage.theme.accent, 0.3F), {}, 3};
  const Rect row{left, 78, pitch * config.d_model, 24};
  const Rect concat{left, 136, pitch * config.concat_width(), 24};
  const Rect weights = Rect::around({row.mid_x(), 262}, row.w, concat.w);
  const Rect output = row.moved(0, 290);
  name("row", row.mid_y());
  name("reports", concat.mid_y());
  name("projection", weights.mid_y());
  name("output", output.mid_y());
  canvas.box("sizes/row", row, plain);
  for (int head = 0; head < config.heads; ++head) {
    const Color hue = stage.theme.head(head);
    const Rect report = concat.column(head, config.heads, 1);
    const Rect band = weights.row(head, config.heads, 1);
    canvas.box(fmt::format("sizes/band{}", head), band, {stage.theme.wash(hue, 0.4F), {}, 2});
    // Each head reads the whole row, and writes through its band to the whole output.
    const float read = in_turn(ramp(t, 0, 0.45F), head, config.heads, 0.5F),
                poured = in_turn(ramp(t, 0.45F, 1), head, config.heads, 0.5F);
    if (read > 0)
      canvas.box(fmt::format("sizes/report{}", head), mix(row, report, read), {stage.theme.wash(hue, 0.75F), {}, 2});
    if (poured > 0 && poured < 1)
      canvas.box(fmt::format("sizes/pouring{}", head),
                 poured < 0.5F ? mix(report, band, 2 * poured) : mix(band, output, 2 * poured - 1),
                 {hue.faded(0.8F * while_underway(poured)), {}, 2});
  }
  canvas.box("sizes/output", output, {plain.fill.faded(ramp(t, 0.65F, 1)), stage.theme.border, 3});
  stage.caption = stage.say(config.output_is_square() ? "path.sizes.caption" : "path.sizes.caption.unequal", sizes);
}

}  // namespace llmx::stop_pictures
