#include "app/views/figures.hpp"

#include <fmt/ranges.h>
#include <charconv>
#include "app/state/presenting.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/projection.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/panels.hpp"
#include "core/base/platform.hpp"

namespace llmx {
namespace {

constexpr int kLargestSide = 16384;

bool is_whole_projection(const TensorView& view) {
  return view.ref && view.ref->tensor == Tensor::w_o && view.ref->head == kAllHeads;
}

std::optional<TensorRef> matrix_named(const std::string& id, int layer) {
  const std::size_t digits = id.find_last_not_of("0123456789") + 1;
  const auto name = std::ranges::find(kTensorNames, id.substr(0, digits));
  if (name == kTensorNames.end()) return std::nullopt;
  TensorRef ref{static_cast<Tensor>(name - kTensorNames.begin()), layer};
  const bool has_head = digits < id.size();
  if (has_head && std::from_chars(id.data() + digits, id.data() + id.size(), ref.head).ec != std::errc())
    return std::nullopt;
  return ref;
}

}  // namespace

PixelSize parse_size(const std::string& text) {
  PixelSize size;
  const char* end = text.data() + text.size();
  const char* cross = std::from_chars(text.data(), end, size.width).ptr;
  const bool well_formed =
      cross != end && (*cross == 'x' || *cross == 'X') && std::from_chars(cross + 1, end, size.height).ptr == end;
  if (!well_formed || size.width < 320 || size.height < 180 || std::max(size.width, size.height) > kLargestSide) {
    throw Error("\"{}\" is not a size. Write WIDTHxHEIGHT, from 320x180 to {}x{}.", text, kLargestSide, kLargestSide);
  }
  return size;
}

float parse_width(const std::string& text) {
  const std::map<std::string, float> points_in = {{"mm", 72 / 25.4F}, {"cm", 72 / 2.54F}, {"in", 72.0F}, {"pt", 1.0F}};
  float amount = 0;
  const std::string unit = trimmed(read_float(text, amount).ptr);
  const float points = points_in.contains(unit) ? amount * points_in.at(unit) : 0;
  if (points >= 49.9F * points_in.at("mm") && points <= 400.1F * points_in.at("mm")) return points;
  throw Error("\"{:.40}\" is not a width. Write one from 50mm to 400mm, such as 85mm, 17cm or 3.3in.", text);
}

float parse_color_range(const std::string& text) {
  float range = 0;
  const char* end = text.data() + text.size();
  if (read_float(text, range).ptr == end && range > 0 && std::isfinite(range)) return range;
  throw Error("\"{:.40}\" is not a colour range. Write a positive number, such as 2 for −2 to 2.", text);
}

Figure find_figure(const Context& context, const Theme& theme, const Drawing& screen, const std::string& id) {
  if (const auto found = std::ranges::find(screen.figures, id, &Figure::id); found != screen.figures.end())
    return *found;
  if (const auto ref = matrix_named(id, context.run().layer); ref && is_available(context.run(), *ref)) {
    return figure_of(context, view_of(context, context.results.run.value, *ref, theme), {});
  }
  std::set<std::string> ids;
  for (const Figure& figure : screen.figures) ids.insert(figure.id);
  throw Error(
      "There is no figure \"{}\". Choose {}, {} or {}; one of this screen's: {}; or any matrix: {}. A head's number "
      "follows the name, as in pattern2.",
      id, kStageAlone, kAsPresented, kWholeScreen, fmt::join(ids, ", "), fmt::join(kTensorNames, ", "));
}

Drawing draw_stage_alone(Context context, Canvas canvas, Vec2 size) {
  context.audience = Audience::print;
  context.marks_choice = false;
  const Rect page{0, 0, size.x, size.y};
  if (context.scene.shows_slide()) {
    draw_plain_slide(canvas, *presenting::current_slide(context.state), page);
  } else {
    draw_stage(canvas, with_deck_caption(context), page.inset(14, 8));
  }
  return std::move(canvas.drawing);
}

Drawing draw_lab_figure_alone(Context context, Canvas canvas, Vec2 size) {
  context.audience = Audience::print;
  context.marks_choice = false;
  Stage stage{context, canvas, canvas.theme, Rect{0, 0, size.x, size.y}.inset(5), context.scene.moment};
  draw_lab_picture(stage);
  return std::move(canvas.drawing);
}

Drawing draw_matrix_alone(Context context, Canvas canvas, const Figure& figure, Vec2 size) {
  context.audience = Audience::print;
  Stage stage{context, canvas, canvas.theme, Rect{0, 0, size.x, size.y}.inset(14, 10), context.scene.moment};
  TensorView view = *figure.matrix;
  view.title = context.figure_style.title.empty() ? figure.title : literal(context.figure_style.title);
  view.scale.limit = context.figure_style.range.value_or(view.scale.limit);
  const std::vector<std::string> rows =
      view.rows.is_tokens ? axis_labels(stage.run(), view.rows, view.grid.rows()) : view.rows.labels;
  const std::vector<std::string> cols =
      view.cols.is_tokens ? axis_labels(stage.run(), view.cols, view.grid.cols()) : view.cols.labels;
  const auto room_for = [&](const std::vector<std::string>& labels, float plain) {
    float widest = labels.empty() ? plain : 0;
    for (const std::string& label : labels) widest = std::max(widest, canvas.width(literal(label), {.bold = true}) + 7);
    return std::min(widest, 110.0F);
  };

  Rect area = stage.area;
  draw_heading(stage, view.id, view, area.take_top(22, 8), view.shape());
  const float left = area.take_left(room_for(rows, 48)).w;
  const float below = area.take_bottom(room_for(cols, 22)).h;
  area.take_right(10);
  const Rect cells = largest_place(view.grid, area);
  if (is_whole_projection(view)) {
    draw_bands(stage, Rect::between(cells.x - kBandStrip, cells.y, cells.right(), cells.bottom()));
  } else {
    draw_cells(stage, view, cells, {.marks_token = false});
  }
  for (const bool columns : {false, true}) {
    const std::vector<std::string>& labels = columns ? cols : rows;
    const Index count = columns ? view.grid.cols() : view.grid.rows();
    if (labels.empty()) {
      draw_index_labels(stage, cells, 0, count, columns);
    } else {
      draw_token_labels(stage, columns ? "cols" : "rows", cells,
                        {columns, columns ? below : left, -1, 0, count, &labels});
    }
  }
  return std::move(canvas.drawing);
}

Matrix matrix_values(const Run& run, const TensorView& view) {
  Matrix values = view.gain * view.grid.read();
  if (is_whole_projection(view)) {
    for (int head = 0; head < run.config().heads; ++head) {
      values.middleRows(run.config().head_offset(head), run.config().d_k) *= run.gain(head);
    }
  }
  return values;
}

std::vector<std::string> axis_labels(const Run& run, const Axis& axis, Index count) {
  if (!axis.is_tokens && !axis.is_vocabulary) return axis.labels;
  std::vector<std::string> labels;
  labels.reserve(count);
  for (Index at = 0; at < count; ++at)
    labels.push_back(axis.is_tokens ? run.tokens[at].label
                                    : token_label(run.model->vocabulary, static_cast<TokenId>(at)));
  return labels;
}

}  // namespace llmx
