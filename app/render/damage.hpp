#pragma once

#include "app/render/mesh.hpp"

namespace llmx {

/// Finds the parts of a frame that differ from the one before, so that only those are drawn. With a software
/// graphics driver that leaves the processor to the model.
class DamageTracker {
 public:
  /// Rectangles that do not overlap. A new size damages everything.
  std::vector<Rect> compare(const Mesh& frame, Vec2 size);

 private:
  std::vector<std::uint64_t> tiles_;
  Vec2 size_;
};

/// Rewrites the frame's batches so that they draw inside `regions` only, and skip triangles that lie outside them.
/// The regions must be in the order that compare() gives.
void keep_inside(Mesh& frame, const std::vector<Rect>& regions);

}  // namespace llmx
