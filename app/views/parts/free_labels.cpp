#include "app/views/parts/free_labels.hpp"

namespace llmx {

Rect FreeLabels::bounds_of(Vec2 anchor, std::string_view markup, const TextStyle& style) {
  const float width = canvas.width(markup, style);
  if (width > style.max_width && !style.may_be_shortened) return {};
  const float length = std::min(width, style.max_width);
  const float start = -length * static_cast<float>(style.align) / 2;
  // Raised and lowered letters reach beyond the line.
  const float height = style.size * (markup.find('{') == std::string_view::npos ? 1 : 1.45F);
  return style.vertical ? Rect{anchor.x - height / 2, anchor.y - start - length, height, length}
                        : Rect{anchor.x + start, anchor.y - height / 2, length, height};
}

bool FreeLabels::reserve(const Rect& rect) {
  const Rect inside = rect.intersect(area_);
  if (rect.empty() || inside.w < rect.w - 0.01F || inside.h < rect.h - 0.01F) return false;
  if (std::ranges::any_of(taken_, [&](const Rect& other) { return !other.intersect(rect).empty(); })) return false;
  taken_.push_back(rect.w > rect.h ? rect.inset(-2, 0) : rect);
  return true;
}

std::optional<Rect> FreeLabels::offer(const std::string& id, Vec2 anchor, std::string_view markup,
                                      const TextStyle& style) {
  if (!area_.contains(anchor) || style.max_width < style.size || !reserve(bounds_of(anchor, markup, style)))
    return std::nullopt;
  return canvas.text(id, anchor, markup, style);
}

std::optional<Rect> FreeLabels::offer_beside(const std::string& id, Vec2 point, std::string_view markup,
                                             TextStyle style) {
  const Align preferred = style.align;
  for (const float lines : {0.0F, -1.0F, 1.0F, -2.0F, 2.0F}) {
    for (const Align side : {preferred, preferred == Align::left ? Align::right : Align::left}) {
      style.align = side;
      const Vec2 anchor = point + Vec2{side == Align::left ? 9.0F : -9.0F, lines * (style.size + 1)};
      if (const auto bounds = offer(id, anchor, markup, style)) return bounds;
    }
  }
  return std::nullopt;
}

std::optional<Rect> FreeLabels::offer_on_paper(const std::string& id, Vec2 anchor, std::string_view markup,
                                               const TextStyle& style) {
  if (!area_.contains(anchor)) return std::nullopt;
  const Rect bounds = bounds_of(anchor, markup, style);
  if (!reserve(bounds)) return std::nullopt;
  const auto over_digits = canvas.overlay();
  canvas.box(id + "/paper", bounds.inset(-4, -2), {canvas.theme.panel.faded(0.94F), {}, 4});
  return canvas.text(id, anchor, markup, style);
}

}  // namespace llmx
