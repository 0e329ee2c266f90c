#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "core/model/pytorch_export.hpp"

namespace llmx::cli {
namespace {

bool holds_layer(const fs::path& path) {
  const std::string start = start_of(path);
  return start.find(R"("gains":{)") != std::string::npos && start.find(R"("w_o":{)") != std::string::npos;
}

void code(const Invocation& invocation, const std::string& out) {
  const auto& [options, compute] = invocation;
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  const int layer = model.config().layer_of(options.layer.value_or(HeadId()));
  const Trace trace = make_trace(*model.transformer, {invocation.prompt(model), interventions, layer, 0}, compute);
  write_pytorch_data(*model.transformer, trace, layer, out);
  const std::string program = pytorch_program(model.config(), trace, layer, fs::path(out).generic_string());
  invocation.print({{"code", program}, {"out", out}}, program);
}

}  // namespace

void define_code(CommandLine& line) {
  const auto [command, out] = line.add("code", "Print one attention layer as a PyTorch program", code);
  line.add_run_options(command);
  line.add_layer_option(command);
  line.guard(command.add_option("--out", out, "The safetensors file for the program's weights and input"), holds_layer)
      ->required();
}

}  // namespace llmx::cli
