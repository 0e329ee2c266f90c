#pragma once

#include <map>
#include <variant>

#include "app/render/mesh.hpp"

namespace llmx {

/// Draws meshes on the processor, by OpenGL's rules, and holds their textures.
class Rasterizer : public TextureStore {
 public:
  /// Blends the triangles onto an opaque image.
  void draw(const Mesh& mesh, Image& target) const;

  TextureId create(Image image) override;
  TextureId create(Matrix values) override;
  void write(TextureId texture, int x, int y, const Image& part) override;
  void destroy(TextureId texture) override { textures_.erase(texture); }

 private:
  std::map<TextureId, std::variant<Image, Matrix>> textures_;
  TextureId last_id_ = 0;
};

}  // namespace llmx
