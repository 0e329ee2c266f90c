#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/io/trace_file.hpp"

namespace llmx::cli {

void trace(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  const Interventions interventions = invocation.interventions();
  const Model model = invocation.open_model();
  const Prompt prompt = invocation.prompt(model);
  const std::vector<TokenId>& ids = prompt.text();
  const auto names = write_trace(options.out, *model.transformer, prompt, interventions, options.only, compute);
  warn_about_input(model, ids);

  if (options.json) {
    print_json({{"ids", ids}, {"tensors", names}, {"out", options.out}});
  } else {
    fmt::print("Wrote {} tensors for {} tokens to {}\n", names.size(), ids.size(), options.out);
  }
}

}  // namespace llmx::cli
