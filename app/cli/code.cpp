#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/io/pytorch_export.hpp"

namespace llmx::cli {

void code(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  const Interventions interventions = invocation.interventions();
  const Model model = invocation.open_model();
  const int layer = model.config().layer_of(options.layer.value_or(HeadId()));
  const Trace trace = make_trace(*model.transformer, {invocation.prompt(model), interventions, layer, 0}, compute);
  write_pytorch_data(*model.transformer, trace, layer, options.out);
  const std::string program = pytorch_program(model.config(), trace, layer, fs::absolute(options.out));
  if (options.json) {
    print_json({{"code", program}, {"out", options.out}});
  } else {
    fmt::print("{}", program);
  }
}

}  // namespace llmx::cli
