#include "app/drawing/transforms.hpp"

namespace llmx {

Drawing magnified(Drawing drawing, float factor, Vec2 shift) {
  const auto place = [=](Rect& rect) {
    rect = {rect.x * factor + shift.x, rect.y * factor + shift.y, rect.w * factor, rect.h * factor};
  };
  for (Element& element : drawing.elements) {
    place(element.rect);
    if (element.clip != kEverywhere) place(element.clip);
    if (auto* text = std::get_if<Text>(&element.shape)) text->size *= factor;
    if (auto* path = std::get_if<Path>(&element.shape)) path->width *= factor;
    if (auto* box = std::get_if<Box>(&element.shape)) {
      box->radius *= factor;
      box->stroke_width *= factor;
    }
  }
  for (Figure& figure : drawing.figures) place(figure.rect);
  if (drawing.text_box) place(drawing.text_box->rect);

  const auto back = [=](Vec2 point) { return (point - shift) * (1 / factor); };
  for (Control& control : drawing.controls) {
    place(control.rect);
    place(control.whole);
    if (control.on_slide) control.on_slide = [=, own = control.on_slide](Vec2 by) { return own(by * (1 / factor)); };
    if (control.tooltip) control.tooltip = [=, own = control.tooltip](Vec2 at) { return own(back(at)); };
    if (control.token_at) control.token_at = [=, own = control.token_at](Vec2 at) { return own(back(at)); };
    for (auto* handler : {&control.on_click, &control.on_drag, &control.on_wheel}) {
      if (*handler)
        *handler = [=, own = *handler](const Pointer& pointer) {
          return own({back(pointer.at), pointer.moved * (1 / factor), pointer.wheel});
        };
    }
  }
  return drawing;
}

Drawing clipped_to(Drawing drawing, const Rect& clip) {
  for (Element& element : drawing.elements) element.clip = element.clip.intersect(clip);
  for (Control& control : drawing.controls) control.rect = control.rect.intersect(clip);
  return drawing;
}

Drawing cropped(const Drawing& drawing, const Rect& window) {
  Drawing part;
  for (const Element& element : drawing.elements) {
    const Rect inside = element.rect.intersect(window);
    if (inside.w >= element.rect.w - 0.5F && inside.h >= element.rect.h - 0.5F && element.layer == 0)
      part.elements.push_back(element);
  }
  return magnified(std::move(part), 1, {-window.x, -window.y});
}

}  // namespace llmx
