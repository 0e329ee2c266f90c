#pragma once

#include "app/render/mesh.hpp"

namespace llmx {

struct Sampler {
  Image image;
  Filter filter;
};

/// Blends one batch's triangles onto an opaque image, by OpenGL's rules.
void rasterize(const Mesh& mesh, const Mesh::Batch& batch, const Sampler& sampler, Image& target);

}  // namespace llmx
