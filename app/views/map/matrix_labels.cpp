#include "app/views/map/matrix_labels.hpp"

namespace llmx {
namespace {

constexpr float kLineRoom = 14;  // for a line of small text

std::string unit_of(const MapStage& map, const PlacedMatrix& placed) {
  return map.stage.say(placed.matrix.kind == MapMatrix::Kind::weight ? "map.unit.weights" : "map.unit.numbers");
}

/// Near the top of what is in view: on two lines, or else reading upwards.
void draw_table_title(const MapStage& map, const PlacedMatrix& placed, const std::string& title) {
  const Rect seen = placed.rect.intersect(map.view.area());
  const TextStyle style{kNoteText, {}, Align::centre, true, seen.w - 2};
  const std::size_t space = title.find(' ');
  const std::string first = title.substr(0, space);
  if (seen.h < 100 || std::max(map.canvas.width(first, style), map.canvas.width(placed.shape())) > style.max_width) {
    map.labels.offer(
        placed.id + "/title", {seen.mid_x(), seen.y + 10},
        fmt::format("*{}*  {} {}", title, placed.shape(), seen.h > 300 ? unit_of(map, placed) : ""),
        {.size = seen.w > 24 ? 13 : kSmallText, .align = Align::right, .max_width = seen.h - 14, .vertical = true});
    return;
  }
  Rect lines = seen.inset(0, 24);
  map.labels.offer(placed.id + "/title", lines.take_top(17).centre(), first, style);
  if (space != std::string::npos)
    map.labels.offer(placed.id + "/title-end", lines.take_top(17).centre(), title.substr(space + 1), style);
  map.labels.offer(placed.id + "/size", lines.take_top(20).centre(), placed.shape(), map.stage.note(Align::centre));
  map.labels.offer(placed.id + "/unit", lines.take_top(12).centre(), unit_of(map, placed),
                   map.stage.note(Align::centre, seen.w));
}

}  // namespace

void draw_plain_title(const MapStage& map, const PlacedMatrix& placed) {
  const Rect& rect = placed.rect;
  if (rect.w < kLineRoom || (!placed.matrix.parameter.empty() && rect.h < kLineRoom)) return;
  const std::string title = map_title(map, placed.matrix);
  if (rect.h < kLineRoom) {
    if (placed.matrix.room_above * placed.cell >= 12)
      map.labels.offer(placed.id + "/title", {rect.x, rect.y - 7}, title,
                       map.stage.note(Align::left, rect.w + placed.room));
    return;
  }
  if (rect.h > 5 * rect.w) return draw_table_title(map, placed, title);

  const Rect seen = rect.intersect(map.view.area());
  const bool is_weight = placed.matrix.kind == MapMatrix::Kind::weight;
  if (is_weight && map.config.d_model * placed.cell < 30) {
    if (placed.matrix.is(Tensor::w_in))
      map.labels.offer(placed.id + "/title", seen.centre(), map.stage.say("map.step6"),
                       map.stage.note(Align::centre, rect.w));
    return;
  }

  const TextStyle style{is_weight && rect.w > 60 ? kBodyText : kSmallText, {}, Align::centre, is_weight, rect.w - 2};
  const bool shows_size = seen.h >= 44 && map.canvas.width(placed.shape()) <= style.max_width;
  map.labels.offer(placed.id + "/title", seen.centre() - Vec2{0, shows_size ? 12.0F : 0.0F}, title, style);
  if (!shows_size) return;
  const TextStyle small{.color = placed.matrix.is(Tensor::w_o) ? map.theme.ink : map.theme.muted,
                        .align = Align::centre,
                        .max_width = rect.w};
  map.labels.offer(placed.id + "/size", seen.centre() + Vec2{0, 7}, placed.shape(), small);
  if (seen.h >= 56) map.labels.offer(placed.id + "/unit", seen.centre() + Vec2{0, 21}, unit_of(map, placed), small);
}

void draw_open_title(const MapStage& map, const PlacedMatrix& placed, const TensorView& view) {
  const Rect seen = placed.rect.intersect(map.view.area());
  const bool fits_above = placed.matrix.room_above * placed.cell >= 17 && seen.y - 20 >= map.view.area().y;
  if (!fits_above && (seen.h < 40 || seen.w < 60)) return;
  const TextStyle style{.size = seen.w > 240 ? 14 : kSmallText, .max_width = seen.w + (fits_above ? placed.room : -12)};
  const std::string limit = short_number(view.scale.limit);
  const std::string colours =
      map.stage.say("map.colours", {{"low", view.scale.from_zero ? "0" : "−" + limit}, {"high", limit}});
  const std::string name = fmt::format("*{}*", view.title);
  const auto length = [&](Index count, const Axis& axis, const char* noun) {
    return map.stage.count(count, axis.is_tokens || axis.is_vocabulary ? "token" : noun);
  };
  const std::string sized =
      fmt::format("{}  {} × {}", name, length(placed.rows, view.rows, "row"), length(placed.cols, view.cols, "column"));
  const float inset = seen.x > placed.rect.x ? 104 : 8;  // clear of the rows' labels
  for (const std::string& title :
       {seen.w >= 420 ? fmt::format("{}   {}", sized, colours) : sized, sized, name + "  " + placed.shape(), name}) {
    if (fits_above ? map.labels.offer(placed.id + "/title", {seen.x, seen.y - 9}, title, style)
                   : map.labels.offer_on_paper(placed.id + "/title", {seen.x + inset, seen.y + 14}, title, style))
      return;
  }
}

void draw_axis(const MapStage& map, const PlacedMatrix& placed, Side side, const AxisWords& words,
               std::optional<Index> favourite) {
  const bool of_columns = side == Side::columns;
  if (placed.room < (words ? 30 : 22) || (!words && placed.cell < 24) || (of_columns ? placed.cols : placed.rows) == 1)
    return;
  const Rect& area = map.view.area();
  const Rect seen = placed.rect.intersect(area);
  const float depth = words ? std::min(placed.room, kWordAxisRoom) : (of_columns ? 22.0F : kNumberAxisRoom);
  const Rect strip = of_columns ? Rect{seen.x, std::min(placed.rect.bottom() + 2, area.bottom() - depth), seen.w, depth}
                                : Rect{std::max(placed.rect.x - depth - 4, area.x), seen.y, depth, seen.h};
  const bool covers_cells = !strip.intersect(placed.rect).empty();
  if (seen.empty() || (covers_cells && (placed.cell < 16 || (of_columns ? seen.h : seen.w) < 3 * depth))) return;

  const Canvas::Scope over_digits(map.labels.canvas, 1, kEverywhere, covers_cells ? 1 : 0);
  const std::string id = fmt::format("{}/{}", placed.id, of_columns ? "column" : "row");
  if (covers_cells) map.canvas.box(id, strip, {map.theme.panel});
  const auto offer = [&](Index at) {
    const Rect cell = placed.place_of({at, at, 1, 1});
    const bool is_strong = at == favourite;
    TextStyle style = shortenable({kSmallText, is_strong ? map.theme.ink : map.theme.muted, Align::right, is_strong,
                                   depth - 4, of_columns && words});
    Vec2 anchor = of_columns ? Vec2{cell.mid_x(), strip.y + 3} : Vec2{strip.right() - 3, cell.mid_y()};
    if (of_columns && !words) {
      style = map.stage.note(Align::centre);
      anchor.y = strip.mid_y();
    }
    map.labels.offer(id + std::to_string(at), anchor, words ? words(at) : std::to_string(at), style);
  };
  if (favourite) offer(*favourite);
  if (placed.cell < 4) return;
  const Cells cells = placed.cells_in(area);
  const auto stride = static_cast<Index>(std::ceil(kSmallText / placed.cell));
  const Index first = of_columns ? cells.col : cells.row;
  for (Index at = ceil_div(first, stride) * stride; at < first + (of_columns ? cells.cols : cells.rows); at += stride) {
    if (at != favourite) offer(at);
  }
}

}  // namespace llmx
