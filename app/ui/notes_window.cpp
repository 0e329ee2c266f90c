#include "app/ui/notes_window.hpp"

#include <fmt/format.h>
#include "app/state/luggage.hpp"
#include "app/state/presenting.hpp"
#include "app/story/presenter/presenter.hpp"
#include "app/story/screen.hpp"

namespace llmx {

NotesWindow::NotesWindow(const platform::Window& main, const Storage& storage, ThreadPool& pool)
    : storage_(storage), pool_(pool), window_(main, "LLM Explorer: notes") {
  const KeepGuiContext keep;
  screen_.emplace(64, 64, 1);
}

NotesWindow::~NotesWindow() {
  const KeepGuiContext keep;
  screen_.reset();
}

/// False at the end, and while the room's own model is not ready.
bool NotesWindow::look_ahead(const Session& session) {
  Scene next = session.scene();
  next.lecture = {.deck = next.lecture.deck,
                  .slide = next.lecture.slide,
                  .awaited = next.lecture.awaited,
                  .missing = next.lecture.missing,
                  .presenting = true};
  if (lectures::current_slide(next) != nullptr) {
    if (next.lecture.slide + 1 == std::ssize(next.lecture.deck->slides)) return false;
    lectures::go_to(next, next.lecture.slide + 1, 0);
  } else {
    const std::optional<Moment> rest = next.moment.beat_end().next_rest();
    if (!rest || !session.results().run_is_current || session.results().model.training) return false;
    actions::seek(next, *rest);
    next.view.typing = next.view.help = false;
    next.luggage =
        std::make_shared<const Luggage>(Luggage::shown_in(session.results()).followed_by(next.luggage.get()));
  }
  next.paperwork = {};
  next.experiment = nullptr;
  if (!ahead_) ahead_.emplace(next, storage_, pool_, platform::Window::wake);
  ahead_->dispatch([&](Scene& scene) { scene = next; });
  ahead_->update();
  return true;
}

void NotesWindow::update(const Session& session, const Lesson& lesson, const Theme& theme, double seconds) {
  const Scene& scene = session.scene();
  const bool has_next = look_ahead(session);
  const auto [width, height] = window_.framebuffer();

  const KeepGuiContext keep;
  if (width == 0 || height == 0 || !screen_) return;

  const std::string state =
      fmt::format("{} {} {} {} {} {} {} {} {} {}", width, height, static_cast<int>(seconds), scene.lecture.slide,
                  scene.lecture.cues, scene.lecture.blank, scene.moment.step, scene.moment.beat(), has_next, busy());
  if (std::exchange(shown_, state) == state && !window_.take_damage()) return;

  // It is drawn on the processor, so a very large window gets a smaller picture, stretched.
  const float reduction = std::max(1.0F, width / 1920.0F);
  const platform::Window::Size size{static_cast<int>(width / reduction), static_cast<int>(height / reduction)};
  screen_->make_current();
  screen_->resize(size.width, size.height, std::min(size.width / 960.0F, size.height / 520.0F));
  std::optional<Drawing> next;
  if (has_next && ahead_)
    next = draw_screen({ahead_->scene(), ahead_->results(), lesson}, theme, screen_->fonts(), kPreviewSize);
  drawing_ = draw_notes({scene, session.results(), lesson}, {screen_->fonts(), theme}, screen_->size(), seconds,
                        std::move(next));
  window_.show(screen_->render(drawing_, theme.panel).pixels, size);
}

}  // namespace llmx
