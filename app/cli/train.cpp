#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::cli {

void train(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  const sandbox::Recipe recipe = invocation.recipe();
  sandbox::check_save_folder(options.out);
  make_folders(options.out);  // fails now, and not after the training

  invocation.announce_training(recipe);
  const auto start = std::chrono::steady_clock::now();
  const Model model = [&] {
    ProgressBar bar;
    return sandbox::train(recipe, sandbox::make_vocabulary(), compute,
                          [&](const Model& now) { bar.show_training(now); });
  }();
  const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  sandbox::save_model(model, sandbox::describe_tokenizer(), options.out);
  const auto scores = sandbox::SkillTest(model.vocabulary).score(*model.transformer, {}, compute);

  if (options.json) {
    print_json(
        {{"seconds", seconds}, {"skills", skills_json(scores)}, {"parameters", count_parameters(model.config())}});
    return;
  }
  fmt::print("Trained {} parameters in {:.1f} s and saved them in {}\n", count_parameters(model.config()), seconds,
             options.out);
  print_skills(scores);
}

}  // namespace llmx::cli
