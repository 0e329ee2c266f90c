#include "app/views/parts/projection.hpp"
#include "app/views/parts/heads.hpp"

namespace llmx {
namespace {

struct Band {
  int head;
  Cells cells;  // within the head's own rows
  Rect rect;
};

std::vector<Band> visible_bands(const Config& config, const Rect& rect, Cells window) {
  if (window.rows == 0) window = {0, 0, config.concat_width(), config.d_model};
  std::vector<Band> bands;
  for (int head = 0; head < config.heads; ++head) {
    const Index first = std::max(window.row, config.head_offset(head));
    const Index rows = std::min(window.row + window.rows, config.head_offset(head + 1)) - first;
    if (rows <= 0) continue;
    const float pitch = rect.h / window.rows;
    bands.push_back({head,
                     {first - config.head_offset(head), window.col, rows, window.cols},
                     {rect.x, rect.y + pitch * (first - window.row), rect.w, pitch * rows}});
  }
  return bands;
}

}  // namespace

Rect draw_bands(Stage& stage, Rect rect, Cells window) {
  const Rect strip = rect.take_left(kBandStrip - 2, 2);
  const TensorView whole = stage.view(Tensor::w_o);
  const auto enlarge = [ref = whole.ref](const Pointer& pointer) -> Action {
    if (pointer.wheel <= 0 || !ref) return {};
    return Action(actions::enlarge, *ref);
  };
  for (const Band& band : visible_bands(stage.config(), rect, window)) {
    const TensorView view = head_part(stage, whole, stage.run(), band.head, stage.theme);
    draw_cells(stage, view, band.rect, {.figure = "w_o", .framed = false, .window = band.cells});
    stage.canvas.drawing.controls.back().on_wheel = enlarge;
    stage.canvas.box(view.id + "/strip", {strip.x, band.rect.y, strip.w, band.rect.h},
                     {stage.theme.wash(view.color, 0.3F + 0.7F * std::min(1.0F, std::abs(view.gain)))});
    if (band.rect.h >= 8 && band.rect.y > rect.y + 0.5F) {
      stage.canvas.box(view.id + "/edge", {rect.x, band.rect.y - 0.5F, rect.w, 1}, {stage.theme.muted});
    }
  }
  stage.canvas.figure(figure_of(stage, whole, rect));
  stage.canvas.box("w_o/frame", rect, {{}, stage.theme.frame});
  if (window.rows == 0) draw_break_mark(stage, "w_o", rect, whole.grid.rows(), whole.grid.cols());
  return rect;
}

void draw_band_controls(Stage& stage, const Rect& rect, Cells window) {
  Canvas& canvas = stage.canvas;
  const Run& run = stage.run();
  const bool roomy = rect.w > 260;
  const float size_width = rect.w * (roomy ? 0.42F : 0.28F);
  const float largest = std::max(1e-9F, std::ranges::max(run.mixing.sizes) * 1.25F);
  canvas.text("bands/gain", {rect.x + 4, rect.bottom() + 10}, stage.say("labels.gain_word"), stage.note());
  canvas.text("bands/size", {rect.right() - size_width, rect.bottom() + 10},
              stage.say(roomy ? "labels.size_contribution" : "labels.size"), stage.note());

  for (const Band& band : visible_bands(run.config(), rect, window)) {
    const std::string id = fmt::format("band{}", band.head);
    const HeadId head = run.head_id(band.head);
    const float gain = stage.scene.inputs.interventions.gain(head);
    const float size = run.mixing.sizes[band.head];
    const bool has_text = band.rect.h >= kSmallText;
    Rect row = band.rect.at_most(INFINITY, 22);
    Rect bar = row.take_right(size_width, 6);
    set_tooltip(
        canvas.control(id + "/size", bar),
        stage.say("labels.head_adds_vector", {{"head", band.head},
                                              {"length", Markup(short_number(size * std::abs(run.gain(band.head))))},
                                              {"plain_length", Markup(short_number(size))}}));
    if (roomy) {
      const Rect value = bar.take_right(40, 4);
      const Rect name = row.take_left(56);
      if (has_text) {
        canvas.label(id + "/length", value, short_number(size * std::abs(run.gain(band.head))),
                     {.align = Align::right});
        canvas.label(id + "/name", name, stage.say("labels.head", {{"head", band.head}}),
                     bold(kSmallText, stage.theme.head_ink(band.head)));
      }
    }
    draw_bar(canvas, id + "/size", bar.at_most(INFINITY, std::max(1.0F, std::min(9.0F, row.h - 3))),
             size * std::abs(run.gain(band.head)) / largest, gain != 1 ? std::optional(size / largest) : std::nullopt,
             stage.theme.head(band.head));

    const Rect value = row.take_right(30, 2);
    if (has_text) {
      canvas.label(id + "/value", value, fmt::format("{:.2f}", gain),
                   {kSmallText, stage.theme.head_ink(band.head), Align::right, gain != 1});
    }
    draw_gain_slider(canvas, id + "/gain", row, {head}, stage.state, std::clamp(row.h / 2 - 1, 1.0F, 6.0F));
  }
}

void draw_head_strip(Stage& stage, int head, const Rect& cells) {
  const std::string id = fmt::format("strip{}", head);
  const Rect strip{cells.x, cells.y - kStripHeight, cells.w, kStripHeight - 1};
  stage.canvas.box(id, strip, {stage.theme.head(head)});
  const std::string name = std::to_string(head);
  if (stage.canvas.width(name, {.bold = true}) + 3 <= strip.w) {
    stage.canvas.label(id + "/name", strip, name,
                       bold(kSmallText, stage.theme.text_on(stage.theme.head(head)), Align::centre));
  }
}

void draw_share_strip(Stage& stage, const std::string& id, const Mixing& mixing, const Rect& cells) {
  constexpr int kSlots = 7;
  const Rect strip{cells.x, cells.y - kStripHeight, cells.w, kStripHeight - 1};
  const Index columns = std::min<Index>(mixing.shares.cols(), 64);
  for (Index column = 0; column < columns; ++column) {
    const Index first = column * mixing.shares.cols() / columns;
    const Eigen::VectorXf shares =
        mixing.shares.middleCols(first, (column + 1) * mixing.shares.cols() / columns - first).rowwise().sum();
    const float total = shares.sum();
    // Each slot takes the colour of the head whose share covers its middle.
    int head = 0;
    float covered = shares[0];
    if (total > 0) {
      for (int slot = 0; slot < kSlots; ++slot) {
        while (covered < total * (slot + 0.5F) / kSlots && head + 1 < shares.size()) covered += shares[++head];
        stage.canvas.box(fmt::format("{}/{}.{}", id, column, slot), strip.column(column, columns).row(slot, kSlots),
                         {stage.theme.head(head)});
      }
    }
  }
  set_tooltip(stage.canvas.control(id, strip), stage.say("labels.how_much_each"));
}

}  // namespace llmx
