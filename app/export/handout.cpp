#include "app/export/export.hpp"

#include <fmt/format.h>
#include "app/drawing/html.hpp"
#include "app/drawing/transforms.hpp"
#include "app/export/deck_walk.hpp"
#include "app/export/pages.hpp"
#include "app/render/vector_page.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/screen_html.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/base64.hpp"
#include "core/base/utf8.hpp"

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

/// What a handout is written with. All text is markup.
struct HandoutWriter {
  std::function<void(const std::string& title, const std::string& notes)> start_scene;
  std::function<void(const std::string&)> remark;
  std::function<void(const Context&)> picture;
};

void write_handout(DeckWalk& walk, Session& session, const ExportRequest& request, const ProgressListener& on_progress,
                   const HandoutWriter& writer) {
  const bool for_students = request.subject == kStudentHandout;
  const std::vector<Inputs> asked = for_students ? inputs_asked_about(session.state()) : std::vector<Inputs>();
  const auto skip = [&](const std::string& reason) {
    writer.remark(literal(reason));
    request.on_note(reason);
  };
  walk.for_each("Drawing the handout", on_progress, skip, [&](int index) {
    const Slide& slide = walk.deck().slides[index];
    writer.start_scene(fmt::format("{}  {}", index + 1, slide_title(slide, 1000)),
                       for_students ? "" : literal(slide.notes));
    for (const int cues : for_students ? places_for_students(slide) : places_to_print(slide)) {
      walk.go_to(index, cues);
      Context context{session.state(), session.results()};
      const bool shows_model = !slide.plain && !context.state.presentation.hides_results();
      context.withholds_prediction = shows_model && std::ranges::any_of(asked, [&](const Inputs& inputs) {
                                       return predict_alike(inputs, context.scene.inputs);
                                     });
      if (context.withholds_prediction && context.state.presentation.quiz == Quiz::none &&
          gives_prediction_away(context)) {
        writer.remark(context.say("common.hidden.picture"));
      } else {
        writer.picture(context);
      }
    }
  });
}

}  // namespace

std::string_view page_file(std::string_view name);  // made by the build

PixelSize export_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                         const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  const Theme theme = Pages::theme_for(session.state().settings.palette);
  Offscreen screen(64, 64, Pages::kFineness);
  Pages pages(screen.fonts(), theme, walk.deck().title);
  pages.write(literal(walk.deck().title), bold(20), 8);
  const auto start_scene = [&](const std::string& title, const std::string& notes) {
    const TextStyle prose{10};
    pages.need(24 + std::min(pages.height_of(notes, prose), 300.0F) + Pages::kPictureHeight + 6);
    pages.write(title, bold(13, theme.accent), 2);
    pages.write(notes, prose, 6);
  };
  write_handout(
      walk, session, request, on_progress,
      {start_scene, [&](const std::string& text) { pages.write(text, {10, theme.muted}, 8); },
       [&](const Context& context) { pages.place(draw_screen(context, theme, screen.fonts(), kPreviewSize)); }});
  write_atomically(request.path, pages.finish());
  return Pages::kPage;
}

PixelSize export_html_handout(Session& session, const ExportRequest& request, const std::stop_token& stop,
                              const ProgressListener& on_progress) {
  DeckWalk walk(session, stop);
  const Theme theme = Pages::theme_for(session.state().settings.palette);
  Offscreen screen(64, 64, 2);
  std::map<std::string, std::string> parts = {
      {"language", session.state().words().language},
      {"title", xml_text(walk.deck().title.empty() ? "LLM Explorer" : walk.deck().title)}};
  std::string& html = parts["scenes"];
  const auto start_scene = [&](const std::string& title, const std::string& notes) {
    html += fmt::format("<h2>{}</h2>{}\n", inline_html(title), paragraphs_html(notes));
  };
  const auto picture = [&](const Context& context) {
    const Drawing drawing = draw_screen(context, theme, screen.fonts(), kPreviewSize);
    const std::string svg = to_svg(drawing, screen.fonts(), kPreviewSize * 2, theme.panel, false, std::nullopt);
    html += fmt::format("<section><img{} src=\"data:image/svg+xml;base64,{}\">\n{}</section>\n",
                        html_attribute("alt", context.words().plain("window.picture_described")), to_base64(svg),
                        picture_html(context, drawing));
  };
  write_handout(walk, session, request, on_progress,
                {start_scene, [&](const std::string& text) { html += paragraphs_html(text); }, picture});
  write_atomically(request.path,
                   utf8::escape_stray_bytes(substitute(std::string(page_file("handout.html")),
                                                       [&](const std::string& name) { return parts.at(name); })));
  return {static_cast<int>(kPreviewSize.x), static_cast<int>(kPreviewSize.y)};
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
