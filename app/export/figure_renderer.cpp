#include "app/export/figure_renderer.hpp"

#include "app/drawing/transforms.hpp"
#include "app/state/navigation.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lab/lab.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

/// A small picture in landscape is the whole screen in miniature. Only an upright one reflows as a phone does.
Scale export_scale(const AppState& state, Vec2 pixels) {
  const bool shrinks = pixels.x > pixels.y && (!state.scene.stop() || state.presentation.is_on);
  return screen_scale(state, pixels,
                      shrinks ? std::min({1.0F, pixels.x / kSmallestLayout.x, pixels.y / kSmallestLayout.y}) : 1);
}

}  // namespace

bool is_screen(const std::string& subject) {
  return subject == kWholeScreen || subject == kStageAlone || subject == kAsPresented;
}

void settle_on(Session& session, const Action& edit, const std::stop_token& stop) {
  throw_if_cancelled(stop);
  session.dispatch(edit);
  session.settle(stop);
  throw_if_cancelled(stop);
  if (session.state().scene.shows_slide()) return;  // it needs no numbers
  if (const auto& notice = session.state().window.notice; notice && notice->is_error) throw Error("{}", notice->text);
  if (!session.results().run.error.empty()) throw Error("{}", session.results().run.error);
  if (const std::string& error = session.results().measurement_error; !error.empty()) throw Error("{}", error);
  if (session.results().loading.progress && !session.state().scene.stop())
    throw Error("The scene's model is not in this browser. Download it first.");
}

FigureRenderer::FigureRenderer(Session& session, std::string subject, std::optional<PixelSize> size,
                               std::stop_token stop, PaperOptions paper)
    : session_(session),
      subject_(std::move(subject)),
      stop_(std::move(stop)),
      theme_(Theme::of(session.state().settings.palette)),
      paper_(std::move(paper)) {
  change([&](AppState& state) {
    state.presentation.is_on = subject_ == kAsPresented;
    if (is_screen(subject_)) return;
    state.scene.view.results_folded = state.scene.view.code = false;
    if (state.scene.shows_slide()) close_screen(state);
  });
  if (!is_screen(subject_)) {
    figure_ = find_figure(context(), theme_, draw_screen(context(), theme_, screen_.fonts(), kFigureScreen), subject_);
    const Rect window = figure_window(figure_);
    size_ = figure_.matrix ? PixelSize{1600, 1200}
                           : PixelSize{static_cast<int>(4 * window.w), static_cast<int>(4 * window.h)};
  }
  if (paper_.is_asked_for()) {
    size_for_paper(size);
    return;
  }
  size_ = size.value_or(size_);
  require_memory(9.0 * size_.width * size_.height, "A picture of this size");

  const Vec2 pixels = size_.as_vector();
  float scale = subject_ == kStageAlone ? presenter_scale(pixels) : export_scale(session.state(), pixels).pixels;
  if (!is_screen(subject_)) {
    const Rect room = figure_.matrix ? Rect{0, 0, 600, 360} : figure_window(figure_);
    scale = std::min(pixels.x / room.w, pixels.y / room.h);
  }
  screen_.resize(size_.width, size_.height, scale);
}

void FigureRenderer::size_for_paper(std::optional<PixelSize> size) {
  constexpr float kSmallestPoints = 7;  // of any text, as journals ask
  constexpr float kPixelsPerPoint = 600.0F / 72;
  const Scene& scene = session_.state().scene;
  stands_alone_ = scene.shows_lab() && can_stand_alone(scene.lab.page, subject_);
  if (!is_laid_out()) {
    throw Error(
        "A title, a colour range and a width are for a matrix, or for the Lab's map, largest, curve or circuit. Choose "
        "one of those as the figure.");
  }
  // With no width, it gets the room of a page's text.
  const float units = paper_.width ? *paper_.width * kSmallText / kSmallestPoints : 700;
  const float pixels = paper_.width ? *paper_.width * kPixelsPerPoint : 4 * units;
  const float height = std::max(units > 500 ? 0.6F * units : 0.85F * units, 280.0F);
  size_ = size.value_or(PixelSize{static_cast<int>(std::lround(pixels)), static_cast<int>(pixels * height / units)});
  require_memory(9.0 * size_.width * size_.height, "A picture of this size");
  screen_.resize(size_.width, size_.height, static_cast<float>(size_.width) / units);
}

Drawing FigureRenderer::draw() {
  const Vec2 room = screen_.size();
  if (subject_ == kStageAlone) return draw_stage_alone(context(), {screen_.fonts(), theme_}, room);
  if (is_screen(subject_))
    return draw_screen(context(), theme_, screen_.fonts(), room,
                       export_scale(session_.state(), size_.as_vector()).prose);
  Context styled = context();
  styled.figure_style = paper_.style;
  if (stands_alone_) {
    styled.lone_figure = subject_;
    return draw_lab_figure_alone(styled, {screen_.fonts(), theme_}, room);
  }
  if (figure_.matrix) return draw_matrix_alone(styled, {screen_.fonts(), theme_}, figure_, room);
  Context unmarked = context();
  unmarked.marks_choice = false;
  const Drawing whole = draw_screen(unmarked, theme_, screen_.fonts(), kFigureScreen);
  const Rect window = figure_window(find_figure(context(), theme_, whole, subject_));
  return magnified(cropped(whole, window), 1, Vec2{room.x - window.w, room.y - window.h} * 0.5F);
}

}  // namespace llmx
