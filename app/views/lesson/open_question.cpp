#include "app/state/guide.hpp"
#include "app/state/presenting.hpp"
#include "app/views/lesson/steps.hpp"

namespace llmx {

bool gives_prediction_away(const Context& context) {
  const Scene& scene = context.scene;
  if (scene.shows_lab()) return true;
  if (scene.compare()) return false;
  if (scene.shows_map())
    return scene.map()->camera.part == MapPart::matrix && scene.map()->camera.tensor == Tensor::logits;
  if (scene.view.enlarged && scene.view.enlarged->matrix.tensor == Tensor::logits) return true;
  const Page* stop = guide::current_stop(context.state);
  if (stop != nullptr && stop->course != kCourses.front()) return stop->prediction == Page::Prediction::in_picture;
  const std::string_view id = stop != nullptr ? stop->id : std::string_view(scene.moment.beat);
  if (stop == nullptr && !context.run().model->worked)
    return context.lesson().beat(scene.moment).shows_prediction || id == "cut";
  if (id == "start" || id == "machine") return true;
  if (id == "averages" || id == "sizes") return false;
  // From W^O on, the worked model's columns are votes for named words.
  return scene.moment.step >= kMixingStep && id != "heads" && id != "concat" && id != "why-heads";
}

bool names_prediction(const Context& context, const std::string& markup) {
  const std::vector<Candidate>& top = context.run().prediction.top;
  return !top.empty() && markup.find(in_quotes(context.word(top[0].id))) != std::string::npos;
}

bool is_question_ahead(const Context& context) {
  const Slide* slide = presenting::current_slide(context.state);
  if (!context.is_lean() || slide == nullptr) return false;
  // An open question has its answer still ahead.
  return std::ranges::any_of(std::span(slide->script).subspan(context.state.deck.cues),
                             [](const Cue& cue) { return cue.quiz != Quiz::none; });
}

void draw_open_question(Stage& stage) {
  constexpr std::size_t kLastTokens = 60;
  const Run& run = stage.run();
  const std::span<const TokenId> ids = run.trace.prompt.text();
  std::string text = run.input.text;
  if (run.input.ids || ids.size() > kLastTokens)
    text = (ids.size() > kLastTokens ? "… " : "") +
           run.model->vocabulary.decode(ids.last(std::min(ids.size(), kLastTokens)));
  std::ranges::replace(text, '\n', ' ');
  const std::string markup = literal(excerpt(text, 1000));

  Rect area = stage.area.inset(30, 10);
  const TextStyle style = stage.canvas.fitted({0, 0, area.w, area.h - 90}, markup, {kDisplayText, {}, Align::centre});
  area = area.at_most(area.w, stage.canvas.paragraph_height(area.w, markup, style) + 90);
  stage.canvas.take_paragraph("question/text", area, 24, markup, as(Role::paragraph, style));
  const Rect blank = area.at_most(170, 64);
  stage.canvas.box("question/blank", blank, {stage.theme.accent_wash, stage.theme.accent, kCardCorner, 2});
  stage.canvas.label("question/mark", blank, "?", bold(36, stage.theme.accent, Align::centre));
}

}  // namespace llmx
