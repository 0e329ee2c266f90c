#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/error.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {
namespace {

void train(const Invocation& invocation, const std::string& out) {
  const auto& [options, compute] = invocation;
  const sandbox::Recipe recipe = invocation.recipe();
  sandbox::check_save_folder(out);
  make_folders(out);  // fails now, and not after the training

  invocation.announce_training(recipe);
  const auto start = std::chrono::steady_clock::now();
  const Model model = [&] {
    ProgressBar bar;
    return sandbox::train(recipe, sandbox::make_vocabulary(), compute,
                          [&](const Model& now) { bar.show_training(now); });
  }();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  sandbox::save_model(model, sandbox::describe_tokenizer(), out);
  const auto scores = sandbox::SkillTest(model.vocabulary).score(*model.transformer, {}, compute);

  if (options.json) {
    print_json(
        {{"seconds", seconds}, {"skills", skills_json(scores)}, {"parameters", count_parameters(model.config())}});
    return;
  }
  fmt::print("Trained {} parameters in {:.1f} s and saved them in {}\n", count_parameters(model.config()), seconds,
             out);
  print_skills(scores);
}

void eval(const Invocation& invocation) {
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  if (!model.sandbox) {
    throw Error("{} is not a sandbox model, and only those have skills to score. Use predict, or a folder from train.",
                model.name);
  }
  const auto scores = sandbox::SkillTest(model.vocabulary).score(*model.transformer, interventions, invocation.compute);
  if (invocation.options.json) {
    print_json({{"skills", skills_json(scores)}});
  } else {
    print_skills(scores);
  }
}

}  // namespace

void define_train(CommandLine& line) {
  const auto [command, out] = line.add("train", "Train a sandbox model and save it", train);
  line.add_recipe_options(command);
  line.guard(command.add_option("--out", out, "The folder to save it in"), is_folder)->required();
}

void define_eval(CommandLine& line) {
  CLI::App& command = line.add("eval", "Score a sandbox model's skills", eval);
  line.add_model_options(command);
  line.add_intervention_options(command);
}

}  // namespace llmx::cli
