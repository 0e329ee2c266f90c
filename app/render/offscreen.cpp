#include "app/render/offscreen.hpp"

namespace llmx {

void Offscreen::resize(int width, int height, float scale) {
  width_ = width;
  height_ = height;
  fonts_.set_scale(scale);
}

TextureId Offscreen::create(Image image, Filter filter) {
  textures_.emplace(++last_id_, Sampler{std::move(image), filter});
  return last_id_;
}

void Offscreen::write(TextureId texture, int x, int y, const Image& part) {
  Image& image = textures_.at(texture).image;
  for (std::ptrdiff_t row = 0; row < part.height; ++row)
    std::copy_n(part.pixels.begin() + row * part.width, part.width, image.pixels.begin() + (y + row) * image.width + x);
}

Image Offscreen::render(const Drawing& drawing, const Color& backdrop) {
  const Mesh mesh = painter_.paint(drawing);
  Image target{width_, height_, std::vector<Pixel>(static_cast<std::size_t>(width_) * height_, to_pixel(backdrop))};
  for (const Mesh::Batch& batch : mesh.batches) rasterize(mesh, batch, textures_.at(batch.texture), target);
  painter_.drop_unused();
  return target;
}

}  // namespace llmx
