#include "app/views/lesson/steps.hpp"
#include "app/views/parts/heads.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/parts/toolbar.hpp"

namespace llmx {
namespace {

/// Cells of this size have room for their digits.
constexpr Vec2 kDigitCell{54, 20};

/// Zooming narrows each axis only until its cells are large enough for digits.
class Lens {
 public:
  Lens(const Grid& grid, const Rect& rect)
      : rect_(rect),
        size_{static_cast<float>(grid.cols()), static_cast<float>(grid.rows())},
        fewest_{std::clamp(std::floor(rect.w / kDigitCell.x), 1.0F, size_.x),
                std::clamp(std::floor(rect.h / kDigitCell.y), 1.0F, size_.y)} {}

  float deepest() const { return std::max(size_.x / fewest_.x, size_.y / fewest_.y); }

  Cells window(const Enlargement& enlarged) const {
    const Vec2 span = span_at(enlarged.zoom);
    const auto start = [](float centre, float count, float size) {
      return std::lround(std::clamp(centre * size - count / 2, 0.0F, size - count));
    };
    return {start(enlarged.centre_y, span.y, size_.y), start(enlarged.centre_x, span.x, size_.x), std::lround(span.y),
            std::lround(span.x)};
  }

  /// Keeps what is under `anchor` there, and then shifts by `drag`.
  Action change(float factor, Vec2 anchor, Vec2 drag = {}) const {
    return [=, lens = *this](AppState& state) {
      if (state.scene.view.enlarged) lens.apply(*state.scene.view.enlarged, factor, anchor, drag);
    };
  }

 private:
  Vec2 span_at(float zoom) const {
    return {std::round(std::max(fewest_.x, size_.x / zoom)), std::round(std::max(fewest_.y, size_.y / zoom))};
  }

  void apply(Enlargement& enlarged, float factor, Vec2 anchor, Vec2 drag) const {
    const Vec2 before = span_at(enlarged.zoom);
    enlarged.zoom = std::clamp(enlarged.zoom * factor, 1.0F, deepest());
    const Vec2 after = span_at(enlarged.zoom);
    const auto move = [](float centre, float offset, float shift, float old_span, float span, float size) {
      return std::clamp(centre + (offset * (old_span - span) - shift * span) / size, span / size / 2,
                        1 - span / size / 2);
    };
    const Vec2 offset = anchor - rect_.centre();
    enlarged.centre_x = move(enlarged.centre_x, offset.x / rect_.w, drag.x / rect_.w, before.x, after.x, size_.x);
    enlarged.centre_y = move(enlarged.centre_y, offset.y / rect_.h, drag.y / rect_.h, before.y, after.y, size_.y);
  }

  Rect rect_;
  Vec2 size_, fewest_;
};

void draw_toolbar(Stage& stage, Rect row, const Lens& lens, const Enlargement& enlarged, Vec2 centre) {
  Canvas& canvas = stage.canvas;
  const bool can_grow = enlarged.zoom < lens.deepest();
  take_button(canvas, "enlarged/close", row, Align::right,
              button_for(stage, "labels.close", assign(&View::enlarged, {}), Icon::close));
  take_button(canvas, "enlarged/digits", row, Align::right,
              button_for(stage, "labels.numbers", can_grow ? lens.change(1e6F, centre) : Action()));
  take_button(canvas, "enlarged/in", row, Align::right,
              button_for(stage, "labels.zoom_in", can_grow ? lens.change(2, centre) : Action(), Icon::plus));
  take_button(
      canvas, "enlarged/out", row, Align::right,
      button_for(stage, "labels.zoom_out", enlarged.zoom > 1 ? lens.change(0.5F, centre) : Action(), Icon::minus));
  take_button(canvas, "enlarged/whole", row, Align::right,
              button_for(stage, "labels.whole_matrix", enlarged.zoom > 1 ? lens.change(0, centre) : Action()));
  take_layer_picker(canvas, stage, row);
  canvas.best_fit("enlarged/hint", row.left_middle(), {stage.say("labels.scroll_zoom_drag"), ""},
                  stage.note(Align::left, row.w));
}

}  // namespace

void draw_enlargement(Stage& stage, const Enlargement& enlargement) {
  Canvas& canvas = stage.canvas;
  const TensorRef& ref = enlargement.matrix;
  const bool banded = ref.tensor == Tensor::w_o;
  const TensorView view = stage.view(ref.tensor, banded ? kAllHeads : ref.head);
  Rect area = stage.area;
  const Rect toolbar = stage.is_lean() ? Rect() : area.take_top(30, 4);
  draw_heading(stage, view.id, view, area.take_top(22, 8), view.shape());

  if (ref.tensor == Tensor::pattern) {
    Rect row = area.take_bottom(22, 4).at_most(340, 22);
    const HeadId head = stage.run().head_id(ref.head);
    canvas.label("enlarged/gain", row.take_left(76),
                 stage.say("labels.gain", {{"gain", number(stage.scene.inputs.interventions.gain(head))}}),
                 {kNoteText});
    draw_gain_slider(canvas, fmt::format("gain{}", ref.head), row, {head}, stage.state);
  }
  const float token_room = token_label_room(stage, 96);
  area.take_left(view.rows.has_words() ? token_room : 44);
  area.take_bottom(view.cols.has_words() ? std::min(token_room, 72.0F) : 22);
  const Rect controls = banded ? area.take_right(std::max(270.0F, area.w * 0.34F), 16) : area.take_right(16);
  // All of it has its true shape. Nearer, cells are wide for their digits, and take all the room.
  const Rect room = area.at_most(96.0F * view.grid.cols(), 64.0F * view.grid.rows());
  const Rect cells = enlargement.zoom > 1 ? room : largest_place(view.grid, room);
  const Lens lens(view.grid, room);
  const Cells window = lens.window(enlargement);

  const std::size_t first_control = canvas.drawing.controls.size();
  if (banded) {
    draw_bands(stage, Rect::between(cells.x - kBandStrip, cells.y, cells.right(), cells.bottom()), window);
  } else {
    draw_cells(stage, view, cells, {.window = window});
  }
  for (Control& control : std::span(canvas.drawing.controls).subspan(first_control)) {
    control.on_wheel = [lens](const Pointer& pointer) {
      return lens.change(std::pow(1.3F, pointer.wheel), pointer.at);
    };
    control.on_drag = [lens](const Pointer& pointer) { return lens.change(1, pointer.at, pointer.moved); };
  }
  if (banded) draw_band_controls(stage, {controls.x, cells.y, controls.w, cells.h}, window);

  if (view.rows.has_words()) {
    draw_token_labels(
        stage, "enlarged/rows", cells,
        {false, token_room, {}, window.row, window.rows, view.rows.is_tokens ? nullptr : &view.rows.labels});
  } else {
    draw_index_labels(stage, cells, window.row, window.rows, false);
  }
  if (view.cols.has_words()) {
    draw_token_labels(
        stage, "enlarged/cols", cells,
        {true,
         std::min(token_room, 72.0F),
         {},
         window.col,
         window.cols,
         view.cols.is_tokens ? nullptr : &view.cols.labels,
         false,
         attended_keys(stage.run().shown_layer().patterns[std::max(0, ref.head)].row(stage.pointed_token()))});
  } else {
    draw_index_labels(stage, cells, window.col, window.cols, true);
  }
  if (!stage.is_lean()) draw_toolbar(stage, toolbar, lens, enlargement, cells.centre());
}

}  // namespace llmx
