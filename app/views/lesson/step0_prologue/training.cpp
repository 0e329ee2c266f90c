// The page on which the sandbox is given a task, and is watched while it learns.
#include "app/views/parts/training.hpp"
#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/toolbar.hpp"
#include "core/sandbox/own_task.hpp"

namespace llmx::side_beats {
namespace {

std::string task_title(const Words& say, const sandbox::Task& task) {
  return task.name.empty() ? say.choice("training.task", task.kind, sandbox::kTaskNames)
                           : literal(excerpt(task.name, 28));
}

void take_task_buttons(Stage& stage, Rect& row) {
  const ModelChoice& choice = stage.scene.inputs.model;
  const std::optional<sandbox::History>& shown = stage.run().model->sandbox;
  std::optional<sandbox::Task> now;
  if (choice.is_sandbox()) {
    now = choice.recipe.task;
  } else if (shown) {
    now = shown->recipe.task;
  }
  const auto tasks = [now, &say = stage.words()] {
    Menu menu;
    for (const std::string_view name : first_few(sandbox::kTaskNames, sandbox::kBuiltInTasks)) {
      const sandbox::Task task{named<sandbox::Task::Kind>(name, sandbox::kTaskNames)};
      menu.add({task_title(say, task), say(fmt::format("training.task.{}.about", name)), Action(actions::teach, task),
                task == now});
    }
    return menu;
  };
  take_button(stage.canvas, "training/task", row, Align::left,
              dropdown(now ? task_title(stage, *now) : stage.say("training.choose"), tasks, kNoteText,
                       stage.say("training.task")));
  take_button(stage.canvas, "training/open", row, Align::left,
              button_for(stage, "training.open", Action(request_file, {FileRequest::Kind::open_task})));
  take_button(stage.canvas, "training/paste", row, Align::left, button_for(stage, "training.paste", [](AppState&) {}));
  stage.canvas.drawing.controls.back().on_paste =
      showing_errors([name = stage.words().plain("training.pasted")](const std::string& text) {
        return Action(actions::teach, sandbox::task_of_text(name, text));
      });
}

/// What can be done next with the sandbox's training.
Button training_button(const Stage& stage, const sandbox::History& history) {
  if (stage.results.model.training) return button_for(stage, "training.stop", set_training(Training::withheld));
  if (!history.trained()) return train_button(stage);
  if (history.recipe.until > 0)
    return button_for(stage, "training.go_on", actions::train_on).styled(Button::Look::filled);
  const auto train_longer = [](AppState& state) {
    sandbox::Recipe recipe = state.scene.inputs.model.recipe;
    recipe.steps = std::min(2 * recipe.steps, sandbox::kMaxSteps);
    actions::resize(state, recipe);
    state.scene.inputs.model.training = Training::requested;
  };
  return button_for(stage, "training.longer", train_longer);
}

}  // namespace

void training(Stage& stage, float t) {
  const std::optional<sandbox::History>& history = stage.run().model->sandbox;
  if (!stage.is_lean()) {
    Rect row = stage.area.take_top(28, kGap);
    if (history && stage.scene.inputs.model.is_sandbox())
      take_button(stage.canvas, "training/act", row, Align::right, training_button(stage, *history));
    take_task_buttons(stage, row);
  }
  const bool is_on_its_way = stage.results.model.training || stage.results[kTrainingRecord].pending;
  if (watched_training(stage) != nullptr || is_on_its_way) return draw_on_board(stage, training_picture, t);
  const char* why =
      !history ? "training.no_sandbox" : (history->trained() ? "training.no_record" : "training.untrained");
  stage.canvas.paragraph("training/none", stage.area.at_most(380, 80), stage.say(why),
                         as(Role::paragraph, {kLargeText, stage.theme.muted, Align::centre}));
}

}  // namespace llmx::side_beats
