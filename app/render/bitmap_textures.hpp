#pragma once

#include <map>
#include <memory>

#include "app/render/image.hpp"

namespace llmx {

/// Keeps a texture of each picture on screen, no larger than it is shown.
class BitmapTextures {
 public:
  explicit BitmapTextures(TextureStore& store) : store_(store) {}
  ~BitmapTextures();
  BitmapTextures(const BitmapTextures&) = delete;
  BitmapTextures& operator=(const BitmapTextures&) = delete;

  TextureId get(const std::shared_ptr<const Image>& image, Vec2 pixels);
  /// Drops those that this frame did not use.
  void end_frame();

 private:
  using Key = std::tuple<std::shared_ptr<const Image>, int, int>;

  TextureStore& store_;
  std::map<Key, TextureId> used_, unused_;
};

}  // namespace llmx
