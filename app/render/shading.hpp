#pragma once

#include "app/drawing/drawing.hpp"
#include "app/render/image.hpp"

namespace llmx {

/// How many cells of a matrix one texel stands for.
struct Block {
  Index rows = 1, cols = 1;

  auto operator<=>(const Block&) const = default;
};

/// From a texture of values to colours: the uniforms of shaders/heatmap.frag.
struct Shading {
  ColorScale scale;
  float gain = 1;
  /// A texel is masked unless mask[0] · column + mask[1] · row is from mask[2] to mask[3].
  std::array<float, 4> mask = {};
  Color masked;
};

/// For a texture that holds those `texels` of the heatmap. One that is partly masked counts as open.
Shading shading_of(const Heatmap& heatmap, Block block, const Cells& texels);

/// What the shader does, on the processor.
Image shade(const Matrix& values, const Shading& shading);

}  // namespace llmx
