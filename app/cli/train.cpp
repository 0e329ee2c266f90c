#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/analysis/descent.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/families/worked_model.hpp"
#include "core/sandbox/own_task.hpp"
#include "core/sandbox/training.hpp"

namespace llmx::cli {
namespace {

/// Adds what its training showed to `json`, and gives the same in words.
std::string report_training(const Model& model, OrderedJson& json) {
  if (!model.sandbox || model.sandbox->snapshots.empty()) return "";
  const sandbox::History& history = *model.sandbox;
  const sandbox::Snapshot& last = *history.snapshots.back();
  const std::string sample =
      sandbox::text_of(model.vocabulary, first_few(history.example.ids, history.example.start)) + last.sample;
  json.update({{"seen_loss", json_number(last.seen_loss)},
               {"unseen_loss", json_number(last.unseen_loss)},
               {"sample", sample},
               {"memorised", sandbox::has_only_memorised(history)}});
  if (sandbox::has_only_memorised(history)) {
    print_warning(history.exam->is_repeated ? "This text repeats itself, so the model may only have memorised it: "
                                              "nothing new was left to test it on. Give a more varied text."
                                            : "The model has mostly memorised what it saw: it does far worse on the "
                                              "rest. Give it more to learn from, or fewer --steps.");
  }
  return fmt::format("Loss: {:.2f} on what it has seen, and {:.2f} on what it has not\nSample: {}\n", last.seen_loss,
                     last.unseen_loss, utf8::in_quotes(sample));
}

void train(const Invocation& invocation, const std::string& out) {
  const Compute& compute = invocation.compute;
  const sandbox::Recipe recipe = invocation.recipe();
  sandbox::check_save_folder(out);
  make_folders(out);  // fails now, and not after the training

  invocation.announce_training(recipe);
  const auto start = std::chrono::steady_clock::now();
  const Model model = [&] {
    ProgressBar bar;
    return sandbox::train(recipe, sandbox::make_curriculum(recipe.task, compute), compute,
                          [&](const Model& now) { bar.show_training(now); });
  }();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  sandbox::save_model(model, out);
  const sandbox::SkillTest test(model);
  const auto scores = test.score(*model.transformer, {}, compute);

  OrderedJson json = {
      {"seconds", seconds}, {"skills", skills_json(model, scores)}, {"parameters", count_parameters(model.config())}};
  const std::string training = report_training(model, json);
  invocation.print(
      json, fmt::format("Trained {} parameters in {:.1f} s and saved them in {}\n{}{}",
                        count_parameters(model.config()), seconds, out, training, skills_text(model, test, scores)));
}

void eval(const Invocation& invocation) {
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  if (!model.sandbox) {
    throw Error("{} is not a sandbox model, and only those have skills to score. Use predict, or a folder from train.",
                model.name);
  }
  const sandbox::SkillTest test(model);
  const auto scores = test.score(*model.transformer, interventions, invocation.compute);
  OrderedJson json = {{"skills", skills_json(model, scores)}};
  const std::string training = interventions == Interventions() ? report_training(model, json) : "";
  invocation.print(json, training + skills_text(model, test, scores));
}

void descend(const Invocation& invocation, const DescentRequest& request) {
  const ModelPtr model = share(worked::make_model(start_of_descent()));
  const Run run = make_run({model, {invocation.text().value_or(worked::kSentence)}}, invocation.compute, nullptr);
  const auto rows = [](const Matrix& values) {
    return mapped(numbers_from<Index>(0, values.rows()),
                  [&](Index row) { return mapped(std::span(&values(row, 0), values.cols()), json_number); });
  };
  OrderedJson steps;
  std::string text = "Step   Loss  Mean loss  Least chance  Sentence\n";
  for (const DescentStep& step : llmx::descend(run, request, invocation.compute)) {
    const std::string sentence = sandbox::text_of(model->vocabulary, step.ids);
    text += fmt::format("{:>4} {:>6.3f} {:>10.3f} {:>12.1f}%  {}\n", steps.size(), step.loss, step.mean_loss,
                        100 * step.least_chance, sentence);
    steps.push_back({{"text", sentence},
                     {"ids", step.ids},
                     {"answer", worked::kWords.at(step.answer)},
                     {"loss", json_number(step.loss)},
                     {"mean_loss", json_number(step.mean_loss)},
                     {"least_chance", json_number(step.least_chance)},
                     {"weights", rows(step.weights)},
                     {"gradient", rows(step.gradient)}});
  }
  invocation.print({{"steps", steps}}, text);
}

}  // namespace

void define_train(CommandLine& line) {
  const auto [command, out] = line.add("train", "Train a sandbox model and save it", train);
  line.add_recipe_options(command);
  line.guard(command.add_option("--out", out, "The folder to save it in"), is_folder)->required();
}

void define_descend(CommandLine& line) {
  const auto [command, own] =
      line.add("descend", "Train the worked model's blank output projection, a step at a time", descend);
  command.add_option("--text", line.options.text, "The first step's sentence");
  command.add_option("--rate", own.rate, "The learning rate")->capture_default_str()->check(CLI::Range(0.0, 10.0));
  command.add_option("--steps", own.steps, "How many")->capture_default_str()->check(CLI::Range(0, 1000));
  command.add_option("--seed", own.seed, "Of the later steps' sentences")->check(CLI::NonNegativeNumber);
}

void define_eval(CommandLine& line) {
  CLI::App& command = line.add("eval", "Score a sandbox model's skills", eval);
  line.add_model_options(command);
  line.add_intervention_options(command);
}

}  // namespace llmx::cli
