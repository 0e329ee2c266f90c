#include "app/render/bitmap_textures.hpp"
#include <utility>

namespace llmx {

BitmapTextures::~BitmapTextures() {
  for (const auto* textures : {&used_, &unused_}) {
    for (const auto& entry : *textures) store_.destroy(entry.second);
  }
}

TextureId BitmapTextures::get(const std::shared_ptr<const Image>& image, Vec2 pixels) {
  const int width = std::min(image->width, static_cast<int>(pixels.x));
  const int height = std::min(image->height, static_cast<int>(pixels.y));
  const Key key{image, width, height};
  used_.insert(unused_.extract(key));
  if (!used_.contains(key)) used_[key] = store_.create(shrunk(*image, width, height));
  return used_.at(key);
}

void BitmapTextures::end_frame() {
  for (const auto& entry : unused_) store_.destroy(entry.second);
  unused_ = std::exchange(used_, {});
}

}  // namespace llmx
