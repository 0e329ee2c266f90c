#pragma once

#include "app/render/fonts.hpp"
#include "app/render/textures.hpp"

namespace llmx {

/// Owns an ImGui context that keeps no files.
class GuiContext {
 public:
  GuiContext();
  ~GuiContext() { ImGui::DestroyContext(context_); }
  GuiContext(const GuiContext&) = delete;
  GuiContext& operator=(const GuiContext&) = delete;

  void make_current() const { ImGui::SetCurrentContext(context_); }

 private:
  ImGuiContext* context_;
};

/// Goes back to the ImGui context that was current when it was made.
class KeepGuiContext {
 public:
  KeepGuiContext() = default;
  ~KeepGuiContext() { ImGui::SetCurrentContext(kept_); }
  KeepGuiContext(const KeepGuiContext&) = delete;
  KeepGuiContext& operator=(const KeepGuiContext&) = delete;

 private:
  ImGuiContext* kept_ = ImGui::GetCurrentContext();
};

// What pixels and vectors must agree on. Lengths are in pixels.
bool is_painted(const Element& element);
float stroke_pixels(const Box& box, float scale);
std::vector<Rect> dashes_around(const Rect& rect, float width, float scale);

/// Turns a Drawing into ImGui's triangles, at the fonts' scale. The window and PNG files both show those.
void paint(const Drawing& drawing, ImDrawList& list, Fonts& fonts, HeatmapTextures& textures);

}  // namespace llmx
