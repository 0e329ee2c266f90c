#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/analysis/timing.hpp"

namespace llmx::cli {
namespace {

struct BenchOptions {
  std::optional<int> tokens;
  bool replies = false;
};

void bench(const Invocation& invocation, const BenchOptions& own) {
  const Compute& compute = invocation.compute;
  const Model model = invocation.open_model();
  const int tokens = own.tokens.value_or(std::min(16, model.config().context));
  const auto [forward_ms, plain_ms, gain_ms] = time_passes(model, tokens, compute);
  OrderedJson json;
  std::string text = fmt::format("{}, {} tokens, {} threads\n", model.name, tokens, compute.pool.threads());
  const auto add = [&](const char* key, const char* name, double milliseconds) {
    json[key] = milliseconds;
    text += fmt::format("  {:<31} {:8.2f} ms\n", name, milliseconds);
  };
  add("forward_ms", "forward pass with all patterns", forward_ms);
  add("plain_ms", "the same without patterns", plain_ms);
  add("gain_ms", "answer to a gain in layer 0", gain_ms);
  json["token_ms"] = nullptr;
  const std::optional<ReplyTimes> replies = time_generation(model, own.replies, compute);
  if (replies) add("token_ms", "each generated token", replies->alone);
  if (replies && own.replies) {
    add("both_ms", "the same for two replies", replies->both);
    add("fresh_ms", "each of 64 tokens, afresh", replies->fresh);
    add("drafted_ms", "the same from a right draft", replies->drafted);
  }
  json.update({{"tokens", tokens}, {"threads", compute.pool.threads()}});
  invocation.print(json, text);
}

}  // namespace

void define_bench(CommandLine& line) {
  const auto [command, own] = line.add("bench", "Time the model on this machine", bench);
  line.add_model_options(command);
  command.add_option("--tokens", own.tokens, "Length of the input (default: 16, or as many as fit)")
      ->check(CLI::Range(1, 1 << 20));
  command.add_flag("--replies", own.replies, "Also time two replies together, and a reply from a draft");
}

}  // namespace llmx::cli
