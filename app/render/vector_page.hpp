#pragma once

#include "app/render/fonts.hpp"
#include "app/render/image.hpp"

namespace llmx {

/// What SVG and PDF can both do.
class VectorPage {
 public:
  virtual ~VectorPage() = default;

  virtual void fill(const Rect& rect, const Color& color) = 0;
  virtual void fill(const Outline& outline, const Color& color) = 0;
  virtual void stroke(const Outline& outline, const Color& color, float width) = 0;
  virtual void write(const PlacedRun& run, Vec2 origin, bool upwards, const Color& color) = 0;
  enum class Edges : std::uint8_t { sharp, smooth };
  virtual void place(const Image& image, const Rect& rect, Edges edges) = 0;
  /// What `draw` adds is clipped, and faded as one.
  virtual void group(const Rect& clip, float opacity, const std::function<void()>& draw) = 0;
};

/// The same shapes, on the same pixels, as a Painter gives.
void trace_drawing(const Drawing& drawing, Fonts& fonts, VectorPage& page);

}  // namespace llmx
