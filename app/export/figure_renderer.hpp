#pragma once

#include "app/jobs/session.hpp"
#include "app/render/offscreen.hpp"
#include "app/views/figures.hpp"

namespace llmx {

/// Whether a subject is a whole screen or the stage, and not one figure.
bool is_screen(const std::string& subject);

/// Edits the scene, waits for its numbers, and throws an Error if they cannot be had.
void settle_on(Session& session, const Action& edit, const std::stop_token& stop);

/// How one figure is to look in a paper.
struct PaperOptions {
  FigureStyle style = {};
  std::optional<float> width = {};  // in points

  bool is_asked_for() const { return width || style.range || !style.title.empty(); }
};

/// Draws one subject of a session's scene, at one size.
class FigureRenderer {
 public:
  /// Without a size, it takes one that suits the subject.
  FigureRenderer(Session& session, std::string subject, std::optional<PixelSize> size, std::stop_token stop,
                 PaperOptions paper = {});

  void change(const Action& edit) { settle_on(session_, edit, stop_); }
  Drawing draw();

  Context context() const { return {session_.state(), session_.results()}; }
  const Host& host() const { return session_.host(); }
  const Theme& theme() const { return theme_; }
  Offscreen& screen() { return screen_; }
  PixelSize size() const { return size_; }
  const std::stop_token& stop() const { return stop_; }
  /// Null unless the subject is a matrix.
  const TensorView* matrix() const { return figure_.matrix.get(); }

 private:
  /// Whether the figure is laid out for its page, and not cut out of the screen.
  bool is_laid_out() const { return figure_.matrix || stands_alone_; }
  void size_for_paper(std::optional<PixelSize> size);

  Session& session_;
  std::string subject_;
  std::stop_token stop_;
  Theme theme_;
  Offscreen screen_{64, 64, 1};
  PaperOptions paper_;
  bool stands_alone_ = false;  // as one of the Lab's
  Figure figure_;
  PixelSize size_{1920, 1080};
};

}  // namespace llmx
