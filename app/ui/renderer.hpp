#pragma once

#include "app/render/mesh.hpp"

namespace llmx {

/// The framebuffer in which the last frame stays, so that the next need only redraw what changed.
struct Picture {
  unsigned framebuffer = 0, texture = 0;  // both 0 for the window itself
  int width = 0, height = 0;
  float density = 1;  // its pixels for each of a mesh's

  /// Of a rectangle in a mesh's pixels, those of its own that lie inside it.
  Rect pixels_of(const Rect& rect) const {
    return Rect::between(std::floor(rect.x * density), std::floor(rect.y * density), std::floor(rect.right() * density),
                         std::floor(rect.bottom() * density))
        .intersect({0, 0, static_cast<float>(width), static_cast<float>(height)});
  }
};

/// Draws meshes for the window.
class Renderer {
 public:
  virtual ~Renderer() = default;

  virtual TextureStore& textures() = 0;
  /// Clears the regions to `paper`, and draws the frame, which must keep inside them.
  virtual void draw(Mesh frame, const std::vector<Rect>& regions, const Color& paper, const Picture& picture) = 0;
  /// Whether drawing takes time from the model.
  virtual bool uses_processor() const = 0;
  /// Whether the window itself can be the Picture, which saves copying every frame.
  virtual bool can_draw_on_window() const { return false; }
};

/// With the programs of shaders/. Throws an Error, with the driver's own words, if that cannot compile them.
std::unique_ptr<Renderer> make_shader_renderer();
/// It asks no more of the driver than to copy pixels.
std::unique_ptr<Renderer> make_processor_renderer();

}  // namespace llmx
