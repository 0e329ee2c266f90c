#include "app/views/lesson/chapters.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/lesson/step5_mixing/beats.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/projection.hpp"

// Step 5, beats 1 to 3: the heads' reports come out, are laid side by side, and pass through W^O.
namespace llmx::step5 {
namespace {

constexpr float kRibbonHeight = 42;
constexpr float kTokenRoom = 64;

struct Floor {
  HeadsLayout heads;
  Rect area;  // for matrices: below the ribbons and the strips, and above the captions
};

Floor draw_top(Stage& stage, const HeadsOptions& options = {}) {
  const HeadsLayout heads = draw_heads(stage, stage.area.part({0, 0, 1, 0.585F}), options);
  const float top = heads.area.bottom() + (stage.area.h > 520 ? kRibbonHeight : 22) + kStripHeight;
  return {heads, Rect::between(stage.area.x, top, stage.area.right(), stage.area.bottom() - kCaptionRoom)};
}

/// The first `shown` of each report's rows.
void draw_reports(Stage& stage, const Floor& floor, const std::function<Rect(int)>& place, float shown,
                  bool shared_captions) {
  const TensorView whole = stage.view(Tensor::z);
  for (int head = 0; head < stage.config().heads; ++head) {
    const Rect cells = place(head);
    if (const auto& outlet = floor.heads.outlets[head]) {
      const float opacity = 0.1F + 0.18F * std::min(1.5F, stage.run().gain(head));
      stage.canvas.ribbon(fmt::format("ribbon{}", head), *outlet, cells.moved(0, -kStripHeight),
                          stage.theme.head(head).faded(opacity));
    }
    draw_head_strip(stage, head, cells);
    const TensorView view = head_part(whole, stage.run(), head, stage.theme);
    draw_cells(stage, view, cells,
               {.figure = shared_captions ? "z" : "",
                .from = {fmt::format("pattern{}", head)},
                .to = {fmt::format("w_o{}", head)},
                .framed = false,
                .marks_token = false,
                .written = shown});
    if (cells.w >= 8) stage.canvas.box(view.id + "/frame", cells, {{}, view.color});
  }
}

void draw_concat_labels(Stage& stage, const Rect& cells, const TensorView& view, const CaptionOptions& options) {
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
  if (progress < 1 || !config.output_bias) return fmt::format("{} = {}", terms, number(total));
  const float output = stage.run().shown_layer()[Hook::attn_out](row, col);
  return fmt::format("{} + bias {} = {}", terms, number(output - total), number(output));
}

void reports(Stage& stage, float t) {
  const Run& run = stage.run();
  const int heads = run.config().heads;
  // Each row of a heatmap makes one row of the report.
  const float written = ease(t, 0, 0.85F);
  const float sweep = std::clamp(written * run.length() - 1, 0.0F, run.length() - 1.0F);
  const Floor floor = draw_top(stage, {.query = mix(sweep, stage.pointed_token(), ease(t, 0.85F, 1))});
  Rect area = floor.area;
  area.h = token_rows_height(stage, area.h);
  area.take_left(kAxisRoom + kTokenRoom);

  const bool under_cards =
      std::ranges::all_of(floor.heads.outlets, [](const auto& outlet) { return outlet.has_value(); });
  const auto place = [&](int head) {
    if (!under_cards) return area.column(head, heads, std::min(14.0F, 0.25F * area.w / heads));
    const float first_centre = floor.heads.outlets[0].value_or(Rect()).mid_x();
    const float width = std::min({area.w / heads - 56, 40.0F + 6.0F * run.config().d_k, 2 * (first_centre - area.x)});
    return Rect::around({floor.heads.outlets[head].value_or(Rect()).mid_x(), area.mid_y()}, width, area.h);
  };
  draw_reports(stage, floor, place, written, !under_cards);

  if (under_cards) {
    draw_token_labels(stage, "z", place(0), {false, kTokenRoom});
    for (int head = 0; head < heads; ++head) {
      const TensorView view = stage.view(Tensor::z, head);
      draw_captions(stage, view.id, view, place(head), {area.w / heads - 12, head == 0 ? kTokenRoom : 0});
    }
  } else {
    TensorView view = stage.view(Tensor::z, 0);
    view.title = fmt::format("head_{{0}} … head_{{{}}}", heads - 1);
    view.color = {};
    draw_concat_labels(stage, area, view, {0, kTokenRoom, true, "each " + view.shape()});
  }
  const Index key = strongest_key(run, run.head, stage.pointed_token());
  stage.set_caption({{"token", run.tokens[stage.pointed_token()].label},
                     {"key", run.keys[key].label},
                     {"weight", percent(run.shown_layer().patterns[run.head](stage.pointed_token(), key))}});
}

void concatenate(Stage& stage, float t) {
  const Config& config = stage.config();
  const Floor floor = draw_top(stage);
  Rect area = floor.area;
  area.h = token_rows_height(stage, area.h);
  const Rect whole = area.inset(kAxisRoom + kTokenRoom, 0);
  const float gap = std::min(36.0F, 0.3F * whole.w / config.heads);
  const Rect joined = whole.inset(gap * (config.heads - 1) / 2, 0);
  const Rect cells = mix(whole, joined, ease(t, 0, 0.6F));
  const float open = gap * (1 - ease(t, 0, 0.6F));
  draw_reports(stage, floor, [&](int head) { return cells.column(head, config.heads, open); }, 1, true);
  const std::string shape = fmt::format("(1, {0}, {1}, {2})  →  (1, {1}, {3})", config.heads, stage.run().length(),
                                        config.d_k, config.concat_width());
  draw_concat_labels(stage, cells, stage.view(Tensor::z), {0, kTokenRoom, true, shape});
  stage.set_caption();
}

void project(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Config& config = stage.config();
  const Floor floor = draw_top(stage);
  Rect area = floor.area;
  area.take_left(kAxisRoom + kTokenRoom - 6);
  const float sign_room = 22 + kAxisRoom;
  const float control_room = stage.is_lean() ? 0 : kBandControls;
  const float width = (area.w - 2 * sign_room - control_room - kBandStrip - 4) / 3;
  const float height = token_rows_height(stage, area.h);
  Rect concat = area.take_left(width);
  const Rect times = area.take_left(sign_room);
  const Rect weight_area = area.take_left(width + kBandStrip, 4);
  const Rect controls = area.take_left(control_room);
  const Rect equals = area.take_left(sign_room);
  Rect output = area;
  concat.h = output.h = height;

  draw_reports(stage, floor, [&](int head) { return concat.column(head, config.heads); }, 1, true);
  draw_concat_labels(stage, concat, stage.view(Tensor::z), {width + sign_room - 6, kTokenRoom - 6});
  draw_operator(stage, "times", {times.x + 12, concat.mid_y()}, "×");
  const Rect weights = draw_bands(stage, weight_area);
  draw_captions(stage, "w_o", stage.view(Tensor::w_o), weights, {width + sign_room - 6, kBandStrip});
  if (!stage.is_lean()) draw_band_controls(stage, controls);
  draw_operator(stage, "equals", {equals.x + 13, concat.mid_y()}, "=");

  // One cell slowly, and then all of them, column by column.
  const Index row = stage.token();
  const Index col = std::min<Index>(stage.scene.view.column, config.d_model - 1);
  const float worked = ramp(t, 0, 0.55F);
  const float filled = ease(t, 0.62F, 1);
  const TensorView result = stage.view(stage.scene.view.shows_change ? Tensor::attn_out_change : Tensor::attn_out);
  {
    const auto done = canvas.clipped(filled < 1 ? output.part({0, -1, filled, 2}) : kEverywhere);
    draw_cells(stage, result, output, {.framed = false, .marks_token = false});
    draw_share_strip(stage, "shares", stage.run().mixing, output);
  }
  canvas.box(result.id + "/frame", output, {{}, stage.theme.frame});
  draw_captions(stage, result.id, result, output, {width + 8});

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
  stage.set_caption({{"column", std::to_string(col)}, {"sum", worked_sum(stage, row, col, worked)}});
  if (stage.is_lean()) return;

  canvas.text("to-stream", {output.x, output.y - kStripHeight - 10}, "⊕ stream", {kSmallText, stage.theme.disabled});
  const bool shows_change = stage.scene.view.shows_change;
  draw_button(canvas, "show-change", {output.right() - 80, output.y - kStripHeight - 19, 82, 17},
              {shows_change ? "show output" : "show change",
               Icon::none,
               [=](AppState& state) { state.scene.view.shows_change = !shows_change; },
               {},
               "The output, or its difference from the undamped one",
               Button::Look::plain,
               kSmallText,
               stage.theme.accent});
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
  return {.beats = {{.id = "heads", .draw = reports},
                    {.id = "concat", .draw = concatenate},
                    {.id = "project", .draw = project},
                    {.id = "sum", .draw = sum},
                    {.id = "why-wo",
                     .draw = without_projection,
                     .needs = {Measurement::projection},
                     .shows_prediction = true},
                    {.id = "cost", .draw = cost, .needs = {Measurement::projection}}},
          .question = make_question(),
          .summary_beat = "project"};
}

}  // namespace llmx::step5
