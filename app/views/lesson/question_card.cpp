#include "app/state/guide.hpp"
#include "app/state/navigation.hpp"
#include "app/state/weight_edits.hpp"
#include "app/views/lesson/questions.hpp"
#include "app/views/shell/panels.hpp"
#include "app/widgets/widgets.hpp"
#include "core/base/utf8.hpp"
#include "core/text/regex.hpp"

namespace llmx {
namespace {

/// A question as it stands on screen.
struct Asked {
  Asked(const Context& context, const Question& own) : question(own), posed(pose_question(context.results)) {
    const Scene& scene = context.scene;
    if (scene.stop()) given = guide::given_answer(context.state);
    // The first two steps ask about a word of their own. The others' answers hold for one text.
    if (const auto found = scene.answers.find(scene.moment.step); found != scene.answers.end()) {
      const Input& input = found->second.input;
      if (scene.moment.step <= kEmbeddingStep ||
          (input.text == scene.inputs.input.text && input.ids == scene.inputs.input.ids))
        given = (posed = found->second).choice;
    }
    if (given && context.results[kQuiz]) values = context.results[kQuiz]->values;
    values.merge(question_values(context, question, posed, context.run()));
  }

  const Question& question;
  Answer posed;
  std::optional<float> given;  // a choice from 0, or a typed number
  Values values;
};

Action give_answer(const Context& context, const Asked& asked, int choice) {
  if (context.scene.stop()) return Action(guide::answer, choice);
  if (context.results.model.training) return {};
  return [answer = Answer{choice, asked.posed.input, asked.posed.heads}, show = asked.question.show,
          model = context.run().model](AppState& state) {
    state.scene.answers[state.scene.moment.step] = answer;
    begin_tryout(state, [&](AppState& tried) { show(answer, model.get(), tried); });
  };
}

void take_back_answer(AppState& state) {
  if (state.scene.stop()) return guide::restart(state);
  state.scene.answers.erase(state.scene.moment.step);
  end_tryout(state);
}

void draw_choices(Canvas& canvas, const Context& context, const Asked& asked, Rect& area) {
  const int count = asked.question.choices;
  const bool is_open = !asked.given || asked.question.kind == Question::Kind::search;
  const auto label = [&](int choice) {
    return context.say(fmt::format("{}.choice{}", asked.question.words, choice + 1), asked.values);
  };
  // The path's are for fingers too.
  float size = canvas.prose_size(context.scene.stop() ? kBodyText : kNoteText);
  const float height = context.scene.stop() ? kTouchSize : canvas.button_height();
  float widest = 0;
  for (int choice = 0; choice < count; ++choice) widest = std::max(widest, canvas.width(label(choice), {size}));
  // A translation may need smaller type than a finger would like.
  if (widest + kGap > area.w)
    std::tie(size, widest) = std::pair(std::max(kSmallText, std::floor(size * (area.w - kGap) / widest)), area.w);
  const bool fit_in_row = widest + kGap <= area.column(0, count, 5).w;
  const Rect row = fit_in_row ? area.take_top(height, 4) : Rect();
  for (int choice = 0; choice < count; ++choice) {
    draw_button(canvas, fmt::format("question/choice{}", choice),
                fit_in_row ? row.column(choice, count, 5) : area.take_top(height, 4),
                {.label = label(choice),
                 .action = is_open ? give_answer(context, asked, choice) : Action(),
                 .look = chosen_if(asked.given == choice),
                 .size = size});
  }
}

Menu number_menu(const Words& say, bool is_percent) {
  const auto submit = [is_percent](const std::string& typed) -> Action {
    // In "1,024" or "1 024", the mark groups the digits.
    const bool is_grouped =
        !is_percent &&
        !Regex(R"(\A\s*[1-9]\d{0,2}([, ]\d{3})+\s*\z)").find_all(utf8::escape_stray_bytes(typed)).empty();
    std::string digits = typed;
    if (is_grouped) std::erase_if(digits, [](char mark) { return mark == ',' || mark == ' '; });
    const std::optional<float> value = parse_typed_number(digits);
    if (!value) return [](AppState& state) { state.complain("labels.not_number_type_one"); };
    const bool is_fraction = is_percent && *value > 0 && *value < 1 && typed.find('%') == std::string::npos;
    return Action(guide::answer, is_fraction ? 100 * *value : *value);
  };
  return {{}, say(is_percent ? "labels.per_cent_then" : "labels.number_then"), submit};
}

void draw_exercise_buttons(Canvas& canvas, const Context& context, const Asked& asked, const Rect& row) {
  Action solve = Action(set_weight_edits, {});
  if (asked.question.kind != Question::Kind::sentences) {
    const auto quiz = context.results[kQuiz];
    solve = quiz ? Action(guide::answer, quiz->number) : Action();
    draw_button(canvas, "question/type", row.column(0, 2, 5),
                button_for(context, "path.type")
                    .opening([&say = context.words(), kind = asked.question.kind] {
                      return number_menu(say, kind == Question::Kind::percent);
                    })
                    .styled(Button::Look::filled, canvas.prose_size(kBodyText)));
  }
  const auto show = [solve](AppState& state) {
    solve.edit(state);
    guide::give_up(state);
  };
  draw_button(canvas, "question/solve", row.column(1, 2, 5),
              button_for(context, "path.solve", solve ? Action(show) : solve)
                  .styled(Button::Look::outlined, canvas.prose_size(kBodyText)));
}

/// Empty until there is an answer to judge.
std::string verdict_on(const Context& context, const Asked& asked) {
  const std::string& words = asked.question.words;
  // An exercise may have been solved by "Show me", which earns no praise.
  const bool is_exercise = !asked.question.has_choices();
  const std::string right = context.say(is_exercise ? "common.question.solved" : "common.question.right") + " ";
  if (asked.question.kind == Question::Kind::sentences) {
    const auto answers = context.results[kSentenceAnswers];
    if (!answers) return "";
    const Values counts = {{"right", count_right(*answers)}, {"count", answers->size()}};
    return count_right(*answers) == std::ssize(*answers) ? right + context.say(words + ".result", counts)
                                                         : context.say(words + ".hint", counts);
  }
  if (!asked.given) return "";
  const auto quiz = context.results[kQuiz];
  std::string result = quiz_result(context, asked.question, asked.values);
  if (!quiz) return result;
  if (asked.question.is_right(*asked.given, *quiz)) return right + result;
  // An exercise keeps its answer for the next try.
  return context.say("common.question.wrong") + " " +
         (asked.question.kind == Question::Kind::choice ? result : context.say(words + ".hint", asked.values));
}

}  // namespace

float draw_question(Canvas& canvas, const Context& context, const Question& question, const Rect& area) {
  const Asked asked(context, question);
  const Page* stop = guide::current_stop(context.state);
  const std::size_t card = canvas.drawing.elements.size();
  canvas.box("question", area, {canvas.theme.accent_wash, {}, kCorner});
  Rect inner = area.inset(11, 8);
  Rect heading = inner.take_top(20, 2);
  const char* kind = question.kind == Question::Kind::choice ? "path.question" : "path.exercise";
  canvas.label("question/heading", heading, context.say(stop != nullptr ? kind : "common.question"),
               bold(kSmallText, canvas.theme.accent));
  if (asked.given || (stop != nullptr && context.scene.inputs.model.edits != stop->inputs.model.edits)) {
    draw_button(canvas, "question/again",
                heading.take_right(std::max(44.0F, canvas.width(context.say("labels.again")) + kGap)).moved(5, 0),
                {context.say("labels.again"),
                 Icon::none,
                 take_back_answer,
                 {},
                 context.say(stop != nullptr ? "labels.start_stop_afresh" : "labels.ask_about_what"),
                 Button::Look::plain,
                 kSmallText});
  }
  canvas.take_paragraph("question/text", inner, 7, question_wording(context, question, asked.values),
                        {stop != nullptr ? kLargeText : canvas.prose_size(kBodyText)});
  if (question.has_choices()) {
    draw_choices(canvas, context, asked, inner);
  } else {
    draw_exercise_buttons(canvas, context, asked, inner.take_top(kTouchSize, 4));
  }
  if (const std::string verdict = verdict_on(context, asked); !verdict.empty()) {
    const TextStyle style = as(Role::news, {canvas.prose_size(stop != nullptr ? kBodyText : kNoteText)});
    const Rect place = inner.take_top(canvas.paragraph_height(inner.w, verdict, style), 3).moved(0, 3);
    canvas.control("question/result", place);  // by which it is scrolled into view
    canvas.paragraph("question/result", place, verdict, style);
  }
  return canvas.drawing.elements[card].rect.h = inner.y + 7 - area.y;
}

}  // namespace llmx
