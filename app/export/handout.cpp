#include "app/export/export.hpp"

#include <fmt/format.h>
#include "app/drawing/transforms.hpp"
#include "app/export/deck_walk.hpp"
#include "app/export/pages.hpp"
#include "app/render/vector_page.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {
namespace {

/// From a scene's first question on, only those places at which one is open: any other may show an answer.
std::vector<int> places_for_students(const Slide& slide) {
  std::vector<int> places;
  bool has_asked = slide.hides_prediction;
  bool is_hidden = slide.hides_prediction;
  for (int cues = 0; cues <= std::ssize(slide.script); ++cues) {
    const Quiz quiz = cues > 0 ? slide.script[cues - 1].quiz : Quiz::none;
    has_asked = has_asked || quiz != Quiz::none;
    is_hidden = is_hidden && quiz != Quiz::revealed;
    if (quiz == Quiz::asked || is_hidden || (!has_asked && is_worth_a_picture(slide, cues))) places.push_back(cues);
  }
  return places;
}

/// The inputs whose prediction is the answer to a question, in any scene of the deck.
std::vector<Inputs> inputs_asked_about(AppState state) {
  std::vector<Inputs> asked;
  const std::vector<Slide>& slides = state.deck.current->slides;
  for (int slide = 0; slide < std::ssize(slides); ++slide) {
    for (int cues = 0; cues <= std::ssize(slides[slide].script) && !slides[slide].plain; ++cues) {
      const Interventions before = state.scene.inputs.interventions;
      presenting::go_to(state, slide, cues);
      // A step's question makes its change only as it is revealed.
      const bool is_tried = state.presentation.quiz == Quiz::revealed && state.scene.inputs.interventions != before;
      if (state.presentation.hides_results() || is_tried) asked.push_back(state.scene.inputs);
    }
  }
  return asked;
}

bool predict_alike(const Inputs& a, const Inputs& b) {
  const auto deciding = [](const Inputs& inputs) {
    return std::tie(inputs.model.source, inputs.model.edits, inputs.input.text, inputs.input.ids,
                    inputs.input.decoder_ids, inputs.interventions);
  };
  return deciding(a) == deciding(b) && (!a.model.is_sandbox() || a.model.recipe == b.model.recipe);
}

std::vector<int> places_to_print(const Slide& slide) {
  std::vector<int> places;
  for (int cues = 0; cues <= std::ssize(slide.script); ++cues) {
    if (is_worth_a_picture(slide, cues)) places.push_back(cues);
  }
  return places;
}

}  // namespace

PixelSize export_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                         const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  const bool for_students = request.subject == kStudentHandout;
  const std::vector<Inputs> asked = for_students ? inputs_asked_about(session.state()) : std::vector<Inputs>();
  const Theme theme = Pages::theme_for(session.state().settings.palette);
  Offscreen screen(64, 64, Pages::kFineness);
  Pages pages(screen.fonts(), theme, walk.deck().title);
  pages.write(literal(walk.deck().title), bold(20), 8);

  const auto skip = [&](const std::string& reason) {
    pages.write(literal(reason), {10, theme.muted}, 8);
    request.on_note(reason);
  };
  walk.for_each("Drawing the handout", on_progress, skip, [&](int index) {
    const Slide& slide = walk.deck().slides[index];
    const TextStyle prose{10};
    const std::string notes = for_students ? "" : literal(slide.notes);
    pages.need(24 + std::min(pages.height_of(notes, prose), 300.0F) + Pages::kPictureHeight + 6);
    pages.write(fmt::format("{}  {}", index + 1, slide_title(slide, 1000)), bold(13, theme.accent), 2);
    pages.write(notes, prose, 6);
    for (const int cues : for_students ? places_for_students(slide) : places_to_print(slide)) {
      walk.go_to(index, cues);
      Context context{session.state(), session.results()};
      const bool shows_model = !slide.plain && !context.state.presentation.hides_results();
      context.withholds_prediction = shows_model && std::ranges::any_of(asked, [&](const Inputs& inputs) {
                                       return predict_alike(inputs, context.scene.inputs);
                                     });
      if (context.withholds_prediction && context.state.presentation.quiz == Quiz::none &&
          gives_prediction_away(context)) {
        pages.write(context.say("common.hidden.picture"), {10, theme.muted}, 8);
      } else {
        pages.place(draw_screen(context, theme, screen.fonts(), kPreviewSize));
      }
    }
  });
  write_atomically(request.path, pages.finish());
  return Pages::kPage;
}

PixelSize export_slides(Session& session, const ExportRequest& request, const std::stop_token& stop,
                        const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  const Theme theme = Theme::of(session.state().settings.palette);
  const PixelSize size = request.size.value_or(PixelSize{1920, 1080});
  Offscreen screen(size.width, size.height, presenter_scale(size.as_vector()));
  PdfDocument document(screen.fonts(), 0.5F, walk.deck().title);
  walk.for_each("Drawing the slides", on_progress, request.on_note, [&](int index) {
    for (const int cues : places_to_print(walk.deck().slides[index])) {
      walk.go_to(index, cues);
      document.add_page(draw_screen({session.state(), session.results()}, theme, screen.fonts(), screen.size()),
                        size.as_vector(), theme.panel);
    }
  });
  write_atomically(request.path, document.finish());
  return {size.width / 2, size.height / 2};
}

}  // namespace llmx
