#include "app/ui/application.hpp"

#include <imgui_internal.h>

#include "app/state/bookmark.hpp"
#include "app/story/report.hpp"
#include "app/story/screen.hpp"
#include "app/ui/interaction.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

/// ImGui takes a frame or two to settle after an input, as when a menu finds its size.
constexpr int kQuietFramesBeforeSleep = 2;

bool has_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

class Application {
 public:
  Application(Scene scene, const Storage& storage, const WindowOptions& options, Bookmark bookmark, ThreadPool& pool)
      : report_path_(options.report),
        bookmark_(std::move(bookmark)),
        lesson_(options.lesson),
        surface_(options.size),
        session_(std::move(scene), storage, pool, platform::Window::wake) {}

  void run(const std::stop_token& stop) {
    platform::Window& window = surface_.window();
    const std::stop_callback wake_to_stop(stop, platform::Window::wake);
    for (int quiet_frames = 0; !window.should_close() && !stop.stop_requested();) {
      const bool visible = window.framebuffer().width > 0 && window.framebuffer().height > 0;
      if (visible) {
        quiet_frames = draw_frame() ? 0 : quiet_frames + 1;
      } else {
        session_.update();
      }
      if (visible && quiet_frames < kQuietFramesBeforeSleep) {
        window.poll_events();
      } else {
        window.wait_for_events(visible && interaction_.waits_on_clock() ? std::optional(0.45) : std::nullopt);
      }
    }
  }

 private:
  /// Gives whether another frame should follow at once.
  bool draw_frame() {
    const bool had_input = has_input();
    surface_.begin_frame(theme_);
    if (was_playing_) session_.advance(std::min(ImGui::GetIO().DeltaTime, 0.25F));
    if (auto dropped = surface_.window().take_dropped())
      session_.dispatch([&](Scene& scene) { scene.opening = dropped; });
    // Input meets the picture that the user saw, and the workers start on it before the next is drawn.
    const Drawing overlay = interaction_.handle(drawing_, theme_, lesson_);
    session_.update();

    const Context context{session_.scene(), session_.results(), lesson_, interaction_.pointing()};
    drawing_ = draw_screen(context, theme_, surface_.fonts(), surface_.size());
    surface_.paint(drawing_, *ImGui::GetBackgroundDrawList());
    surface_.paint(overlay, *ImGui::GetBackgroundDrawList());
    const bool changed = surface_.end_frame(theme_);
    if (!report_path_.empty()) keep_report();

    if (!interaction_.is_dragging()) bookmark_.keep(session_.scene());
    was_playing_ = session_.playing();
    if (was_playing_ && !changed)
      surface_.window().wait_for_events(1.0 / 60);  // nothing was shown, so nothing set the pace
    // A drag needs no frames to settle in, and they would take the processor from the model.
    // What the pointer rests on may have moved, so a change under it gets a second look.
    return ((had_input || (changed && !overlay.elements.empty())) && !interaction_.is_dragging()) || was_playing_ ||
           has_input();
  }

  void keep_report() {
    std::string report =
        describe_screen(drawing_, surface_.fonts().scale(), session_.scene(), session_.results(), session_.busy());
    if (report != last_report_) write_atomically(report_path_, report, Durability::process);
    last_report_ = std::move(report);
  }

  fs::path report_path_;
  Bookmark bookmark_;
  std::string last_report_;
  bool was_playing_ = false;
  Theme theme_;
  Lesson lesson_;
  Surface surface_;
  Session session_;
  Interaction interaction_{surface_, session_};
  Drawing drawing_;
};

}  // namespace

void run_application(Scene scene, const Storage& storage, const WindowOptions& options, const Compute& compute) {
  Bookmark bookmark(user_state_folder() / "llm-explorer" / "state.json");
  bookmark.restore(scene, options.resumes);
  Application(std::move(scene), storage, options, std::move(bookmark), compute.pool).run(compute.stop);
}

}  // namespace llmx
