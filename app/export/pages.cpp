#include "app/export/pages.hpp"

#include "app/drawing/transforms.hpp"

namespace llmx {

void Pages::need(float height) {
  if (y_ + height > kBody.bottom() && y_ > kBody.y) turn();
}

float Pages::height_of(const std::string& markup, const TextStyle& style) const {
  return Canvas(fonts_, theme_).paragraph_height(kBody.w, markup, style);
}

void Pages::write(const std::string& markup, const TextStyle& style, float gap) {
  Canvas block(fonts_, theme_);
  const float height = block.paragraph("", {kBody.x, 0, kBody.w, 0}, markup, style);
  float offset = y_;
  for (Element& element : block.drawing.elements) {
    if (element.rect.bottom() + offset > kBody.bottom()) {
      turn();
      offset = kBody.y - element.rect.y;
    }
    element.rect.y += offset;
    page_.elements.push_back(std::move(element));
  }
  y_ = offset + height + gap;
}

void Pages::place(Drawing picture) {
  need(kPictureHeight);
  Drawing small = magnified({std::move(picture.elements)}, kBody.w / kPreviewSize.x, {kBody.x, y_});
  std::ranges::move(small.elements, std::back_inserter(page_.elements));
  page_.elements.push_back({"", {kBody.x, y_, kBody.w, kPictureHeight}, Box{{}, theme_.frame, 0, 0.5F}});
  y_ += kPictureHeight + 10;
}

std::string Pages::finish() {
  turn();
  return document_.finish();
}

void Pages::turn() {
  Canvas footer(fonts_, theme_);
  footer.drawing = std::exchange(page_, {});
  footer.text("", {kBody.x, kBody.bottom() + 18}, literal(excerpt(title_, 200)),
              {8, theme_.muted, Align::left, false, kBody.w - 40});
  footer.text("", {kBody.right(), kBody.bottom() + 18}, std::to_string(++pages_), {8, theme_.muted, Align::right});
  document_.add_page(footer.drawing, kPage.as_vector() * kFineness, theme_.panel);
  y_ = kBody.y;
}

}  // namespace llmx
