#include "app/views/lesson/questions.hpp"

#include "app/drawing/markup.hpp"
#include "app/state/guide.hpp"
#include "app/state/navigation.hpp"
#include "app/views/context.hpp"
#include "core/base/error.hpp"
#include "core/model/forward.hpp"

namespace llmx {

bool is_solved(const Context& context) {
  if (context.state.presentation.is_on) return guide::is_revealed(context.state);
  const std::optional<Question>& question = context.lesson().page(context.scene).question;
  const std::optional<float> given = guide::given_answer(context.state);
  const auto quiz = context.results[kQuiz];
  return question && given && quiz && question->is_right(*given, *quiz);
}

Answer pose_question(const Results& results) {
  const Run& run = *results.run;
  const DecidingGroup* group = results[kDecidingGroup].get();
  if (group != nullptr && group->found && group->input == run.input) return {0, run.input, group->found->heads};
  return {0, run.input, {run.head_id(run.head)}};
}

Values question_values(const Words& say, const Question& question, const Answer& posed, const Run& run) {
  std::vector<std::string> names = mapped(posed.heads, [&](const HeadId& head) {
    return run.config().depth() > 1 ? head.name() : std::to_string(head.index);
  });
  Values values = question.values ? question.values(run) : Values();
  values["heads"] =
      say.plain(names.size() > 1 ? "labels.heads_listed" : "labels.head_listed", {{"names", joined(names, ", ")}});
  values["word"] = run.config().predicts() ? output_label(run.model->vocabulary, run.plain_prediction.top[0].id) : "";
  return values;
}

std::string question_wording(const Context& context, const Question& question, const Values& values) {
  const Page* stop = guide::current_stop(context.state);
  const bool is_changed =
      stop != nullptr ? question.show && !guide::given_answer(context.state) &&
                            context.scene.inputs.interventions != stop->inputs.interventions
                      : question.needs_prediction && without_tryout(context.state).interventions != Interventions();
  const char* afresh = stop != nullptr ? "path.afresh" : "common.question.afresh";
  return (is_changed ? context.say(afresh) + " " : "") + context.say(question.words, values);
}

std::string quiz_result(const Context& context, const Question& question, const Values& values) {
  const auto quiz = context.results[kQuiz];
  if (!quiz) return quiz.error.empty() ? context.say("common.question.running") : literal(quiz.error);
  const std::string own = fmt::format("{}.result{}", question.words, quiz->right_choice + 1);
  return context.say(context.words().has(own) ? own : question.words + ".result", values);
}

std::vector<TokenId> tokens_of_word(const Model& model, const std::string& word) {
  std::vector<TokenId> ids = {0};
  if (model.vocabulary.tokenizer) ids = model.vocabulary.encode(" " + word, /*bos=*/false, /*add_special=*/false);
  check_input(Config{.vocabulary = model.config().vocabulary}, ids);
  return ids;
}

void append_word(AppState& state, const std::string& word) {
  const Input& input = state.scene.inputs.input;
  if (!input.ids) actions::set_text(state, input.text + " " + word, TextOrigin::listed);
}

float probability_moved(const Run& run) {
  return (run.prediction.probabilities - run.plain_prediction.probabilities).cwiseAbs().sum() / 2;
}

bool keeps_top_word(const Run& run, Values& /*values*/, const Compute& /*compute*/) {
  return run.prediction.top[0].id == run.plain_prediction.top[0].id;
}

Question ask_about_change(const std::function<Interventions(const Answer&, const Config&)>& change,
                          const Judge& judge) {
  const auto show = [change](const Answer& answer, const Model* model, AppState& state) {
    Inputs& inputs = state.scene.inputs;
    inputs.interventions = change(answer, model != nullptr ? model->config() : inputs.model.recipe.config(0));
  };
  const auto settle = [change, judge](const Answer& answer, const ModelPtr& model, const Compute& compute) {
    if (!model->config().predicts()) throw Error("{}", model->missing_head());
    const Run run = make_run({model, answer.input, change(answer, model->config())}, compute, nullptr);
    const Candidate& before = run.plain_prediction.top[0];
    Values values = {{"word", output_label(model->vocabulary, before.id)},
                     {"before", percent(before.probability)},
                     {"after", percent(run.prediction.probabilities(0, before.id))},
                     {"moved", percent(probability_moved(run))},
                     {"new_word", output_label(model->vocabulary, run.prediction.top[0].id)}};
    const bool first_is_right = judge(run, values, compute);
    return QuizResult{first_is_right ? 0 : 1, values};
  };
  return {.show = show, .settle = settle, .needs_prediction = true};
}

}  // namespace llmx
