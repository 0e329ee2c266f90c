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

 private:
  ImGuiContext* context_;
};

/// Turns a Drawing into ImGui's triangles, at the fonts' scale. The window and PNG files both show those.
void paint(const Drawing& drawing, ImDrawList& list, Fonts& fonts, HeatmapTextures& textures);

}  // namespace llmx
