// The page's canvas. app/page/site/input.js collects what the user does to it.
#include "app/platform/window.hpp"

#include <GLES3/gl3.h>
#include <emscripten/html5.h>
#include <imgui.h>

#include "core/base/error.hpp"
#include "core/base/web/page.hpp"

namespace llmx::platform {

struct Window::Native {
  Size size;
  float scale = 1;
  double last_frame = 0;  // in milliseconds
  ImGuiMouseCursor cursor = ImGuiMouseCursor_Arrow;
  bool is_full_screen = false;
  std::string title, clipboard;
};

namespace {

constexpr const char* kCanvas = "#canvas";

ImGuiKey key_named(const std::string& name) {
  for (int key = ImGuiKey_NamedKey_BEGIN; key < ImGuiKey_NamedKey_END; ++key) {
    if (name == ImGui::GetKeyName(static_cast<ImGuiKey>(key))) return static_cast<ImGuiKey>(key);
  }
  return ImGuiKey_None;
}

void add_event(const Json& event, ImGuiIO& io) {
  const std::string type = event["type"];
  if (type == "move") {
    io.AddMouseSourceEvent(event["touch"] ? ImGuiMouseSource_TouchScreen : ImGuiMouseSource_Mouse);
    io.AddMousePosEvent(event["x"], event["y"]);
  }
  if (type == "leave") io.AddMousePosEvent(-FLT_MAX, -FLT_MAX);
  if (type == "button") io.AddMouseButtonEvent(event["button"], event["down"]);
  if (type == "wheel") io.AddMouseWheelEvent(0, event["notches"]);
  if (type == "text") io.AddInputCharactersUTF8(event["text"].get<std::string>().c_str());
  if (type == "focus") io.AddFocusEvent(event["has"]);
  if (type == "key") {
    io.AddKeyEvent(ImGuiMod_Ctrl, event["ctrl"]);
    io.AddKeyEvent(ImGuiMod_Shift, event["shift"]);
    io.AddKeyEvent(key_named(event["name"]), event["down"]);
  }
}

}  // namespace

Window::Window(std::optional<Size> /*size*/) : native_(std::make_unique<Native>()) {
  EmscriptenWebGLContextAttributes attributes;
  emscripten_webgl_init_context_attributes(&attributes);
  attributes.majorVersion = 2;
  attributes.alpha = attributes.depth = attributes.antialias = false;
  if (emscripten_webgl_make_context_current(emscripten_webgl_create_context(kCanvas, &attributes)) != 0 ||
      emscripten_webgl_get_current_context() == 0) {
    throw Error(
        "This browser has WebGL 2 switched off, and LLM Explorer draws with it. Switch graphics acceleration on in "
        "its settings, or use another browser.");
  }
}

Window::~Window() = default;

const char* Window::shader_header() { return "#version 300 es\n"; }

unsigned Window::pixel_format() { return GL_RGBA; }

bool Window::forgets_picture() { return true; }

void Window::connect_imgui() {
  ImGuiPlatformIO& io = ImGui::GetPlatformIO();
  io.Platform_ClipboardUserData = &native_->clipboard;
  io.Platform_SetClipboardTextFn = [](ImGuiContext*, const char* text) { ask_page("writeClipboard", text); };
  io.Platform_GetClipboardTextFn = [](ImGuiContext*) -> const char* {
    const Json text = ask_page("readClipboard");
    auto& kept = *static_cast<std::string*>(ImGui::GetPlatformIO().Platform_ClipboardUserData);
    return text.is_string() ? (kept = text).c_str() : nullptr;
  };
}

void Window::disconnect_imgui() {}

void Window::begin_imgui_frame() {
  ImGuiIO& io = ImGui::GetIO();
  io.DisplaySize = {static_cast<float>(native_->size.width), static_cast<float>(native_->size.height)};
  const double now = emscripten_performance_now();
  io.DeltaTime = static_cast<float>(std::max(0.01, now - std::exchange(native_->last_frame, now)) / 1000);

  const ImGuiMouseCursor cursor = ImGui::GetMouseCursor();
  if (std::exchange(native_->cursor, cursor) == cursor) return;
  const char* visible = cursor == ImGuiMouseCursor_Hand ? "pointer" : "default";
  ask_page("setCursor", cursor == ImGuiMouseCursor_None ? "none" : visible);
}

bool Window::take_close_request() { return false; }

Window::Size Window::framebuffer() const { return native_->size; }

float Window::display_scale() const { return native_->scale; }

std::vector<std::string> Window::monitors() { return {}; }

void Window::set_full_screen(const std::optional<std::string>& monitor) {
  if (std::exchange(native_->is_full_screen, monitor.has_value()) != monitor.has_value())
    ask_page("setFullScreen", monitor.has_value());
}

void Window::set_title(const std::string& title) {
  if (std::exchange(native_->title, title) != title) ask_page("setTitle", title);
}

/// The browser shows the canvas once the tick has returned.
void Window::present() const {}

void Window::poll_events() {
  if (emscripten_is_webgl_context_lost(emscripten_webgl_get_current_context())) {
    tell_page("graphicsLost");
    throw Error("the browser has taken its graphics away");
  }
  const Json input = ask_page("takeInput");
  const Size size{input["width"], input["height"]};
  if (size.width != native_->size.width || size.height != native_->size.height)
    emscripten_set_canvas_element_size(kCanvas, size.width, size.height);
  native_->size = size;
  native_->scale = input["scale"];
  for (const Json& event : input["events"]) add_event(event, ImGui::GetIO());
}

void Window::wake() { wake_page(); }

/// A page gets a dropped file's contents and no path, so those go through the PageHost.
std::optional<std::string> Window::take_dropped() { return std::nullopt; }

bool Window::take_damage() { return false; }

}  // namespace llmx::platform
