#include "app/export/figure_renderer.hpp"

#include "app/drawing/magnify.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/system.hpp"

namespace llmx {

bool is_screen(const std::string& subject) {
  return subject == kWholeScreen || subject == kStageAlone || subject == kAsPresented;
}

void settle_on(Session& session, const Action& edit, const std::stop_token& stop) {
  throw_if_cancelled(stop);
  session.dispatch(edit);
  session.settle(stop);
  throw_if_cancelled(stop);
  if (const auto& notice = session.state().window.notice; notice && notice->is_error) throw Error("{}", notice->text);
  if (!session.results().run.error.empty()) throw Error("{}", session.results().run.error);
}

FigureRenderer::FigureRenderer(Session& session, const LessonText& lesson_text, std::string subject,
                               std::optional<PixelSize> size, std::stop_token stop)
    : session_(session),
      lesson_text_(lesson_text),
      subject_(std::move(subject)),
      stop_(std::move(stop)),
      theme_(Theme::of(session.state().settings.palette)) {
  change([&](AppState& state) {
    state.presentation.is_on = subject_ == kAsPresented;
    if (!is_screen(subject_)) state.scene.view.results_folded = state.scene.view.code = false;
  });
  if (!is_screen(subject_)) {
    figure_ = find_figure(context(), theme_, draw_screen(context(), theme_, screen_.fonts(), kFigureScreen), subject_);
    const Rect window = figure_window(figure_);
    size_ = figure_.matrix ? PixelSize{1600, 1200}
                           : PixelSize{static_cast<int>(4 * window.w), static_cast<int>(4 * window.h)};
  }
  size_ = size.value_or(size_);
  require_memory(9.0 * size_.width * size_.height, "A picture of this size");

  const Vec2 pixels = size_.as_vector();
  float scale = subject_ == kStageAlone ? presenter_scale(pixels) : screen_scale(session.state(), pixels).pixels;
  if (!is_screen(subject_)) {
    const Rect room = figure_.matrix ? Rect{0, 0, 600, 360} : figure_window(figure_);
    scale = std::min(pixels.x / room.w, pixels.y / room.h);
  }
  screen_.resize(size_.width, size_.height, scale);
}

Drawing FigureRenderer::draw() {
  const Vec2 room = screen_.size();
  if (subject_ == kStageAlone) return draw_stage_alone(context(), {screen_.fonts(), theme_}, room);
  if (is_screen(subject_))
    return draw_screen(context(), theme_, screen_.fonts(), room,
                       screen_scale(session_.state(), size_.as_vector()).prose);
  if (figure_.matrix) return draw_matrix_alone(context(), {screen_.fonts(), theme_}, figure_, room);
  Context unmarked = context();
  unmarked.marks_choice = false;
  const Drawing whole = draw_screen(unmarked, theme_, screen_.fonts(), kFigureScreen);
  const Rect window = figure_window(find_figure(context(), theme_, whole, subject_));
  return magnified(cropped(whole, window), 1, Vec2{room.x - window.w, room.y - window.h} * 0.5F);
}

}  // namespace llmx
