#pragma once

#include "app/render/textures.hpp"

namespace llmx {

struct Sampler {
  const ImU32* pixels = nullptr;
  int width = 0, height = 0;
  bool smooth = false;  // bilinear; otherwise nearest
};

/// Blends one command's triangles onto an opaque image, by OpenGL's rules.
void rasterize(const ImDrawList& list, const ImDrawCmd& command, const Sampler& sampler, Image& target);

}  // namespace llmx
