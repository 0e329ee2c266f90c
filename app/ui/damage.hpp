#pragma once

#include <imgui.h>

#include <cstdint>
#include <vector>

namespace llmx {

/// Finds the parts of a frame that differ from the one before, so that only those are drawn. With a software
/// graphics driver that leaves the processor to the model.
class DamageTracker {
 public:
  /// Rectangles that do not overlap, as (left, top, right, bottom). A new size damages everything.
  std::vector<ImVec4> compare(const ImDrawData& frame);

 private:
  std::vector<std::uint64_t> tiles_;
  ImVec2 size_;
};

/// Rewrites the frame's commands so that they draw inside `regions` only, and skip triangles that lie outside them.
/// The regions must be in the order that compare() gives.
void keep_inside(ImDrawData& frame, const std::vector<ImVec4>& regions);

}  // namespace llmx
