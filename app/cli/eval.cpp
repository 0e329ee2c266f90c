#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/error.hpp"

namespace llmx::cli {

void eval(const Invocation& invocation) {
  const Interventions interventions = invocation.interventions();
  const Model model = invocation.open_model();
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

}  // namespace llmx::cli
