#include "app/platform/side_window.hpp"

#include "core/base/web/page.hpp"

namespace llmx::platform {
namespace {

class PopupWindow : public SideWindow {
 public:
  explicit PopupWindow(const char* title) { ask_page("openSideWindow", title); }
  ~PopupWindow() override { tell_page("closeSideWindow"); }
  PopupWindow(const PopupWindow&) = delete;
  PopupWindow& operator=(const PopupWindow&) = delete;

  bool should_close() const override { return ask_page("sideWindowSize").is_null(); }
  Window::Size framebuffer() const override {
    const Json size = ask_page("sideWindowSize");
    return size.is_null() ? Window::Size() : Window::Size{size[0], size[1]};
  }
  bool take_damage() override { return false; }
  void show(std::span<const std::uint32_t> pixels, Window::Size size) override {
    ask_page("showInSideWindow", {size.width, size.height}, std::as_bytes(pixels));
  }
};

}  // namespace

std::unique_ptr<SideWindow> open_side_window(const Window& /*main*/, const char* title) {
  return std::make_unique<PopupWindow>(title);
}

}  // namespace llmx::platform
