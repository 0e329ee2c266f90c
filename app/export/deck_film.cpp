#include "app/export/deck_walk.hpp"
#include "app/export/export.hpp"
#include "app/export/film_encoder.hpp"
#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/system.hpp"

namespace llmx {
namespace {

/// To read what is new on screen, and to think where a question is open.
float seconds_to_read(const Drawing& drawing, const Presentation& room) {
  constexpr float kBytesPerSecond = 20;
  std::size_t bytes = 0;
  for (const Element& element : drawing.elements) {
    const Text* text = std::get_if<Text>(&element.shape);
    if (text != nullptr && (element.id.starts_with("caption") || element.id.starts_with("slide/")))
      bytes += text->text.size();
  }
  return std::min(2 + bytes / kBytesPerSecond, 20.0F) +
         (room.quiz == Quiz::asked || room.hides_results() ? 3.0F : 0.0F);
}

}  // namespace

PixelSize export_deck_film(Session& session, const ExportRequest& request, const std::stop_token& stop,
                           const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  const PixelSize size = request.size.value_or(PixelSize{1280, 720});
  require_memory(9.0 * size.width * size.height, "A picture of this size");
  const int rate = request.frames_per_second.value_or(30);
  const Theme theme = Theme::of(session.state().settings.palette);
  Offscreen screen(size.width, size.height, presenter_scale(size.as_vector()));
  const auto draw = [&] {
    return draw_screen({session.state(), session.results()}, theme, screen.fonts(), screen.size());
  };

  AtomicFile film(request.path);
  FilmEncoder encoder(session.host(), size, rate, mp4_encoding(), film.partial_path(), stop);
  bool follows_on = false;
  const auto skip = [&](const std::string& reason) {
    request.on_note(reason);
    follows_on = false;
  };
  walk.for_each("Filming", on_progress, skip, [&](int index) {
    for (int cues = 0; cues <= std::ssize(walk.deck().slides[index].script); ++cues) {
      if (std::exchange(follows_on, true)) session.dispatch(presenting::next);
      for (; session.playing(); session.advance(1.0F / rate)) {
        session.settle(stop);
        encoder.add(screen.render(draw(), theme.panel));
      }
      walk.go_to(index, cues);
      const Drawing rest = draw();
      const Image still = screen.render(rest, theme.panel);
      for (long frame = std::lround(rate * seconds_to_read(rest, session.state().presentation)); frame > 0; --frame)
        encoder.add(still);
    }
  });
  encoder.finish();
  film.commit();
  return size;
}

}  // namespace llmx
