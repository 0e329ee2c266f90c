
#include "app/export/deck_walk.hpp"
#include "app/render/offscreen.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/error.hpp"

namespace llmx {
namespace {

/// Throws an Error for what the room would miss.
void check_screen(const Context& context, const Slide& slide, Fonts& fonts) {
  const Theme theme = Theme::of(Palette::light);
  if (slide.plain) {
    if (!fits_any_screen({fonts, theme}, slide))
      throw Error("Its text does not fit a 4:3 screen. Shorten it, or split the slide.");
    return;
  }
  if (const std::size_t bytes = context.state.presentation.caption.size(); bytes > kLongestCaption)
    throw Error("Its caption has {} bytes, and only {} are shown. Move the rest to the notes.", bytes, kLongestCaption);
  if (context.state.presentation.quiz == Quiz::revealed && !context.results[kQuiz].error.empty())
    throw Error("{}", context.results[kQuiz].error);
  draw_screen(context, theme, fonts, kPreviewSize);
}

}  // namespace

std::vector<DeckProblem> check_deck(Session& session, const std::stop_token& stop,
                                    const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  Offscreen screen(64, 64, 2);
  std::vector<DeckProblem> problems;
  for (int index = 0; index < walk.count(); ++index) {
    const Slide& slide = walk.deck().slides[index];
    if (on_progress) on_progress({"Checking the deck", 1.0 * index, 1.0 * walk.count()});
    if (!walk.absence(index).empty()) {
      problems.push_back({index, 0, walk.absence(index) + ". Fetch it, or copy its folder here.", slide.is_optional});
      continue;
    }
    for (const std::string& mistake : formula_mistakes_on(slide)) problems.push_back({index, 0, mistake});
    for (int cues = 0; cues <= std::ssize(slide.script); ++cues) {
      try {
        walk.try_to_reach(index, cues);
        check_screen({session.state(), session.results()}, slide, screen.fonts());
      } catch (const Error& error) {
        problems.push_back({index, cues, error.what(), slide.is_optional});
      }
    }
  }
  return problems;
}

}  // namespace llmx
