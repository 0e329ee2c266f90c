#include "app/state/tryout.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {

float draw_question(Canvas& canvas, const Context& context, const Question& question, const Rect& area) {
  const Theme& theme = canvas.theme;
  const int step = context.scene.moment.step;
  const std::string entry = fmt::format("step{}.question", step);
  const auto given = context.scene.answers.find(step);
  // The first two steps ask about a word of their own. The others' answers hold for one text.
  const Input& input = context.scene.inputs.input;
  const bool answered =
      given != context.scene.answers.end() &&
      (step <= kEmbeddingStep || (given->second.input.text == input.text && given->second.input.ids == input.ids));
  const Answer posed = answered ? given->second : pose_question(context.results);
  const QuizResult* quiz = answered ? context.results.lesson.quiz.get() : nullptr;
  Values values = quiz != nullptr ? quiz->values : Values();
  values.merge(question_values(question, posed, context.run()));

  const std::size_t card = canvas.drawing.elements.size();
  canvas.box("question", area, {theme.accent_wash, {}, 8});
  Rect inner = area.inset(11, 8);
  Rect heading = inner.take_top(20, 2);
  canvas.text("question/heading", heading.left_middle(), context.say("common.question"),
              {kSmallText, theme.accent, Align::left, true});
  if (answered) {
    draw_button(canvas, "question/again", heading.take_right(44).moved(5, 0),
                {"again",
                 Icon::none,
                 [step](AppState& state) {
                   state.scene.answers.erase(step);
                   end_tryout(state);
                 },
                 {},
                 "Ask about what is on screen now",
                 Button::Look::plain,
                 kSmallText});
  }
  inner.take_top(canvas.paragraph("question/text", inner, question_wording(context, question, values), {14}), 7);

  const Rect choices = inner.take_top(28, 4);
  for (int choice = 0; choice < 2; ++choice) {
    Answer answer = posed;
    answer.choice = choice;
    const auto commit = [step, answer, show = question.show, model = context.run().model](AppState& state) {
      state.scene.answers[step] = answer;
      begin_tryout(state, [&](AppState& tried) { show(answer, model.get(), tried); });
    };
    draw_button(canvas, fmt::format("question/choice{}", choice), choices.column(choice, 2, 6),
                {context.say(fmt::format("{}.choice{}", entry, choice + 1), values),
                 Icon::none,
                 answered || context.results.model.training ? Action() : commit,
                 {},
                 "",
                 chosen_if(answered && posed.choice == choice)});
  }
  if (answered) {
    std::string result = context.results.lesson.quiz.error.empty() ? context.say("common.question.running")
                                                                   : literal(context.results.lesson.quiz.error);
    if (quiz != nullptr) {
      result = context.say(quiz->right_choice == posed.choice ? "common.question.right" : "common.question.wrong") +
               " " + context.say(fmt::format("{}.result{}", entry, quiz->right_choice + 1), values);
    }
    inner.take_top(3);
    inner.take_top(canvas.paragraph("question/result", inner, result, {13}));
  }
  return canvas.drawing.elements[card].rect.h = inner.y + 7 - area.y;
}

}  // namespace llmx
