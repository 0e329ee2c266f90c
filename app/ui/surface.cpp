#include "app/ui/surface.hpp"

#include <glad/glad.h>
#include <imgui_impl_glfw.h>
#include <imgui_impl_opengl3.h>

#include "app/ui/keyboard.hpp"
#include "app/views/shell/screen.hpp"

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

}  // namespace

Surface::Surface(std::optional<platform::Window::Size> size) : window_(size) {
  ImGui::GetIO().IniFilename = nullptr;
  ImGui::GetIO().LogFilename = nullptr;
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

Scale Surface::rescale(const AppState& state) {
  const ImVec2 size = ImGui::GetIO().DisplaySize;
  const Scale scale = screen_scale(state, {std::max(size.x, 64.0F), std::max(size.y, 36.0F)}, window_.display_scale());
  fonts_.set_scale(scale.pixels);
  return scale;
}

void Surface::begin_frame(const AppState& state, const Theme& theme) {
  ImGui_ImplOpenGL3_NewFrame();
  ImGui_ImplGlfw_NewFrame();
  rescale(state);
  ImGui::GetStyle() = style_for(theme, fonts_.scale());
  ImGui::GetStyle().FontSizeBase = fonts_.line_pixels(14, Face::regular);
  new_frame_with_whole_chords();
}

void Surface::paint(const Drawing& drawing, ImDrawList& list) {
  const Mesh mesh = painter_.paint(drawing, ImGui::GetIO().DisplayFramebufferScale.x);
  for (const Mesh::Batch& batch : mesh.batches) {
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

bool Surface::end_frame(const Theme& theme) {
  ImGui::Render();
  ImDrawData& frame = *ImGui::GetDrawData();
  const auto [width, height] = window_.framebuffer();
  if (width != picture_size_.width || height != picture_size_.height) resize_picture({width, height});
  if (std::exchange(paper_, theme.panel) != theme.panel) damage_ = {};
  const std::vector<ImVec4> regions = damage_.compare(frame);
  keep_inside(frame, regions);

  glBindFramebuffer(GL_FRAMEBUFFER, picture_);
  glClearColor(theme.panel.r, theme.panel.g, theme.panel.b, 1);
  glEnable(GL_SCISSOR_TEST);
  for (const ImVec4& region : regions) {
    const ImVec2 density = frame.FramebufferScale;
    const auto pixels = [](float length) { return static_cast<GLint>(length); };
    glScissor(pixels(region.x * density.x), pixels(height - region.w * density.y),
              pixels((region.z - region.x) * density.x), pixels((region.w - region.y) * density.y));
    glClear(GL_COLOR_BUFFER_BIT);
  }
  glDisable(GL_SCISSOR_TEST);
  ImGui_ImplOpenGL3_RenderDrawData(&frame);
  painter_.drop_unused();

  if (!window_.take_damage() && regions.empty()) return false;
  glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
  glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  window_.present();
  return true;
}

void Surface::resize_picture(platform::Window::Size size) {
  if (picture_ == 0) {
    glGenFramebuffers(1, &picture_);
    glGenTextures(1, &picture_pixels_);
  }
  glBindTexture(GL_TEXTURE_2D, picture_pixels_);
  // In the window's own byte order, which a software driver copies much faster.
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, std::max(1, size.width), std::max(1, size.height), 0, GL_BGRA,
               GL_UNSIGNED_BYTE, nullptr);
  glBindFramebuffer(GL_FRAMEBUFFER, picture_);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture_pixels_, 0);
  picture_size_ = size;
  damage_ = {};
}

TextureId Surface::create(Image image, Filter filter) {
  GLuint texture = 0;
  glGenTextures(1, &texture);
  glBindTexture(GL_TEXTURE_2D, texture);
  for (const GLenum use : {GL_TEXTURE_MIN_FILTER, GL_TEXTURE_MAG_FILTER})
    glTexParameteri(GL_TEXTURE_2D, use, filter == Filter::linear ? GL_LINEAR : GL_NEAREST);
  for (const GLenum wrap : {GL_TEXTURE_WRAP_S, GL_TEXTURE_WRAP_T})
    glTexParameteri(GL_TEXTURE_2D, wrap, GL_CLAMP_TO_EDGE);
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, image.width, image.height, 0, GL_RGBA, GL_UNSIGNED_BYTE,
               image.pixels.data());
  return texture;
}

void Surface::write(TextureId texture, int x, int y, const Image& part) {
  glBindTexture(GL_TEXTURE_2D, static_cast<GLuint>(texture));
  glPixelStorei(GL_UNPACK_ROW_LENGTH, 0);
  glTexSubImage2D(GL_TEXTURE_2D, 0, x, y, part.width, part.height, GL_RGBA, GL_UNSIGNED_BYTE, part.pixels.data());
}

void Surface::destroy(TextureId texture) {
  const auto name = static_cast<GLuint>(texture);
  glDeleteTextures(1, &name);
}

}  // namespace llmx
