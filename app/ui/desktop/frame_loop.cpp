#include "app/platform/desktop/glfw_window.hpp"
#include "app/ui/application.hpp"

namespace llmx {

void run_until_closed(Application& application, const std::stop_token& stop) {
  const std::stop_callback wake_to_stop(stop, platform::Window::wake);
  while (!stop.stop_requested()) {
    const double seconds = application.tick().seconds;
    if (application.has_quit()) break;
    platform::wait_for_events(application.window(), seconds, [&] { application.tick(); });
  }
  application.finish();
}

}  // namespace llmx
