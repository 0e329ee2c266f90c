#include "app/render/vector_page.hpp"
#include "app/render/painter.hpp"

namespace llmx {
namespace {

/// A matrix with more cells than this becomes an image.
constexpr std::size_t kMostVectorCells = 10'000;

struct Tracer {
  const Element& element;
  Fonts& fonts;
  VectorPage& page;
  float scale = fonts.scale();
  Rect rect = snapped(element.rect, scale);

  Color faded(const Color& color) const { return color.faded(element.opacity); }
  Vec2 inside(float x, float y) const {
    return Vec2{element.rect.x + x * element.rect.w, element.rect.y + y * element.rect.h} * scale;
  }

  void operator()(const Box& box) const {
    if (element.rect.empty()) return;
    const Rect whole{rect.x, rect.y, std::max(rect.w, 1.0F), std::max(rect.h, 1.0F)};
    if (box.fill.a > 0 && box.radius == 0) page.fill(whole, faded(box.fill));
    if (box.fill.a > 0 && box.radius > 0) {
      Outline outline;
      outline.add_rectangle(whole, box.radius * scale);
      page.fill(outline, faded(box.fill));
    }
    if (box.stroke.a <= 0) return;
    const float width = stroke_pixels(box, scale);
    Outline outline;
    if (box.dashed) {
      for (const Rect& dash : dashes_around(whole, width, scale)) outline.add_rectangle(dash);
      return page.fill(outline, faded(box.stroke));
    }
    outline.add_rectangle(whole.inset(0.5F), box.radius * scale);
    page.stroke(outline, faded(box.stroke), width);
  }

  void operator()(const Text& text) const {
    for (const PlacedRun& run : fonts.lay_out(text.text, text.size, text.face))
      page.write(run, origin_of(element, text, scale), text.vertical, faded(text.color));
  }

  void operator()(const Path& path) const {
    if (path.points.size() < 2) return;
    Outline outline;
    outline.move(inside(path.points[0].x, path.points[0].y));
    for (const Vec2 point : std::span(path.points).subspan(1)) outline.line(inside(point.x, point.y));
    if (path.fill.a > 0) page.fill(outline, faded(path.fill));
    if (path.stroke.a > 0) page.stroke(outline, faded(path.stroke), path.width * scale);
  }

  /// An eased edge is exactly a cubic curve whose handles are a third of its length.
  void operator()(const Ribbon& ribbon) const {
    const auto at = [&](float along, float across) {
      return ribbon.horizontal ? inside(along, across) : inside(across, along);
    };
    if (element.rect.empty()) return;
    const float fringe = 0.5F / (scale * (ribbon.horizontal ? element.rect.h : element.rect.w));
    Outline outline;
    outline.move(at(0, ribbon.from_start - fringe));
    outline.curve(at(1 / 3.0F, ribbon.from_start - fringe), at(2 / 3.0F, ribbon.to_start - fringe),
                  at(1, ribbon.to_start - fringe));
    outline.line(at(1, ribbon.to_end + fringe));
    outline.curve(at(2 / 3.0F, ribbon.to_end + fringe), at(1 / 3.0F, ribbon.from_end + fringe),
                  at(0, ribbon.from_end + fringe));
    page.fill(outline, faded(ribbon.color));
  }

  void operator()(const Heatmap& heatmap) const {
    const Rect visible = rect.intersect(clip_of(element, scale));
    if (visible.empty() || heatmap.grid.rows() * heatmap.grid.cols() == 0) return;
    const TexelLayout layout(heatmap.grid, rect);
    const Cells texels = layout.texels_in(visible);
    const Image image = shade(layout.peaks(texels), shading_of(heatmap, layout.block(), texels));
    const Rect whole = layout.place_of(texels);
    page.group(visible, element.opacity, [&] {
      if (image.pixels.size() > kMostVectorCells) {
        page.place(image, whole, VectorPage::Edges::sharp);
      } else {
        trace_cells(image, whole);
      }
    });
  }

  void operator()(const Bitmap& bitmap) const { page.place(*bitmap.image, rect, VectorPage::Edges::smooth); }

  /// Each cell reaches a little under the next ones, or a viewer would show seams between them.
  void trace_cells(const Image& image, const Rect& whole) const {
    for (int row = 0; row < image.height; ++row) {
      const auto line = std::span(image.pixels).subspan(static_cast<std::size_t>(row) * image.width, image.width);
      for (int first = 0, end = 0; first < image.width; first = end) {
        while (end < image.width && line[end] == line[first]) ++end;
        const Rect cell = whole.row(row, image.height).column(first, image.width);
        page.fill(Rect{cell.x, cell.y, cell.w * (end - first + 0.5F), cell.h * 1.5F}, to_color(line[first]));
      }
    }
  }
};

}  // namespace

void Outline::add_rectangle(const Rect& rect, float radius) {
  radius = std::min({radius, rect.w / 2, rect.h / 2});
  const std::array<Vec2, 4> corners = corners_of(rect);
  const std::array<Vec2, 4> onwards = {{{1, 0}, {0, 1}, {-1, 0}, {0, -1}}};
  constexpr float kHandle = 0.4477F;  // from the corner, for a quarter circle
  for (std::size_t i = 0; i < 4; ++i) {
    const Vec2 before = onwards.at((i + 3) % 4) * -radius;
    const Vec2 after = onwards.at(i) * radius;
    if (i == 0) {
      move(corners[0] + before);
    } else {
      line(corners.at(i) + before);
    }
    if (radius > 0) curve(corners.at(i) + before * kHandle, corners.at(i) + after * kHandle, corners.at(i) + after);
  }
  close();
}

void trace_drawing(const Drawing& drawing, Fonts& fonts, VectorPage& page) {
  for (const Element& element : drawing.elements) {
    if (!is_painted(element)) continue;
    const auto trace = [&] { std::visit(Tracer{element, fonts, page}, element.shape); };
    const Rect reach = element.rect.inset(-2);
    if (element.clip.contains({reach.x, reach.y}) && element.clip.contains({reach.right(), reach.bottom()})) {
      trace();
    } else {
      page.group(snapped(element.clip, fonts.scale()), 1, trace);
    }
  }
}

}  // namespace llmx
