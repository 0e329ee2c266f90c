#include "app/drawing/canvas.hpp"
#include "app/drawing/transforms.hpp"

namespace llmx {

Canvas::Scope::Scope(Canvas& canvas, float opacity, const Rect& clip, int layer, std::optional<std::string> prose)
    : canvas_(canvas), opacity_(canvas.opacity_), clip_(canvas.clip_), layer_(canvas.layer_), prose_(canvas.prose_) {
  if (prose) canvas.prose_ = std::move(prose);
  canvas.opacity_ *= opacity;
  if (clip != kEverywhere) canvas.clip_ = clip.intersect(canvas.clip_);
  canvas.layer_ = layer;
}

Canvas::Scope::~Scope() {
  canvas_.opacity_ = opacity_;
  canvas_.clip_ = clip_;
  canvas_.layer_ = layer_;
  canvas_.prose_ = std::move(prose_);
}

Canvas::Scope Canvas::modal() {
  drawing = {.elements = std::move(drawing.elements), .figures = std::move(drawing.figures), .is_dialog = true};
  return {*this, 1, kEverywhere, 1, ""};
}

Canvas Canvas::blank_to_magnify(float factor) const {
  Canvas other(measurer_, theme);
  other.magnification_ = magnification_ * factor;
  other.is_narrow = is_narrow;
  return other;
}

Element& Canvas::add(std::string id, const Rect& rect, decltype(Element::shape) shape) {
  Element& element = drawing.elements.emplace_back(std::move(id), rect, std::move(shape), opacity_, clip_);
  element.layer = layer_;
  return element;
}

Element& Canvas::dot(std::string id, Vec2 centre, float radius, const Color& fill, const Color& stroke, float width) {
  return box(std::move(id), Rect::around(centre, 2 * radius, 2 * radius), {fill, stroke, radius, width});
}

Element& Canvas::path(std::string id, std::vector<Vec2> points, const Color& stroke, float width, const Color& fill) {
  Vec2 low = points.empty() ? Vec2() : points.front();
  Vec2 high = low;
  for (const Vec2 point : points) {
    low = {std::min(low.x, point.x), std::min(low.y, point.y)};
    high = {std::max(high.x, point.x), std::max(high.y, point.y)};
  }
  const Rect bounds = Rect::between(low.x, low.y, high.x, high.y);
  for (Vec2& point : points) {
    point = {bounds.w > 0 ? (point.x - low.x) / bounds.w : 0, bounds.h > 0 ? (point.y - low.y) / bounds.h : 0};
  }
  return add(std::move(id), bounds, Path{std::move(points), stroke, fill, width});
}

void Canvas::arrow(const std::string& id, Vec2 from, Vec2 to, const Color& color, float width) {
  const Vec2 span = to - from;
  const Vec2 along = span * ((4 + 2 * width) / std::max(1e-3F, std::hypot(span.x, span.y)));
  const Vec2 across{-along.y / 2, along.x / 2};
  path(id, {from, to - along}, color, width);
  path(id + "/tip", {to, to - along + across, to - along - across}, {}, 1, color);
}

Element& Canvas::ribbon(std::string id, const Rect& from, const Rect& to, const Color& color, bool horizontal) {
  const auto across = [horizontal](const Rect& rect) {
    return horizontal ? Vec2{rect.y, rect.bottom()} : Vec2{rect.x, rect.right()};
  };
  const Vec2 source = across(from);
  const Vec2 target = across(to);
  const float low = std::min(source.x, target.x);
  const float high = std::max({source.y, target.y, low + 1e-3F});
  const auto share = [&](float at) { return (at - low) / (high - low); };
  const Rect bounds =
      horizontal ? Rect::between(from.right(), low, to.x, high) : Rect::between(low, from.bottom(), high, to.y);
  return add(std::move(id), bounds,
             Ribbon{share(source.x), share(source.y), share(target.x), share(target.y), color, horizontal});
}

Control& Canvas::control(std::string id, const Rect& rect) {
  const Rect visible = clip_ == kEverywhere ? rect : rect.intersect(clip_);
  Control& control = drawing.controls.emplace_back(std::move(id));
  if (opacity_ > 0.5F) std::tie(control.rect, control.whole) = std::tie(visible, rect);
  control.passages_before = drawing.passages.size();
  return control;
}

void Canvas::figure(Figure figure) {
  if (opacity_ > 0.5F) drawing.figures.push_back(std::move(figure));
}

void Canvas::describe(Passage passage) {
  if (opacity_ > 0) drawing.passages.push_back(std::move(passage));
}

void Canvas::describe_text(const std::string& id, std::string_view markup, Role role) {
  if (markup.empty() || role == Role::button || (role == Role::none && !prose_)) return;
  if (role != Role::none) return describe({role, id, std::string(markup)});
  const std::string own = prose_ && !prose_->empty() ? *prose_ : id;
  if (drawing.passages.empty() || drawing.passages.back().id != own)
    return describe({Role::paragraph, own, std::string(markup)});
  drawing.passages.back().text.append(" ").append(markup);
}

void Canvas::reserve() {
  drawing.elements.reserve(2048);
  drawing.controls.reserve(512);
}

void Canvas::append(Drawing other) {
  if (clip_ != kEverywhere) other = clipped_to(std::move(other), clip_);
  for (Control& control : other.controls) control.passages_before += drawing.passages.size();
  std::ranges::move(other.figures, std::back_inserter(drawing.figures));
  std::ranges::move(other.passages, std::back_inserter(drawing.passages));
  if (other.text_box) drawing.text_box = std::move(other.text_box);
  drawing.elements.insert(drawing.elements.end(), std::move_iterator(other.elements.begin()),
                          std::move_iterator(other.elements.end()));
  drawing.controls.insert(drawing.controls.end(), std::move_iterator(other.controls.begin()),
                          std::move_iterator(other.controls.end()));
}

}  // namespace llmx
