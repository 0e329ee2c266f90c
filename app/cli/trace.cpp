#include "core/model/trace.hpp"
#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"

namespace llmx::cli {
namespace {

struct TraceOptions {
  std::vector<std::string> only;
  std::string out;
};

bool holds_trace(const fs::path& path) {
  const std::string start = start_of(path);
  const auto has = [&](std::string_view part) { return start.find(part) != std::string::npos; };
  return has(R"("data_offsets")") && (has(".hook_") || has(R"("logits":{)"));
}

void trace(const Invocation& invocation, const TraceOptions& own) {
  const auto& [options, compute] = invocation;
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  const Prompt prompt = invocation.prompt(model);
  const std::vector<TokenId>& ids = prompt.text();
  const auto names = write_trace(own.out, *model.transformer, prompt, interventions, own.only, compute);
  warn_about_input(model, ids);

  invocation.print({{"ids", ids}, {"tensors", names}, {"out", own.out}},
                   fmt::format("Wrote {} tensors for {} tokens to {}\n", names.size(), ids.size(), own.out));
}

}  // namespace

void define_trace(CommandLine& line) {
  const auto [command, own] = line.add("trace", "Write every activation to a safetensors file", trace);
  line.add_run_options(command);
  command.add_option("--only", own.only, "Keep the names that match; repeatable")->allow_extra_args(false);
  line.guard(command.add_option("--out", own.out, "The file to write"), holds_trace)->required();
}

}  // namespace llmx::cli
