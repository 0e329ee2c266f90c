#pragma once

#include <imgui.h>

#include "app/render/mesh.hpp"

/// ImGui's menus and text boxes are drawn as our own meshes are, by whichever Renderer the window has.
namespace llmx {

/// Creates, changes and destroys the textures of ImGui's font, as the frame asks.
void update_imgui_textures(const ImDrawData& frame, TextureStore& store);
Mesh to_mesh(const ImDrawData& frame);
/// For what belongs inside one of ImGui's windows. Heatmaps are left out.
void add_to_list(const Mesh& mesh, ImDrawList& list);

}  // namespace llmx
