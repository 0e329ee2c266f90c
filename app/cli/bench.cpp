#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/analysis/timing.hpp"

namespace llmx::cli {
namespace {

void bench(const Invocation& invocation, const std::optional<int>& length) {
  const auto& [options, compute] = invocation;
  const Model model = invocation.open_model();
  const int tokens = length.value_or(std::min(16, model.config().context));
  const auto [forward_ms, plain_ms, gain_ms] = time_passes(model, tokens, compute);
  const std::optional<double> token_ms = time_generation(model, compute);

  if (options.json) {
    print_json({{"forward_ms", forward_ms},
                {"plain_ms", plain_ms},
                {"gain_ms", gain_ms},
                {"token_ms", token_ms ? OrderedJson(*token_ms) : OrderedJson()},
                {"tokens", tokens},
                {"threads", compute.pool.threads()}});
    return;
  }
  fmt::print("{}, {} tokens, {} threads\n", model.name, tokens, compute.pool.threads());
  fmt::print("  forward pass with all patterns  {:8.2f} ms\n  the same without patterns       {:8.2f} ms\n", forward_ms,
             plain_ms);
  fmt::print("  answer to a gain in layer 0     {:8.2f} ms\n", gain_ms);
  if (token_ms) fmt::print("  each generated token            {:8.2f} ms\n", *token_ms);
}

}  // namespace

void define_bench(CommandLine& line) {
  const auto [command, length] = line.add("bench", "Time the model on this machine", bench);
  line.add_model_options(command);
  command.add_option("--tokens", length, "Length of the input (default: 16, or as many as fit)")
      ->check(CLI::Range(1, 1 << 20));
}

}  // namespace llmx::cli
