#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/error.hpp"

namespace llmx::cli {
namespace {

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

void define_eval(CommandLine& line) {
  CLI::App& command = line.add("eval", "Score a sandbox model's skills", eval);
  line.add_model_options(command);
  line.add_intervention_options(command);
}

}  // namespace llmx::cli
