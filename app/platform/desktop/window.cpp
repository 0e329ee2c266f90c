#include "app/platform/desktop/glfw_window.hpp"

#include <glad/glad.h>
#define GLFW_INCLUDE_NONE
#include <GLFW/glfw3.h>
#include <imgui_impl_glfw.h>

#include <algorithm>
#include <cmath>
#include <span>

#include "app/platform/desktop/process.hpp"
#include "app/platform/window.hpp"
#include "core/base/error.hpp"
#include "core/base/system.hpp"

namespace llmx::platform {
namespace {

constexpr const char* kWithoutWindow =
    "These commands work without a window: render, predict, sweep and all the others that --help lists.";

[[noreturn]] void fail(std::string_view problem, std::string_view advice) {
  const char* detail = nullptr;
  glfwGetError(&detail);
  const std::string reason = detail != nullptr ? fmt::format(" ({})", detail) : "";
  glfwTerminate();
  throw Error("{}{}. {}", problem, reason, advice);
}

[[noreturn]] void fail_for_lack_of_opengl() {
  fail("The window needs OpenGL 3.3", fmt::format("{} {}", opengl_advice(), kWithoutWindow));
}

std::span<GLFWmonitor*> all_monitors() {
  int count = 0;
  GLFWmonitor** monitors = glfwGetMonitors(&count);
  return {monitors, static_cast<std::size_t>(count)};
}

/// Null if there is none at all.
GLFWmonitor* find_monitor(const std::string& name) {
  const std::span<GLFWmonitor*> monitors = all_monitors();
  return monitors.empty() ? nullptr : monitors[choose_monitor(Window::monitors(), name)];
}

/// GLFW's full screen stays above every other window on Windows, and would hide the notes.
bool fills_without_border() { return glfwGetPlatform() == GLFW_PLATFORM_WIN32; }

void place_window(GLFWwindow* window, const DesktopArea& area) {
  const auto [x, y, width, height] = area;
  // Windows resizes a window that arrives on a monitor of another scale, so there it is placed again.
  for (int times = fills_without_border() ? 2 : 1; times > 0; --times)
    glfwSetWindowMonitor(window, nullptr, x, y, width, height, GLFW_DONT_CARE);
}

FullScreen leave_desktop(GLFWwindow* window) {
  FullScreen state{.was_maximised = fills_without_border() && glfwGetWindowAttrib(window, GLFW_MAXIMIZED) == GLFW_TRUE};
  if (state.was_maximised) glfwRestoreWindow(window);
  auto& [x, y, width, height] = state.windowed;
  if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) glfwGetWindowPos(window, &x, &y);
  glfwGetWindowSize(window, &width, &height);
  if (fills_without_border()) glfwSetWindowAttrib(window, GLFW_DECORATED, GLFW_FALSE);
  return state;
}

void return_to_desktop(GLFWwindow* window, const FullScreen& state) {
  if (fills_without_border()) glfwSetWindowAttrib(window, GLFW_DECORATED, GLFW_TRUE);
  place_window(window, state.windowed);
  if (state.was_maximised) glfwMaximizeWindow(window);
}

Window::Size most_of_the_screen() {
  GLFWmonitor* monitor = glfwGetPrimaryMonitor();
  if (monitor == nullptr) return {1600, 900};
  Window::Size screen;
  float scale = 1;
  glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.width, &screen.height);
  if (glfwGetPlatform() != GLFW_PLATFORM_WAYLAND) glfwGetMonitorContentScale(monitor, &scale, nullptr);
  if (screen.width <= 0 || screen.height <= 0) return {1600, 900};
  return {std::min(screen.width, static_cast<int>(1600 * scale)),
          std::min(screen.height, static_cast<int>(900 * scale))};
}

/// With `must_fit`, it shrinks until it is clear of the task bar, title and all.
void show_centred(GLFWwindow* window, Window::Size size, bool must_fit) {
  int x = 0;
  int y = 0;
  int title_height = 0;
  Window::Size room = size;
  if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
    glfwGetMonitorWorkarea(monitor, &x, &y, &room.width, &room.height);
  glfwGetWindowFrameSize(window, nullptr, &title_height, nullptr, nullptr);
  room.height -= title_height;
  if (must_fit) size.height = std::min(size.height, room.height);
  glfwSetWindowPos(window, x + std::max(0, room.width - size.width) / 2,
                   y + title_height + std::max(0, room.height - size.height) / 2);
  glfwSetWindowSize(window, size.width, size.height);
  glfwShowWindow(window);
}

void on_damage(GLFWwindow* window) {
  Window::Native& native = *static_cast<Window::Native*>(glfwGetWindowUserPointer(window));
  native.is_damaged = true;
  auto redraw = std::exchange(native.redraw, nullptr);  // drawing may cause damage itself
  if (!redraw) return;
  try {
    redraw();
    native.redraw = std::move(redraw);
  } catch (...) {  // an exception must not cross the system's own code
    native.thrown = std::current_exception();
  }
  glfwPostEmptyEvent();
}

}  // namespace

Window::Window(std::optional<Size> size) : native_(std::make_unique<Native>()) {
  // Looking for a Wayland display that is not there prints a misleading error.
  if (!environment_variable("WAYLAND_DISPLAY") && glfwPlatformSupported(GLFW_PLATFORM_X11) == GLFW_TRUE)
    glfwInitHint(GLFW_PLATFORM, GLFW_PLATFORM_X11);
  if (glfwInit() == GLFW_FALSE) fail("There is no display to open a window on", kWithoutWindow);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 3);
  glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
  glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
  glfwWindowHint(GLFW_AUTO_ICONIFY, GLFW_FALSE);  // a click on the notes must not take the picture from the room
  glfwWindowHint(GLFW_DEPTH_BITS, 0);
  glfwWindowHint(GLFW_STENCIL_BITS, 0);
  glfwWindowHintString(GLFW_X11_CLASS_NAME, "llm-explorer");
  glfwWindowHintString(GLFW_WAYLAND_APP_ID, "llm-explorer");
  // On Windows it keeps its apparent size as it moves between monitors, and is placed before it is shown.
  const bool places_itself = glfwGetPlatform() == GLFW_PLATFORM_WIN32;
  glfwWindowHint(GLFW_SCALE_TO_MONITOR, places_itself ? GLFW_TRUE : GLFW_FALSE);
  glfwWindowHint(GLFW_VISIBLE, places_itself ? GLFW_FALSE : GLFW_TRUE);
  const Size chosen = size.value_or(most_of_the_screen());
  native_->window = glfwCreateWindow(chosen.width, chosen.height, "LLM Explorer", nullptr, nullptr);
  if (native_->window == nullptr) fail_for_lack_of_opengl();
  if (places_itself) show_centred(native_->window, chosen, /*must_fit=*/!size);
  glfwMakeContextCurrent(native_->window);
  if (gladLoadGLLoader(reinterpret_cast<GLADloadproc>(glfwGetProcAddress)) == 0) fail_for_lack_of_opengl();
  glfwSwapInterval(1);
  glfwSetWindowSizeLimits(native_->window, 640, 360, GLFW_DONT_CARE, GLFW_DONT_CARE);
  glfwSetWindowUserPointer(native_->window, native_.get());
  glfwSetWindowRefreshCallback(native_->window, &on_damage);
  glfwSetDropCallback(native_->window, [](GLFWwindow* window, int count, const char** paths) {
    if (count > 0) static_cast<Native*>(glfwGetWindowUserPointer(window))->dropped = paths[0];
  });
}

Window::~Window() { glfwTerminate(); }

const char* Window::shader_header() { return "#version 330 core\n"; }

unsigned Window::pixel_format() { return GL_BGRA; }

bool Window::forgets_picture() { return false; }

void Window::connect_imgui() { ImGui_ImplGlfw_InitForOpenGL(native_->window, true); }

void Window::disconnect_imgui() { ImGui_ImplGlfw_Shutdown(); }

void Window::begin_imgui_frame() { ImGui_ImplGlfw_NewFrame(); }

std::optional<std::string> Window::take_dropped() { return std::exchange(native_->dropped, std::nullopt); }

bool Window::take_damage() { return std::exchange(native_->is_damaged, false); }

bool Window::take_close_request() {
  const bool is_asked = glfwWindowShouldClose(native_->window) != GLFW_FALSE;
  glfwSetWindowShouldClose(native_->window, GLFW_FALSE);
  return is_asked;
}

Window::Size framebuffer_of(GLFWwindow* window) {
  Window::Size size;
  if (glfwGetWindowAttrib(window, GLFW_ICONIFIED) == GLFW_FALSE)
    glfwGetFramebufferSize(window, &size.width, &size.height);
  return size;
}

Window::Size Window::framebuffer() const { return framebuffer_of(native_->window); }

std::vector<std::string> Window::monitors() {
  return distinct_monitor_names(
      mapped(all_monitors(), [](GLFWmonitor* monitor) { return std::string(glfwGetMonitorName(monitor)); }));
}

void Window::set_full_screen(const std::optional<std::string>& monitor) {
  GLFWwindow* window = native_->window;
  std::optional<FullScreen>& state = native_->full_screen;
  GLFWmonitor* wanted = monitor ? find_monitor(*monitor) : nullptr;
  const GLFWvidmode* mode = wanted != nullptr ? glfwGetVideoMode(wanted) : nullptr;
  if (mode == nullptr) {
    if (!state) return;
    return_to_desktop(window, *state);
    state.reset();
  } else {
    DesktopArea area = {0, 0, mode->width, mode->height};
    glfwGetMonitorPos(wanted, area.data(), &area[1]);
    if (state && state->monitor == wanted && state->filled == area) return;
    if (!state) state = leave_desktop(window);
    state->monitor = wanted;
    state->filled = area;
    place_window(window, area);  // also since some window managers fill whichever monitor the window is on
    if (!fills_without_border()) glfwSetWindowMonitor(window, wanted, 0, 0, area[2], area[3], mode->refreshRate);
  }
  native_->is_damaged = true;
}

void Window::set_title(const std::string& title) {
  if (std::exchange(native_->title, title) != title) glfwSetWindowTitle(native_->window, title.c_str());
}

float Window::display_scale() const {
  float scale = 1;
  int width = 0;
  glfwGetWindowContentScale(native_->window, &scale, nullptr);
  glfwGetWindowSize(native_->window, &width, nullptr);
  // Wayland has already applied the scale, by making the framebuffer larger than the window.
  return scale * static_cast<float>(width) / static_cast<float>(std::max(1, framebuffer().width));
}

void Window::present() const { glfwSwapBuffers(native_->window); }

void Window::poll_events() { glfwPollEvents(); }

void wait_for_events(const Window& window, double seconds, const std::function<void()>& redraw) {
  Window::Native& native = *static_cast<Window::Native*>(glfwGetWindowUserPointer(window.native().window));
  if (glfwGetPlatform() == GLFW_PLATFORM_WIN32) native.redraw = redraw;
  if (seconds == 0) {
    glfwPollEvents();
  } else if (std::isinf(seconds)) {
    glfwWaitEvents();
  } else {
    glfwWaitEventsTimeout(seconds);
  }
  native.redraw = nullptr;
  if (native.thrown) std::rethrow_exception(std::exchange(native.thrown, nullptr));
}

void Window::wake() { glfwPostEmptyEvent(); }

}  // namespace llmx::platform
