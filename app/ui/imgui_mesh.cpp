#include "app/ui/imgui_mesh.hpp"

#include <cstring>

namespace llmx {
namespace {

Image part_of(ImTextureData& texture, const ImTextureRect& part) {
  Image image{part.w, part.h, std::vector<Pixel>(static_cast<std::size_t>(part.w) * part.h)};
  for (int row = 0; row < part.h; ++row) {
    std::memcpy(&image.pixels[static_cast<std::size_t>(row) * part.w], texture.GetPixelsAt(part.x, part.y + row),
                sizeof(Pixel) * part.w);
  }
  return image;
}

}  // namespace

void update_imgui_textures(const ImDrawData& frame, TextureStore& store) {
  for (ImTextureData* texture : *frame.Textures) {
    if (texture->Status == ImTextureStatus_WantCreate) {
      const auto side = [](int pixels) { return static_cast<unsigned short>(pixels); };
      texture->SetTexID(store.create(part_of(*texture, {0, 0, side(texture->Width), side(texture->Height)})));
      texture->SetStatus(ImTextureStatus_OK);
    } else if (texture->Status == ImTextureStatus_WantUpdates) {
      const ImTextureRect& changed = texture->UpdateRect;
      store.write(texture->TexID, changed.x, changed.y, part_of(*texture, changed));
      texture->SetStatus(ImTextureStatus_OK);
    } else if (texture->Status == ImTextureStatus_WantDestroy && texture->UnusedFrames > 0) {
      if (texture->TexID != ImTextureID_Invalid) store.destroy(texture->TexID);
      texture->SetTexID(ImTextureID_Invalid);
      texture->SetStatus(ImTextureStatus_Destroyed);
    }
  }
}

Mesh to_mesh(const ImDrawData& frame) {
  Mesh mesh;
  for (const ImDrawList* list : frame.CmdLists) {
    for (const ImDrawCmd& command : list->CmdBuffer) {
      if (command.ElemCount == 0) continue;
      const ImVec4& clip = command.ClipRect;
      mesh.batches.push_back({.texture = command.GetTexID(),
                              .clip = Rect::between(clip.x, clip.y, clip.z, clip.w),
                              .first_vertex = mesh.vertices.size() + command.VtxOffset,
                              .first_index = mesh.indices.size() + command.IdxOffset,
                              .indices = command.ElemCount});
    }
    for (const ImDrawVert& vertex : list->VtxBuffer)
      mesh.vertices.push_back({{vertex.pos.x, vertex.pos.y}, {vertex.uv.x, vertex.uv.y}, vertex.col});
    mesh.indices.insert(mesh.indices.end(), list->IdxBuffer.begin(), list->IdxBuffer.end());
  }
  return mesh;
}

void add_to_list(const Mesh& mesh, ImDrawList& list) {
  for (const Mesh::Batch& batch : mesh.batches) {
    if (batch.shading) continue;
    const Rect& clip = batch.clip;
    list.PushClipRect({clip.x, clip.y}, {clip.right(), clip.bottom()}, /*intersect_with_current_clip_rect=*/true);
    list.PushTexture(static_cast<ImTextureID>(batch.texture));
    list.PrimReserve(static_cast<int>(batch.indices), static_cast<int>(batch.vertices));
    for (const std::uint16_t index : std::span(mesh.indices).subspan(batch.first_index, batch.indices))
      list.PrimWriteIdx(static_cast<ImDrawIdx>(list._VtxCurrentIdx + index));
    for (const Vertex& vertex : std::span(mesh.vertices).subspan(batch.first_vertex, batch.vertices))
      list.PrimWriteVtx({vertex.position.x, vertex.position.y}, {vertex.uv.x, vertex.uv.y}, vertex.color);
    list.PopTexture();
    list.PopClipRect();
  }
}

}  // namespace llmx
