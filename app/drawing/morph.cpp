#include "app/drawing/transforms.hpp"

#include <unordered_map>

namespace llmx {
namespace {

// What leaves is gone before anything moves, and what arrives comes once all is in place.
constexpr float kLeft = 0.2F;
constexpr float kArriving = 0.8F;
constexpr float kHandOver = 0.1F;

using Places = std::unordered_map<std::string, const Element*>;

Places index_by_id(const Drawing& drawing) {
  Places places;
  places.reserve(drawing.elements.size());
  for (const Element& element : drawing.elements) places.emplace(element.id, &element);
  return places;
}

const Element* find(const Places& places, const std::string& id) {
  const auto found = places.find(id);
  return found == places.end() ? nullptr : found->second;
}

/// Whether one can turn into the other without a jump.
bool continues(const Element& a, const Element& b) {
  if (a.shape.index() != b.shape.index()) return false;
  if (const auto* text = std::get_if<Text>(&a.shape)) {
    const Text& other = std::get<Text>(b.shape);
    const bool stays =
        std::abs(a.rect.x - b.rect.x) + std::abs(a.rect.y - b.rect.y) < 0.01F && text->size == other.size;
    return text->text == other.text && text->vertical == other.vertical && (stays || (a.travels && b.travels));
  }
  if (const auto* path = std::get_if<Path>(&a.shape))
    return path->points.size() == std::get<Path>(b.shape).points.size();
  return true;
}

void blend(const Box& a, Box& b, float t) {
  b = {mix(a.fill, b.fill, t), mix(a.stroke, b.stroke, t), mix(a.radius, b.radius, t),
       mix(a.stroke_width, b.stroke_width, t), b.dashed};
}

void blend(const Text& a, Text& b, float t) {
  b.size = mix(a.size, b.size, t);
  b.color = mix(a.color, b.color, t);
  if (t < 0.5F) b.face = a.face;
}

void blend(const Path& a, Path& b, float t) {
  for (std::size_t i = 0; i < b.points.size(); ++i) b.points[i] = mix(a.points[i], b.points[i], t);
  b.stroke = mix(a.stroke, b.stroke, t);
  b.fill = mix(a.fill, b.fill, t);
  b.width = mix(a.width, b.width, t);
}

void blend(const Ribbon& a, Ribbon& b, float t) {
  b = {mix(a.from_start, b.from_start, t), mix(a.from_end, b.from_end, t), mix(a.to_start, b.to_start, t),
       mix(a.to_end, b.to_end, t),         mix(a.color, b.color, t),       b.horizontal};
}

/// Cells and pixels do not blend.
template <class Shape>
void blend(const Shape& a, Shape& b, float t) {
  if (t < 0.5F) b = a;
}

Element between(const Element& a, Element b, float t) {
  const auto visible = [](const Element& element) { return element.clip == kEverywhere ? element.rect : element.clip; };
  if (a.clip != b.clip) b.clip = mix(visible(a), visible(b), t);
  b.rect = mix(a.rect, b.rect, t);
  b.opacity = mix(a.opacity, b.opacity, t);
  std::visit([&](auto& shape) { blend(std::get<std::decay_t<decltype(shape)>>(a.shape), shape, t); }, b.shape);
  return b;
}

}  // namespace

Drawing morph(const Drawing& from, Drawing to, float t) {
  const Places before = index_by_id(from);
  const Places after = index_by_id(to);
  const float travel = ease(t, kHandOver, 1 - kHandOver);
  Drawing result;
  std::vector<Element> departing;

  for (const Element& element : from.elements) {
    if (const Element* next = find(after, element.id); next != nullptr && continues(element, *next)) continue;
    Element leaving = element;
    leaving.id += "@leaving";
    if (const Element* target = find(after, element.to.id); target != nullptr && !element.to.id.empty()) {
      leaving.rect = mix(element.rect, target->rect.part(element.to.part), travel);
      leaving.opacity *= 1 - ease(t, kArriving, 1);
      // A matrix lands on top of its target; a box stays under the words that travel with it.
      (std::holds_alternative<Heatmap>(element.shape) ? departing : result.elements).push_back(std::move(leaving));
    } else {
      leaving.opacity *= 1 - ease(t, 0, kLeft);
      result.elements.push_back(std::move(leaving));
    }
  }
  for (const Element& element : to.elements) {
    if (const Element* earlier = find(before, element.id); earlier != nullptr && continues(*earlier, element)) {
      result.elements.push_back(between(*earlier, element, travel));
      continue;
    }
    Element& arriving = result.elements.emplace_back(element);
    if (const Element* source = find(before, element.from.id); source != nullptr && !element.from.id.empty()) {
      arriving.rect = mix(source->rect.part(element.from.part), element.rect, travel);
      arriving.opacity *= ease(t, 0, kLeft);
    } else {
      arriving.opacity *= ease(t, kArriving, 1);
    }
  }
  std::ranges::move(departing, std::back_inserter(result.elements));

  result.figures = std::move(to.figures);
  result.passages = std::move(to.passages);
  // Only what stands still can be used meanwhile.
  std::unordered_map<std::string, Rect> usable;
  for (const Control& control : from.controls) usable.emplace(control.id, control.rect);
  for (Control& control : to.controls) {
    const auto found = usable.find(control.id);
    if (t >= kArriving || (found != usable.end() && found->second == control.rect))
      result.controls.push_back(std::move(control));
  }
  return result;
}

}  // namespace llmx
