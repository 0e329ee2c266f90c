#include "app/ui/application.hpp"

#include <imgui_internal.h>

#include <fmt/format.h>
#include "app/desk/desk.hpp"
#include "app/platform/process.hpp"
#include "app/platform/subprocess.hpp"
#include "app/state/bookmark.hpp"
#include "app/story/presenter/presenter.hpp"
#include "app/story/report.hpp"
#include "app/story/screen.hpp"
#include "app/ui/interaction.hpp"
#include "app/ui/notes_window.hpp"
#include "core/system.hpp"
#include "core/text/utf8.hpp"

namespace llmx {
namespace {

/// ImGui takes a frame or two to settle after an input, as when a menu finds its size.
constexpr int kQuietFramesBeforeSleep = 2;

bool has_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

DeskOptions desk_options(const WindowOptions& options) {
  DeskOptions desk{user_state_folder() / "llm-explorer" / "drafts", platform::own_program()};
  if (!options.lesson_folder.empty()) desk.exporter_arguments = {"--lesson=" + options.lesson_folder};
  return desk;
}

class Application {
 public:
  Application(Scene scene, const Storage& storage, const WindowOptions& options, Bookmark bookmark, ThreadPool& pool)
      : report_path_(options.report),
        bookmark_(std::move(bookmark)),
        lesson_(options.lesson),
        storage_(storage),
        pool_(pool),
        surface_(options.size),
        session_(std::move(scene), storage, pool, platform::Window::wake),
        desk_(session_, storage, desk_options(options), pool, platform::Window::wake) {}

  void run(const std::stop_token& stop) {
    platform::Window& window = surface_.window();
    const std::stop_callback wake_to_stop(stop, platform::Window::wake);
    bool has_worked = false;
    for (int quiet_frames = 0; !stop.stop_requested();) {
      if (window.take_close_request()) desk_.ask_to_quit();
      if (session_.scene().paperwork.quits) break;
      const bool visible = window.framebuffer().width > 0 && window.framebuffer().height > 0;
      if (visible) {
        quiet_frames = draw_frame() ? 0 : quiet_frames + 1;
      } else {
        desk_.update();
        session_.update();
      }
      has_worked = has_worked || session_.busy();
      if (visible && quiet_frames < kQuietFramesBeforeSleep) {
        window.poll_events();
      } else {
        if (!session_.busy() && !interaction_.is_dragging() && std::exchange(has_worked, false))
          platform::release_spare_memory();
        window.wait_for_events(notes_
                                   ? std::optional(1.01 - std::fmod(seconds_presented(), 1))
                                   : (visible && interaction_.waits_on_clock() ? std::optional(0.45) : std::nullopt));
      }
    }
    desk_.finish();
    bookmark_.keep(session_.scene());
  }

 private:
  /// Gives whether another frame should follow at once.
  bool draw_frame() {
    const bool had_input = has_input();
    const Scene& scene = session_.scene();
    surface_.begin_frame(scene, theme_);
    if (was_playing_) session_.advance(std::min(ImGui::GetIO().DeltaTime, 0.25F));
    if (const auto dropped = surface_.window().take_dropped()) session_.dispatch(open_dropped(*dropped));

    // Input meets the picture that the user saw, and the workers start on it before the next is drawn.
    const Drawing overlay = interaction_.handle(drawing_, theme_, lesson_);
    desk_.update();
    session_.update();
    theme_ = Theme::of(scene.settings.palette);
    const Scale scale = surface_.rescale(scene);
    drawing_ = draw_screen({scene, session_.results(), lesson_, interaction_.pointing()}, theme_, surface_.fonts(),
                           surface_.size(), scale.prose);
    paint_screen(overlay);
    const bool changed = surface_.end_frame(theme_);
    arrange_windows();
    if (!interaction_.is_dragging()) bookmark_.keep(session_.scene());
    if (!report_path_.empty()) keep_report();  // last, so that a program which acts on it finds the place saved

    was_playing_ = session_.playing();
    if (was_playing_ && !changed)
      surface_.window().wait_for_events(1.0 / 60);  // nothing was shown, so nothing set the pace
    // A drag needs no frames to settle in, and they would take the processor from the model.
    // What the pointer rests on may have moved, so a change under it gets a second look.
    return ((had_input || (changed && !overlay.elements.empty())) && !interaction_.is_dragging()) || was_playing_ ||
           has_input() || interaction_.lags_behind(drawing_) || scene.paperwork.quits;
  }

  void paint_screen(const Drawing& overlay) {
    ImDrawList& list = *ImGui::GetBackgroundDrawList();
    const Lecture& lecture = session_.scene().lecture;
    if (lecture.aid != PointerAid::none && !lecture.blank) {
      return surface_.paint(with_pointer_aid({drawing_.elements}, lecture.aid, interaction_.pointer(), surface_.size()),
                            list);
    }
    surface_.paint(drawing_, list);
    if (!lecture.blank) surface_.paint(overlay, list);
  }

  /// Makes the desktop follow the scene: the full screen, the title and the notes.
  void arrange_windows() {
    const Scene& scene = session_.scene();
    const Lecture& lecture = scene.lecture;
    platform::Window& window = surface_.window();
    session_.dispatch([](Scene& edited) { edited.paperwork.monitors = platform::Window::monitors(); });
    window.set_full_screen(lecture.presenting ? std::optional(scene.settings.monitor) : std::nullopt);
    window.set_title(lecture.deck ? fmt::format("{}{} – LLM Explorer", lecture.has_unsaved_changes() ? "• " : "",
                                                utf8::escape_stray_bytes(excerpt(lecture.deck->title, 80)))
                                  : "LLM Explorer");
    if (std::exchange(clock_starts_, lecture.clock_starts) != lecture.clock_starts)
      clock_started_ = std::chrono::steady_clock::now();

    const auto hide_notes = [](Scene& edited) { edited.lecture.shows_notes = false; };
    if (notes_ && notes_->should_close()) session_.dispatch(hide_notes);
    if (!lecture.presenting || !lecture.shows_notes.value_or(scene.paperwork.monitors.size() > 1))
      return notes_.reset();
    try {
      if (!notes_) notes_ = std::make_unique<NotesWindow>(window, storage_, pool_);
      notes_->update(session_, lesson_, theme_, seconds_presented());
    } catch (const Error& error) {
      session_.dispatch(hide_notes);
      session_.dispatch([&](Scene& edited) { edited.notice = {error.what(), true}; });
    }
  }

  double seconds_presented() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - clock_started_).count();
  }

  void keep_report() {
    Drawing both = drawing_;
    if (notes_) std::ranges::copy(notes_->drawing().elements, std::back_inserter(both.elements));
    std::string report = describe_screen(
        both, surface_.fonts().scale(), session_.scene(), session_.results(),
        session_.busy() || desk_.busy() || (notes_ && notes_->busy()) || interaction_.lags_behind(drawing_),
        interaction_.focused(), interaction_.menu_is_ready());
    if (report != last_report_) write_atomically(report_path_, report, Durability::process);
    last_report_ = std::move(report);
  }

  fs::path report_path_;
  Bookmark bookmark_;
  std::string last_report_;
  bool was_playing_ = false;
  Theme theme_;
  Lesson lesson_;
  Storage storage_;
  ThreadPool& pool_;
  Surface surface_;
  Session session_;
  Desk desk_;
  std::unique_ptr<NotesWindow> notes_;
  int clock_starts_ = 0;
  std::chrono::steady_clock::time_point clock_started_;
  Interaction interaction_{surface_, session_};
  Drawing drawing_;
};

}  // namespace

void run_application(Scene scene, const Storage& storage, const WindowOptions& options, const Compute& compute) {
  platform::tune_allocator(/*kept_megabytes=*/4);  // a window lives long, and has many threads
  Bookmark bookmark(user_state_folder() / "llm-explorer" / "state.json");
  bookmark.restore(scene, options.resumes);
  if (options.on_start) options.on_start(scene);
  Application(std::move(scene), storage, options, std::move(bookmark), compute.pool).run(compute.stop);
}

}  // namespace llmx
