#include "app/ui/surface.hpp"

#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include "app/story/screen.hpp"

namespace llmx {
namespace {

/// ImGui itself draws only menus and text boxes.
ImGuiStyle style_for(const Theme& theme, float scale) {
  ImGuiStyle style;
  ImGui::StyleColorsLight(&style);
  const auto set = [&](ImGuiCol index, const Color& color) {
    style.Colors[index] = {color.r, color.g, color.b, color.a};
  };
  set(ImGuiCol_Text, theme.ink);
  set(ImGuiCol_TextDisabled, theme.muted);
  set(ImGuiCol_InputTextCursor, theme.ink);
  set(ImGuiCol_TextSelectedBg, theme.accent.faded(0.25F));
  set(ImGuiCol_PopupBg, theme.panel);
  set(ImGuiCol_Border, theme.frame);
  set(ImGuiCol_FrameBg, theme.backdrop);
  set(ImGuiCol_Header, theme.accent_wash);
  set(ImGuiCol_HeaderHovered, theme.accent_wash);
  set(ImGuiCol_HeaderActive, theme.wash(theme.accent, 0.2F));
  set(ImGuiCol_NavCursor, theme.accent);
  set(ImGuiCol_ScrollbarBg, {});
  set(ImGuiCol_ScrollbarGrab, theme.frame);
  style.WindowPadding = {10, 8};
  style.FramePadding = {8, 5};
  style.ItemSpacing = {4, 3};
  style.PopupRounding = 8;
  style.FrameRounding = 6;
  style.ScrollbarSize = 10;
  style.FrameBorderSize = 1;
  style.WindowBorderSize = 0;
  style.ScaleAllSizes(std::max(scale, 0.5F));
  return style;
}

std::size_t fingerprint(const ImDrawData& frame) {
  std::size_t print = 0;
  const auto add = [&](const void* data, std::size_t bytes) {
    print = print * 31 + std::hash<std::string_view>()({static_cast<const char*>(data), bytes});
  };
  add(&frame.DisplaySize, sizeof frame.DisplaySize);
  for (const ImDrawList* list : frame.CmdLists) {
    add(list->VtxBuffer.Data, list->VtxBuffer.size_in_bytes());
    add(list->CmdBuffer.Data, list->CmdBuffer.size_in_bytes());
  }
  return print;
}

}  // namespace

Surface::Surface(std::optional<platform::Window::Size> size) : window_(size) {
  ImGui::GetIO().ConfigFlags |= ImGuiConfigFlags_NavEnableKeyboard;  // for menus
  ImGui_ImplGlfw_InitForOpenGL(window_.handle(), true);
  ImGui_ImplOpenGL3_Init("#version 330 core");
}

Surface::~Surface() {
  ImGui_ImplOpenGL3_Shutdown();
  ImGui_ImplGlfw_Shutdown();
}

Vec2 Surface::size() const {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  return {size.x / fonts_.scale(), size.y / fonts_.scale()};
}

void Surface::begin_frame(const Theme& theme) {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  fonts_.set_scale(layout_scale({std::max(size.x, 64.0F), std::max(size.y, 36.0F)}, window_.display_scale()));
  ImGui::GetStyle() = style_for(theme, fonts_.scale());
  ImGui::GetStyle().FontSizeBase = fonts_.line_pixels(14, Face::regular);
  ImGui::NewFrame();
}

bool Surface::end_frame(const Theme& theme) {
  ImGui::Render();
  ImDrawData& frame = *ImGui::GetDrawData();
  const bool damaged = window_.take_damage();
  const std::size_t print = fingerprint(frame);
  const bool changed = std::exchange(shown_fingerprint_, print) != print || has_new_texture_ || damaged;
  if (changed) {
    window_.clear(theme.panel.r, theme.panel.g, theme.panel.b);
    ImGui_ImplOpenGL3_RenderDrawData(&frame);
    window_.present();
  } else {
    for (ImTextureData* atlas : *frame.Textures) {
      if (atlas->Status != ImTextureStatus_OK) ImGui_ImplOpenGL3_UpdateTexture(atlas);
    }
  }
  has_new_texture_ = false;
  textures_.drop_unused();
  return changed;
}

ImTextureID Surface::create(Image image) {
  has_new_texture_ = true;
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  for (const GLenum filter : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, filter, GL_NEAREST);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               image.pixels.data());
  return texture;
}

void Surface::destroy(ImTextureID texture) {
  const auto name = static_cast<GLuint>(texture);
  glDeleteTextures(1, &name);
}

}  // namespace llmx
