#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/lab/weights/head_edits.hpp"

namespace llmx::cli {
namespace {

void save(const Invocation& invocation, const std::string& out) {
  const Model model = invocation.open_model();
  save_damped(model, invocation.interventions(model.config()), out, HubSettings::from_environment(),
              invocation.compute);
  if (invocation.options.json) print_json({{"out", out}});
}

}  // namespace

void define_save(CommandLine& line) {
  const auto [command, out] = line.add("save", "Save the model with its gains built in", save);
  line.add_model_options(command);
  line.add_intervention_options(command);
  line.guard(command.add_option("--out", out, "A new folder"), is_folder)->required();
}

}  // namespace llmx::cli
