#include "app/ui/notes_window.hpp"

#include <fmt/format.h>
#include "app/formats/capture.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {

/// False at the end, and while the room's own model is not ready.
bool NotesWindow::look_ahead(const Session& session) {
  if (ahead_) ahead_->update();  // even if it is not shown, so that it comes to rest
  const AppState& now = session.state();
  AppState next{.lesson = now.lesson,
                .scene = now.scene,
                .deck = now.deck,
                .presentation = {.is_on = true},
                .settings = now.settings,
                .work = {.bundle = now.work.bundle}};
  if (presenting::current_slide(next) != nullptr) {
    if (next.deck.slide + 1 == std::ssize(next.deck.current->slides)) return false;
    presenting::go_to(next, next.deck.slide + 1, 0);
  } else {
    const std::optional<Moment> rest = next.lesson->next_rest(next.scene.moment.beat_end());
    if (!rest || !session.results().run.is_current() || session.results().model.training) return false;
    actions::seek(next, *rest);
    next.scene.view.typing = next.scene.view.help = false;
    next.work.bundle = share(models_on_screen(session.results()).followed_by(next.work.bundle.get()));
  }
  if (!ahead_) ahead_.emplace(next, session.host(), executor_);
  ahead_->dispatch([&](AppState& state) { state = next; });
  ahead_->update();
  return true;
}

void NotesWindow::update(const Session& session, const Theme& theme, double seconds) {
  const AppState& state = session.state();
  const bool has_next = look_ahead(session);
  const auto [width, height] = window_->framebuffer();

  if (width == 0 || height == 0) return;

  const std::string shown =
      fmt::format("{} {} {} {} {} {} {} {} {} {} {}", state.presentation.notes_page, width, height,
                  static_cast<int>(seconds), state.deck.slide, state.deck.cues, state.presentation.blank,
                  state.scene.moment.step, state.scene.moment.beat, has_next, busy());
  if (std::exchange(shown_, shown) == shown && !window_->take_damage()) return;

  // It is drawn on the processor, so a very large window gets a smaller picture, stretched.
  const float reduction = std::max(1.0F, width / 1920.0F);
  const platform::Window::Size size{static_cast<int>(width / reduction), static_cast<int>(height / reduction)};
  screen_.resize(size.width, size.height, std::min(size.width / 960.0F, size.height / 520.0F));
  std::optional<Drawing> next;
  if (has_next && ahead_)
    next = draw_screen({ahead_->state(), ahead_->results()}, theme, screen_.fonts(), kPreviewSize);
  drawing_ = draw_notes({state, session.results()}, {screen_.fonts(), theme}, screen_.size(), seconds, std::move(next));
  window_->show(screen_.render(drawing_, theme.panel).pixels, size);
}

}  // namespace llmx
