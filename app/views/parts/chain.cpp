#include "app/views/parts/chain.hpp"

namespace llmx {
namespace {

constexpr float kSignRoom = 28 + kAxisRoom;
constexpr float kTallCaptionRoom = kCaptionRoom + 16;
constexpr float kLeastCaptionWidth = 100;
constexpr float kThinnestRow = 16;  // so that a lone row can be seen and clicked

bool has_keys(const ChainItem& item) { return item.view.ref && info_of(item.view.ref->tensor).cols == Dimension::key; }

/// The matrices of one line of an equation, and the room around them.
struct ChainLine {
  std::span<const ChainItem> items;
  float key_room = 0;

  float signs() const { return kSignRoom * (items.size() - 1.0F); }
  /// A narrow matrix still needs room for its captions.
  float slot(const ShapeScale& scale, const ChainItem& item, float room) const {
    return std::max(scale.length(item.view.grid.cols()),
                    std::min(kLeastCaptionWidth, (room - signs()) / (items.size() + 1)));
  }
  float width(const ShapeScale& scale, float room) const {
    float total = signs();
    for (const ChainItem& item : items) total += slot(scale, item, room);
    return total;
  }
  /// Above the line through the middles of its matrices, and below it.
  std::pair<float, float> reach(const ShapeScale& scale) const {
    float above = 24;  // half of a row axis's name
    float below = 0;
    for (const ChainItem& item : items) {
      const float half = scale.length(item.view.grid.rows()) / 2;
      above = std::max(above, half);
      below = std::max(below, half + (has_keys(item) ? key_room : 0));
    }
    return {above, below + kTallCaptionRoom};
  }
};

struct ChainLayout {
  ChainLayout(const Run& run, std::vector<ChainLine> its_lines, const Rect& area)
      : lines(std::move(its_lines)), scale(ShapeScale::largest(run, [&](const ShapeScale& trial) {
          return height(trial) <= area.h &&
                 std::ranges::all_of(lines, [&](const ChainLine& line) { return line.width(trial, area.w) <= area.w; });
        })) {}

  float height(const ShapeScale& at) const {
    float total = 0;
    for (const ChainLine& line : lines) total += line.reach(at).first + line.reach(at).second;
    return total;
  }

  std::vector<ChainLine> lines;
  ShapeScale scale;
};

/// Two lines only where they make the matrices clearly larger.
ChainLayout lay_out_chain(const Run& run, std::span<const ChainItem> items, const Rect& area, float key_room) {
  ChainLayout single(run, {{items, key_room}}, area);
  const auto start =
      static_cast<std::size_t>(std::ranges::find(items, true, &ChainItem::may_start_line) - items.begin());
  if (start == items.size()) return single;
  ChainLayout wrapped(run, {{items.first(start), key_room}, {items.subspan(start), key_room}}, area);
  const Index width = items.front().view.grid.cols();
  return wrapped.scale.length(width) > 1.15F * single.scale.length(width) ? wrapped : single;
}

}  // namespace

std::vector<Rect> draw_chain(Stage& stage, Rect area, const std::vector<ChainItem>& items, const char* labels) {
  const float gutter = labels != nullptr ? token_label_room(stage, 72) : 0;
  area.take_left(kAxisRoom + gutter);
  area.take_right(10 + (items.back().fed ? kAxisRoom : 0));
  const float key_room = std::min(token_label_room(stage, 64), 0.25F * area.h);
  const ChainLayout layout = lay_out_chain(stage.run(), items, area, key_room);
  area = area.at_most(area.w, layout.height(layout.scale));

  std::vector<Rect> places;
  for (const ChainLine& line : layout.lines) {
    const auto [above, below] = line.reach(layout.scale);
    Rect row = area.take_top(above + below);
    const float middle = row.y + above;
    const float spare = (area.w - line.width(layout.scale, area.w)) / line.items.size();
    for (const ChainItem& item : line.items) {
      const TensorView& view = item.view;
      const bool starts_line = &item == &line.items.front();
      const bool has_labels = places.empty() && labels != nullptr;
      if (!starts_line) row.take_left(kSignRoom);
      const Rect slot = row.take_left(line.slot(layout.scale, item, area.w) + spare);
      const Vec2 size = layout.scale.size(view.grid);
      const Rect cells = Rect::around({slot.mid_x(), middle}, size.x, std::max(size.y, kThinnestRow));
      if (!places.empty()) {
        const float x = starts_line ? cells.x - kSignRoom + 8 : (places.back().right() + cells.x - kAxisRoom) / 2 + 1;
        draw_operator(stage, view.id + "/sign", {x, middle}, item.sign);
      }
      // Captions go under the words of the keys, and under the ribbons that come from the matrix before.
      float lowered = has_keys(item) ? key_room : 0;
      if (item.fed) lowered = std::max(0.0F, places.back().bottom() - cells.bottom());
      places.push_back(cells);

      CellOptions options = item.cells;
      options.written = item.written;
      {
        const auto faint = stage.canvas.faded(item.opacity);
        draw_cells(stage, view, cells, options);
      }
      draw_captions(stage, view.id, view, cells.inset(0, -lowered),
                    {.room = slot.w + (&item == &line.items.back() ? 18 : kSignRoom - 8),
                     .gutter = has_labels ? gutter : 0,
                     .rows_on_right = item.fed});
      if (has_keys(item)) draw_key_labels(stage, view.id + "/keys", cells, key_room, stage.run().head);
      if (has_labels) draw_token_labels(stage, labels, cells, {false, gutter});
    }
  }
  return places;
}

void draw_sliding_copy(Stage& stage, const TensorView& view, const Rect& from, const Rect& to, float t,
                       const std::string& figure) {
  const auto ghost = stage.canvas.faded(0.85F * ease(t, 0, 0.15F) * (1 - ease(t, 0.8F, 1)));
  const Rect rect = mix(from, to, ease(t, 0, 0.8F));

  stage.canvas.add(
      view.id + "/copy", rect,
      Heatmap{view.grid, view.scale, view.gain, view.open, stage.theme.masked, figure.empty() ? view.id : figure});
  stage.canvas.box(view.id + "/copy-frame", rect, {{}, view.color.a > 0 ? view.color : stage.theme.muted, 0, 2});
}

void draw_row_sweep(Stage& stage, const std::vector<Rect>& matrices, float t) {
  const auto moving = stage.canvas.faded(ease(t, 0, 0.06F) * (1 - ease(t, 0.94F, 1)));
  const auto rows = static_cast<float>(stage.run().length());
  for (std::size_t i = 0; i < matrices.size(); ++i) {
    draw_outline(stage, fmt::format("sweep{}", i), matrices[i].row(t * (rows - 1), rows), stage.theme.accent, 2);
  }
}

}  // namespace llmx
