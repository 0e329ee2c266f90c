#include "app/views/parts/chain.hpp"

#include "app/views/parts/heads.hpp"

namespace llmx {

std::vector<Rect> draw_chain(Stage& stage, Rect area, const std::vector<ChainItem>& items, const char* labels) {
  constexpr float kSignRoom = 28 + kAxisRoom;
  constexpr float kTallCaptionRoom = kCaptionRoom + 16;
  const float gutter = labels != nullptr ? token_label_room(stage, 72) : 0;
  area.take_left(kAxisRoom + gutter);
  area.take_right(10 + (items.back().fed ? kAxisRoom : 0));
  area.take_bottom(kTallCaptionRoom);
  // The keys of cross-attention are other words than the rows', so they need labels of their own.
  const auto names_keys = [](const ChainItem& item) {
    return item.view.cols.name == "key" && !item.view.cols.labels.empty();
  };
  const float key_room =
      std::ranges::any_of(items, names_keys) ? std::min(token_label_room(stage, 72), 0.4F * area.h) : 0;
  area.take_bottom(key_room);
  float weights = 0;
  for (const ChainItem& item : items) weights += item.weight;
  const float unit = (area.w - kSignRoom * (items.size() - 1.0F)) / weights;

  std::vector<Rect> places;
  for (const ChainItem& item : items) {
    const TensorView& view = item.view;
    const bool first = places.empty();
    if (!first) draw_operator(stage, view.id + "/sign", {area.take_left(kSignRoom).x + 15, area.mid_y()}, item.sign);
    float height = std::min(area.h, 400.0F);
    if (view.rows.has_words()) height = rows_height(view.grid.rows(), height);
    if (view.grid.rows() == 1 && !view.rows.has_words()) height = 30;
    const Rect cells = area.take_left(unit * item.weight).at_most(INFINITY, height);
    places.push_back(cells);

    const auto faint = stage.canvas.faded(item.opacity);
    CellOptions options = item.cells;
    options.written = item.written;
    draw_cells(stage, view, cells, options);
    draw_captions(stage, view.id, view, cells.inset(0, names_keys(item) ? -key_room : 0),
                  {.room = cells.w + (&item == &items.back() ? 18 : kSignRoom - 8),
                   .gutter = first ? gutter : 0,
                   .rows_on_right = item.fed});
    if (names_keys(item))
      draw_key_labels(stage, view.id + "/keys", cells, key_room,
                      strongest_key(stage.run(), stage.run().head, stage.pointed_token()));
    if (first && labels != nullptr) draw_token_labels(stage, labels, cells, {false, gutter});
  }
  return places;
}

void draw_sliding_copy(Stage& stage, const TensorView& view, const Rect& from, const Rect& to, float t,
                       const std::string& figure) {
  const auto ghost = stage.canvas.faded(0.85F * ease(t, 0, 0.15F) * (1 - ease(t, 0.8F, 1)));
  const Rect rect = mix(from, to, ease(t, 0, 0.8F));
  const auto mask = view.causal ? std::optional<Index>(0) : std::nullopt;
  stage.canvas.add(
      view.id + "/copy", rect,
      Heatmap{view.grid, view.scale, view.gain, mask, stage.theme.masked, figure.empty() ? view.id : figure});
  stage.canvas.box(view.id + "/copy-frame", rect, {{}, view.color.a > 0 ? view.color : stage.theme.muted, 0, 2});
}

void draw_row_sweep(Stage& stage, const std::vector<Rect>& matrices, float t) {
  const auto moving = stage.canvas.faded(ease(t, 0, 0.06F) * (1 - ease(t, 0.94F, 1)));
  const auto rows = static_cast<float>(stage.run().length());
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    draw_outline(stage, fmt::format("sweep{}", i), matrices[i].row(t * (rows - 1), rows), stage.theme.accent, 2);
  }
}

void draw_profile(Stage& stage, const std::string& id, const Rect& rect, const Grid& row, const ColorScale& scale,
                  float grown) {
  const Matrix values = row.reduce(1, static_cast<Index>(std::ceil(row.cols() / std::max(1.0F, rect.w / 3))));
  const float zero = scale.from_zero ? rect.bottom() : rect.mid_y();
  for (Index i = 0; i < values.cols(); ++i) {
    const float value = values(0, i);
    const Rect slot = rect.column(i, values.cols());
    const Rect bar = slot.inset(slot.w > 5 ? 1 : 0, 0);
    const std::string bar_id = fmt::format("{}/{}", id, i);
    if (std::isinf(value)) {
      stage.canvas.box(bar_id, bar, {stage.theme.masked.faded(grown)});
      continue;
    }
    const float tip = zero - (zero - rect.y) * grown * std::clamp(value / scale.limit, -1.0F, 1.0F);
    stage.canvas.box(bar_id, Rect::between(bar.x, std::min(zero, tip), bar.right(), std::max(zero, tip)),
                     {value < 0 ? scale.negative : scale.positive});
  }
  stage.canvas.box(id + "/zero", {rect.x, zero - 0.5F, rect.w, 1}, {stage.theme.frame});
}

void draw_ranking(Stage& stage, const std::string& id, Rect area, const std::string& heading,
                  const std::vector<RankedBar>& bars, float grown) {
  Canvas& canvas = stage.canvas;
  const float pitch = std::clamp((area.h - 30) / std::max<float>(1, bars.size()), 22.0F, 36.0F);
  area = area.at_most(area.w, 30 + pitch * bars.size());
  canvas.figure({id, heading, area});
  canvas.text(id + "/heading", area.take_top(24, 6).left_middle(), heading,
              shortenable({15, {}, Align::left, true, area.w}));
  const float name_width = std::min(110.0F, area.w * 0.3F);
  for (std::size_t rank = 0; rank < bars.size() && area.h >= pitch - 0.5F; ++rank) {
    const RankedBar& bar = bars[rank];
    const std::string row_id = fmt::format("{}{}", id, rank);
    Rect row = area.take_top(pitch);
    if (bar.action) add_click(canvas, row_id, row.inset(-4, 1), bar.action);
    canvas.text(row_id + "/token", row.take_left(name_width, 6).left_middle(), bar.name,
                shortenable({14, {}, Align::left, rank == 0, name_width}));
    canvas.text(row_id + "/figure", row.take_right(56, 6).right_middle(), bar.figure, {13, {}, Align::right});
    draw_bar(canvas, row_id, row.at_most(INFINITY, pitch * 0.5F), bar.value * grown, bar.before, stage.theme.accent);
  }
}

void draw_waiting(Stage& stage, const Rect& area) {
  stage.canvas.text("waiting", area.centre(), stage.say("common.measuring"), {14, stage.theme.muted, Align::centre});
}

}  // namespace llmx
