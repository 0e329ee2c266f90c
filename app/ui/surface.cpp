#include "app/ui/surface.hpp"

#include <glad/glad.h>

#include "app/ui/imgui_mesh.hpp"
#include "app/ui/keyboard.hpp"
#include "core/base/error.hpp"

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
  ImGui::GetIO().BackendFlags |= ImGuiBackendFlags_RendererHasTextures | ImGuiBackendFlags_RendererHasVtxOffset;
  window_.connect_imgui();
}

Surface::~Surface() { window_.disconnect_imgui(); }

std::unique_ptr<Renderer> Surface::choose_renderer() {
  try {
    return make_shader_renderer();
  } catch (const Error& error) {
    shader_failure_ = error.what();
    return make_processor_renderer();
  }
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
  window_.begin_imgui_frame();
  rescale(state);
  ImGui::GetStyle() = style_for(theme, fonts_.scale());
  ImGui::GetStyle().FontSizeBase = fonts_.line_pixels(14, Face::regular);
  new_frame_with_whole_chords();
}

void Surface::paint(const Drawing& drawing) {
  frame_.append(painter_.paint(drawing, ImGui::GetIO().DisplayFramebufferScale.x));
}

void Surface::paint(const Drawing& drawing, ImDrawList& list) {
  add_to_list(painter_.paint(drawing, ImGui::GetIO().DisplayFramebufferScale.x), list);
}

void Surface::skip_frame() { ImGui::EndFrame(); }

bool Surface::end_frame(const Theme& theme) {
  ImGui::Render();
  const ImDrawData& gui = *ImGui::GetDrawData();
  update_imgui_textures(gui, renderer_->textures());
  Mesh frame = std::exchange(frame_, {});
  frame.append(to_mesh(gui));

  const auto [width, height] = window_.framebuffer();
  if (width != picture_.width || height != picture_.height) resize_picture({width, height});
  picture_.density = gui.FramebufferScale.x;
  const bool was_lost = window_.take_damage();
  if (std::exchange(paper_, theme.panel) != theme.panel || (was_lost && picture_.framebuffer == 0)) damage_ = {};
  const std::vector<Rect> regions = damage_.compare(frame, {gui.DisplaySize.x, gui.DisplaySize.y});
  if (!regions.empty()) {
    keep_inside(frame, regions);
    renderer_->draw(std::move(frame), regions, theme.panel, picture_);
  }
  painter_.end_frame();
  if (!was_lost && regions.empty()) return false;

  if (picture_.framebuffer != 0) {
    glBindFramebuffer(GL_READ_FRAMEBUFFER, picture_.framebuffer);
    glBindFramebuffer(GL_DRAW_FRAMEBUFFER, 0);
    glBlitFramebuffer(0, 0, width, height, 0, 0, width, height, GL_COLOR_BUFFER_BIT, GL_NEAREST);
  }
  window_.present();
  return true;
}

void Surface::resize_picture(platform::Window::Size size) {
  picture_.width = size.width;
  picture_.height = size.height;
  damage_ = {};
  if (renderer_->can_draw_on_window()) return;

  if (picture_.framebuffer == 0) {
    glGenFramebuffers(1, &picture_.framebuffer);
    glGenTextures(1, &picture_.texture);
  }
  glBindTexture(GL_TEXTURE_2D, picture_.texture);
  glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA, std::max(1, size.width), std::max(1, size.height), 0,
               platform::Window::pixel_format(), GL_UNSIGNED_BYTE, nullptr);
  glBindFramebuffer(GL_FRAMEBUFFER, picture_.framebuffer);
  glFramebufferTexture2D(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, GL_TEXTURE_2D, picture_.texture, 0);
}

}  // namespace llmx
