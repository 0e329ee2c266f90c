#include "app/render/offscreen.hpp"

#include <png.h>

#include "app/render/rasterizer.hpp"
#include "core/error.hpp"

namespace llmx {

Offscreen::Offscreen(int width, int height, float scale) : width_(width), height_(height) { begin_frame(scale); }

void Offscreen::resize(int width, int height, float scale) {
  ImGui::EndFrame();
  width_ = width;
  height_ = height;
  begin_frame(scale);
}

void Offscreen::begin_frame(float scale) {
  fonts_.set_scale(scale);
  ImGui::GetIO().DisplaySize = {static_cast<float>(width_), static_cast<float>(height_)};
  ImGui::NewFrame();  // text can be measured only within a frame, so one is always open
}

ImTextureID Offscreen::create(Image image) {
  images_.emplace(++last_id_, std::move(image));
  return last_id_;
}

Image Offscreen::render(const Drawing& drawing, const Color& backdrop) {
  paint(drawing, *ImGui::GetBackgroundDrawList(), fonts_, textures_);
  ImGui::Render();

  Image target{width_, height_, std::vector<ImU32>(static_cast<std::size_t>(width_) * height_, to_pixel(backdrop))};
  for (const ImDrawList* list : ImGui::GetDrawData()->CmdLists) {
    for (const ImDrawCmd& command : list->CmdBuffer) {
      if (command.ElemCount == 0) continue;
      Sampler sampler;
      if (const ImTextureData* atlas = command.TexRef._TexData) {
        sampler = {reinterpret_cast<const ImU32*>(atlas->Pixels), atlas->Width, atlas->Height, true};
      } else {
        const Image& image = images_.at(command.TexRef._TexID);
        sampler = {image.pixels.data(), image.width, image.height, false};
      }
      rasterize(*list, command, sampler, target);
    }
  }
  // The font atlas is read where it is, so there is never anything to upload.
  for (ImTextureData* atlas : ImGui::GetPlatformIO().Textures) {
    atlas->SetStatus(atlas->Status == ImTextureStatus_WantDestroy ? ImTextureStatus_Destroyed : ImTextureStatus_OK);
  }
  textures_.drop_unused();
  ImGui::NewFrame();
  return target;
}

std::string encode_png(const Image& image) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.width;
  header.height = image.height;
  header.format = PNG_FORMAT_RGBA;
  std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(header), '\0');
  png_alloc_size_t size = bytes.size();
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw Error("Cannot encode the PNG: {}. Try a smaller size.", header.message);
  }
  bytes.resize(size);
  return bytes;
}

}  // namespace llmx
