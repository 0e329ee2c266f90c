#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/lab/weights/damped_checkpoint.hpp"

namespace llmx::cli {
namespace {

struct SaveOptions {
  std::string out;
};

void save(const Invocation& invocation, const SaveOptions& own) {
  const Model model = invocation.open_model();
  save_damped(model, invocation.interventions(model.config()), own.out, HubSettings::from_environment(),
              invocation.compute);
  if (invocation.options.json) print_json({{"out", own.out}});
}

}  // namespace

void define_save(CommandLine& line) {
  const auto [command, own] = line.add("save", "Save the model with its gains built in", save);
  line.add_model_options(command);
  line.add_intervention_options(command);
  line.guard(command.add_option("--out", own.out, "A new folder"), is_folder)->required();
}

}  // namespace llmx::cli
