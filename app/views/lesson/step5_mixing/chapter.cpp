#include "app/views/lesson/pictures.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/worked/pictures.hpp"

// Step 5, beats 1 to 3: the heads' reports come out, are laid side by side, and pass through W^O.
namespace llmx::step5 {
namespace {

constexpr float kRibbonHeight = 42;

struct Floor {
  HeadsLayout heads;
  Rect area;  // for matrices: below the ribbons and the strips, and above the captions
};

Floor draw_top(Stage& stage, const HeadsOptions& options = {}) {
  const HeadsLayout heads = draw_heads(stage, stage.area.part({0, 0, 1, options.compact ? 0.43F : 0.585F}), options);
  const float top =
      heads.area.bottom() + (options.compact ? 24 : (stage.area.h > 520 ? kRibbonHeight : 22) + kStripHeight);
  return {heads, Rect::between(stage.area.x, top, stage.area.right(), stage.area.bottom() - kCaptionRoom)};
}

/// The first `shown` of each report's rows.
void draw_reports(Stage& stage, const Floor& floor, const std::function<Rect(int)>& place, float shown,
                  bool shared_captions) {
  const TensorView whole = stage.view(Tensor::z);
  for (int head = 0; head < stage.config().heads; ++head) {
    const Rect cells = place(head);
    if (const auto& outlet = floor.heads.outlets[head]) {
      const float opacity = 0.1F + 0.18F * std::min(1.5F, std::abs(stage.run().gain(head)));
      const Color color = stage.theme.head(head).faded(opacity);
      // It reaches its column above the floor, so that it crosses nothing that stands there.
      const float strip = cells.y - kStripHeight;
      const Rect straight = Rect::between(cells.x, std::min(strip, floor.area.y), cells.right(), strip);
      stage.canvas.ribbon(fmt::format("ribbon{}", head), *outlet, straight, color);
      stage.canvas.box(fmt::format("ribbon{}/end", head), straight, {color});
    }
    draw_head_strip(stage, head, cells);
    const TensorView view = head_part(stage, whole, stage.run(), head, stage.theme);
    draw_cells(stage, view, cells,
               {.figure = shared_captions ? "z" : "",
                .from = Link{fmt::format("pattern{}", head)},
                .to = Link{fmt::format("w_o{}", head)},
                .framed = false,
                .marks_token = false,
                .written = shown});
    if (cells.w >= 8) stage.canvas.box(view.id + "/frame", cells, {{}, view.color});
  }
}

Vec2 concat_size(const Stage& stage, Vec2 room) {
  const Grid concat = stage.view(Tensor::z).grid;
  return ShapeScale::largest(stage.run(), concat, room).size(concat);
}

void draw_concat_labels(Stage& stage, const Rect& cells, const TensorView& view, const CaptionOptions& options) {
  draw_break_mark(stage, "z", cells, stage.run().length(), stage.config().concat_width());
  stage.canvas.figure(figure_of(stage, stage.view(Tensor::z), cells));
  draw_token_labels(stage, "z", cells, {false, options.gutter});
  draw_captions(stage, "z", view, cells, options);
}

std::string worked_sum(const Stage& stage, Index row, Index col, float progress) {
  const Config& config = stage.config();
  const Matrix left = stage.view(Tensor::z).grid.part({row, 0, 1, config.concat_width()}).read();
  const Matrix right = stage.view(Tensor::w_o).grid.part({0, col, config.concat_width(), 1}).read();
  const auto term = [&](Index i) { return stage.run().gain(static_cast<int>(i / config.d_k)) * right(i, 0); };
  const Index count = std::clamp<Index>(std::lround(progress * left.cols()), 1, left.cols());
  float total = 0;
  for (Index i = 0; i < count; ++i) total += left(0, i) * term(i);

  const auto product = [&](Index i) { return fmt::format("({} × {})", number(left(0, i)), number(term(i))); };
  const std::string terms =
      count == 1 ? product(0) : fmt::format("{} + {}{}", product(0), count > 2 ? "… + " : "", product(count - 1));
  if (progress < 1 || !stage.layer_config().output_bias) return fmt::format("{} = {}", terms, number(total));
  const float output = stage.run().shown_layer()[attention_wiring(stage.layer_config()).result](row, col);
  return stage.say("step5.bias_terms",
                   {{"terms", Markup(terms)}, {"bias", number(output - total)}, {"output", number(output)}});
}

void reports(Stage& stage, float t) {
  const Run& run = stage.run();
  const int heads = run.config().heads;
  // Each row of a heatmap makes one row of the report.
  const float written = ease(t, 0, 0.85F);
  const float sweep = std::clamp(written * run.length() - 1, 0.0F, run.length() - 1.0F);
  const Floor floor = draw_top(stage, {.query = mix(sweep, stage.pointed_token(), ease(t, 0.85F, 1))});
  Rect area = floor.area;
  area.take_left(kAxisRoom + kTokenRoom);
  const Vec2 size = concat_size(stage, {area.w, area.h});
  area.h = size.y;

  const bool under_cards =
      std::ranges::all_of(floor.heads.outlets, [](const auto& outlet) { return outlet.has_value(); });
  if (!under_cards) area = area.at_most(1.25F * size.x, area.h);
  const auto place = [&](int head) {
    if (!under_cards) return area.column(head, heads, std::min(14.0F, 0.25F * area.w / heads));
    const float first_centre = floor.heads.outlets[0].value_or(Rect()).mid_x();
    const float width = std::min({area.w / heads - 56, size.x / heads, 2 * (first_centre - area.x)});
    return Rect::around({floor.heads.outlets[head].value_or(Rect()).mid_x(), area.mid_y()}, width, area.h);
  };
  draw_reports(stage, floor, place, written, !under_cards);

  if (under_cards) {
    draw_token_labels(stage, "z", place(0), {false, kTokenRoom});
    for (int head = 0; head < heads; ++head) {
      const TensorView view = stage.view(Tensor::z, head);
      draw_break_mark(stage, view.id, place(head), run.length(), run.config().d_k);
      draw_captions(stage, view.id, view, place(head), {area.w / heads - 12, head == 0 ? kTokenRoom : 0});
    }
  } else {
    TensorView view = stage.view(Tensor::z, 0);
    view.title = stage.say("step5.all_reports", {{"last", heads - 1}});
    view.color = {};
    draw_concat_labels(stage, area, view,
                       {floor.area.w / 2, kTokenRoom, true, stage.say("step5.each_shape", {{"shape", view.shape()}})});
  }
  caption_strongest_key(stage);
}

void concatenate(Stage& stage, float t) {
  const Config& config = stage.config();
  const Floor floor = draw_top(stage);
  const Rect area = floor.area.inset(kAxisRoom + kTokenRoom, 0);
  const float gap = std::min(36.0F, 0.3F * area.w / config.heads);
  const Vec2 size = concat_size(stage, {area.w - gap * (config.heads - 1), area.h});
  const Rect together{area.mid_x() - size.x / 2, area.y, size.x, size.y};
  const Rect whole = together.inset(-gap * (config.heads - 1) / 2, 0);
  const Rect cells = mix(whole, together, ease(t, 0, 0.6F));
  const float open = gap * (1 - ease(t, 0, 0.6F));
  draw_reports(stage, floor, [&](int head) { return cells.column(head, config.heads, open); }, 1, true);
  const std::string shape = fmt::format("(1, {0}, {1}, {2})  →  (1, {1}, {3})", config.heads, stage.run().length(),
                                        config.d_k, config.concat_width());
  draw_concat_labels(stage, cells, stage.view(Tensor::z), {area.w, kTokenRoom, true, shape});
  stage.set_caption();
}

/// Writes the output: one cell slowly, and then all of them, column by column. Gives what it shows.
TensorView draw_product(Stage& stage, const Rect& concat, const Rect& weights, const Rect& output, float t) {
  Canvas& canvas = stage.canvas;
  const Config& config = stage.config();
  const Index row = stage.token();
  const Index col = std::min<Index>(stage.scene.view.column, config.d_model - 1);
  const float worked = ramp(t, 0, 0.55F);
  const float filled = ease(t, 0.62F, 1);
  const TensorView result = stage.view(stage.scene.view.shows_change ? Tensor::attn_out_change : mixed_output(config));
  {
    const auto done = canvas.clipped(filled < 1 ? output.part({0, -1, filled, 2}) : kEverywhere);
    draw_cells(stage, result, output, {.framed = false, .marks_token = false});
    draw_share_strip(stage, "shares", stage.run().mixing, output);
  }
  canvas.box(result.id + "/frame", output, {{}, stage.theme.frame});
  draw_break_mark(stage, result.id, output, stage.run().length(), config.d_model);

  const Rect row_rect = concat.row(row, stage.run().length());
  const Rect col_rect = weights.column(col, config.d_model);
  const Rect cell = output.row(row, stage.run().length()).column(col, config.d_model);
  draw_outline(stage, "worked/row", row_rect, stage.theme.ink);
  draw_outline(stage, "worked/column", col_rect, stage.theme.ink);
  canvas.box("worked/value", cell, {result.scale(result.grid.at(row, col)).faded(ease(t, 0.45F, 0.55F))});
  draw_outline(stage, "worked/cell", cell.inset(-1), stage.theme.ink, 2);
  {
    const auto moving = canvas.faded(ease(t, 0, 0.04F) * (1 - ease(t, 0.55F, 0.62F)));
    canvas.dot("worked/left", {row_rect.x + worked * row_rect.w, row_rect.mid_y()}, 4, stage.theme.accent,
               stage.theme.panel);
    canvas.dot("worked/right", {col_rect.mid_x(), col_rect.y + worked * col_rect.h}, 4, stage.theme.accent,
               stage.theme.panel);
  }
  stage.set_caption({{"column", col}, {"sum", worked_sum(stage, row, col, worked)}});
  return result;
}

/// On a phone the product runs downwards, and each band of W^O has its head's gain and heatmap beside it.
void project_downwards(Stage& stage, float t) {
  constexpr float kRowsHeight = 72, kMostHeatmaps = 8;
  const int heads = stage.config().heads;
  Rect area = stage.area;
  const auto take_rows = [&](const TensorView& view, const char* sign) {
    Rect heading = area.take_top(22);
    if (sign != nullptr) draw_operator(stage, "equals", heading.take_left(16, 4).centre(), sign);
    draw_heading(stage, view.id, view, heading, view.shape(), /*legend=*/false);
    area.take_top(kStripHeight);
    Rect cells = area.take_top(kRowsHeight, kGap);
    cells.take_left(kTokenRoom);
    return cells;
  };
  const Rect concat = take_rows(stage.view(Tensor::z), nullptr);
  draw_reports(
      stage, {{area, std::vector<std::optional<Rect>>(heads)}, area},
      [&](int head) { return concat.column(head, heads); }, 1, true);
  draw_token_labels(stage, "z", concat, {false, kTokenRoom});
  draw_break_mark(stage, "z", concat, stage.run().length(), stage.config().concat_width());

  Rect heading = area.take_top(22, 2);
  draw_operator(stage, "times", heading.take_left(16, 4).centre(), "×");
  draw_heading(stage, "w_o", stage.view(Tensor::w_o), heading, stage.view(Tensor::w_o).shape(), /*legend=*/false);
  Rect bands = area.take_top(area.h - 22 - kStripHeight - kRowsHeight - 24, 24);
  const Rect weights = draw_bands(stage, bands.take_left(0.36F * bands.w, 4));
  const Rect patterns = bands.take_right(heads <= kMostHeatmaps ? std::min(kTouchSize, bands.h / heads) : 0, kGap);
  draw_band_controls(stage, bands);
  for (int head = 0; head < heads && !patterns.empty(); ++head) {
    const TensorView view = stage.view(Tensor::pattern, head);
    const Rect cells = patterns.row(head, heads).at_most(patterns.w - 2, patterns.w - 2);
    stage.canvas.add(view.id, cells, Heatmap{view.grid, view.scale, 1, view.open, stage.theme.masked});
    const Figure figure = figure_of(stage, view, cells);
    stage.canvas.figure(figure);
    add_click(stage.canvas, view.id, cells, Action(actions::enlarge, {Tensor::pattern, stage.run().layer, head})).name =
        figure.title;
  }
  if (!patterns.empty())
    stage.canvas.text("bands/looks", {patterns.right(), patterns.bottom() + 10}, stage.say("labels.looks"),
                      stage.note(Align::right));

  const TensorView result =
      stage.view(stage.scene.view.shows_change ? Tensor::attn_out_change : mixed_output(stage.config()));
  const Rect output = take_rows(result, "=");
  draw_product(stage, concat, weights, output, t);
  draw_token_labels(stage, "output", output, {false, kTokenRoom});
}

void project(Stage& stage, float t) {
  if (stage.window) {
    stage.reflow();
    return project_downwards(stage, t);
  }
  Canvas& canvas = stage.canvas;
  const Config& config = stage.config();
  Floor floor = draw_top(stage, {.compact = true});
  const ProjectionPlaces places(stage, floor.area);
  floor.area.take_top(std::max(0.0F, places.weights.y - floor.area.y - 4));
  const Rect& concat = places.concat;
  const Rect& weights = places.weights;
  const Rect& output = places.output;

  draw_reports(stage, floor, [&](int head) { return concat.column(head, config.heads); }, 1, true);
  draw_concat_labels(stage, concat, stage.view(Tensor::z), {places.caption_widths[0], kTokenRoom - 14});
  draw_operator(stage, "times", {(concat.right() + weights.x - kAxisRoom - kBandStrip) / 2, concat.mid_y()}, "×");
  draw_bands(stage, Rect::between(weights.x - kBandStrip, weights.y, weights.right(), weights.bottom()));
  draw_captions(stage, "w_o", stage.view(Tensor::w_o), weights, {places.caption_widths[1], kBandStrip});
  if (!stage.is_lean()) draw_band_controls(stage, places.controls);
  draw_operator(stage, "equals", {(places.controls.right() + output.x - kAxisRoom) / 2 + 2, concat.mid_y()}, "=");

  const TensorView result = draw_product(stage, concat, weights, output, t);
  draw_captions(stage, result.id, result, output, {places.caption_widths[2]});
  if (stage.is_lean()) return;

  const auto to_votes = [](AppState& state) { actions::seek(state, state.lesson->end_of("votes")); };
  const Rect change_button{output.mid_x() - 41, output.y - kStripHeight - 19, 82, 17};
  Rect words_button{stage.area.right() - 124, floor.heads.area.bottom() + 28, 124, 28};
  if (words_button.bottom() > change_button.y)
    words_button.x = std::min(output.x, change_button.x) - words_button.w - 8;
  if (config.predicts()) {
    draw_button(canvas, "in-words", words_button,
                button_for(stage, "step5.project.in_words", to_votes, Icon::right).styled(Button::Look::filled));
  }
  if (const Rect below = words_button.moved(0, 32);
      config.predicts() && below.intersect(places.controls).empty() &&
      (below.bottom() <= change_button.y || below.right() < change_button.x)) {
    const auto to_directions = [](AppState& state) { actions::seek(state, state.lesson->end_of("directions")); };
    draw_button(canvas, "open-band", below, button_for(stage, "step5.project.open_band", to_directions, Icon::right));
  }
  const bool shows_change = stage.scene.view.shows_change;
  draw_button(canvas, "show-change", change_button,
              button_for(stage, shows_change ? "step5.show_output" : "step5.show_change",
                         assign(&View::shows_change, !shows_change))
                  .styled(Button::Look::plain, kSmallText, stage.theme.accent));
}

/// Does the top word survive the heads being turned halfway down?
Question make_question() {
  return ask_about_change([](const Answer& answer, const Config&) {
    Interventions interventions;
    for (const HeadId& head : answer.heads) interventions.set_gain(head, 0.5F);
    return interventions;
  });
}

}  // namespace

Chapter chapter() {
  return {
      .beats = {{.id = "heads", .draw = reflowing<reports>},
                {.id = "concat", .draw = reflowing<concatenate>},
                {.id = "project", .draw = project},
                {.id = "sum", .draw = sum},
                {.id = "why-wo", .draw = without_projection, .needs = {&kProjection}, .shows_prediction = true},
                {.id = "cost", .draw = cost, .needs = {&kProjection}}},
      .question = make_question(),
      .summary_beat = "project",
      .side_beats =
          {{.id = "votes",
            .draw = large<side_beats::votes>,
            .needs = {&kVotes, &kMutingCosts},
            .shows_prediction = true,
            .beside = {"project"}},
           {.id = "directions",
            .draw = reflowing<large<side_beats::directions>>,
            .needs = {&kOwnDirections, &kClearestDirections, &kFoundDirections, &kLookup},
            .shows_prediction = true,
            .beside = {"project"}},
           {.id = "steering", .draw = large<side_beats::steering>, .shows_prediction = true, .beside = {"project"}},
           {.id = "why-heads",
            .draw = on_board<side_beats::why_heads>,
            .prediction = Page::Prediction::of_other_models,
            .needs = {&kLandscape},
            .beside = {"heads"}}},
      .worked = {{.id = "concat", .draw = on_board<worked_pictures::concat>, .beside = {"concat"}},
                 {.id = "mixing", .draw = on_board<worked_pictures::mixing>, .beside = {"project", "sum", "why-wo"}}}};
}

}  // namespace llmx::step5
