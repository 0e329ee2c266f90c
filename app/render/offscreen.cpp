#include "app/render/offscreen.hpp"

namespace llmx {

void Offscreen::resize(int width, int height, float scale) {
  width_ = width;
  height_ = height;
  fonts_.set_scale(scale);
}

Image Offscreen::render(const Drawing& drawing, const Color& backdrop) {
  const Mesh mesh = painter_.paint(drawing);
  Image target{width_, height_, std::vector<Pixel>(static_cast<std::size_t>(width_) * height_, to_pixel(backdrop))};
  rasterizer_.draw(mesh, target);
  painter_.end_frame();
  return target;
}

}  // namespace llmx
