#include <numeric>

#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/model/trace.hpp"

namespace llmx::cli {
namespace {

class PatternRecorder : public Observer {
 public:
  explicit PatternRecorder(const Config& config)
      : heads_(config.heads), patterns_(1UL * config.layers * config.heads) {}
  void on_pattern(int layer, int head, Index /*sequence*/, const Matrix& pattern) override {
    patterns_[layer * heads_ + head] = pattern;
  }

 private:
  int heads_;
  std::vector<Matrix> patterns_;
};

/// After one run to warm up: at least 5 runs, and up to 41 within two seconds.
double median_milliseconds(const std::function<void()>& work) {
  work();
  std::vector<double> times;
  while (times.size() < 5 || (times.size() < 41 && std::reduce(times.begin(), times.end()) < 2000)) {
    const auto start = std::chrono::steady_clock::now();
    work();
    times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count());
  }
  std::ranges::sort(times);
  return times[times.size() / 2];
}

struct BenchOptions {
  std::optional<int> tokens;
};

void bench(const Invocation& invocation, const BenchOptions& own) {
  const auto& [options, compute] = invocation;
  const Model model = invocation.open_model();
  const Transformer& transformer = *model.transformer;
  Random random(0);
  const int tokens = own.tokens.value_or(std::min(16, model.config().context));
  std::vector<TokenId> ids(tokens);
  for (TokenId& id : ids) id = random.below(model.config().vocabulary);

  const Prompt prompt = model.prompt_for(ids);
  const std::array last_row = {std::ssize(prompt.ids) - 1};
  const auto predict_last = [&](Observer&& observer) {
    const Matrix row =
        forward({transformer, Batch(prompt), Interventions(), observer, compute, nullptr, nullptr, last_row});
    if (model.config().predicts()) logits_of(transformer, row, compute.pool);
  };
  const double forward_ms = median_milliseconds([&] { predict_last(PatternRecorder(model.config())); });
  const double plain_ms = median_milliseconds([&] { predict_last(Observer()); });

  const Trace undamped = make_trace(transformer, {prompt}, compute);
  TraceRequest damped{prompt};
  damped.interventions.set_gain(model.config().head(0, 0), 0.5F);
  const double gain_ms = median_milliseconds([&] { make_trace(transformer, damped, compute, &undamped); });

  if (options.json) {
    print_json({{"forward_ms", forward_ms},
                {"plain_ms", plain_ms},
                {"gain_ms", gain_ms},
                {"tokens", tokens},
                {"threads", compute.pool.threads()}});
    return;
  }
  fmt::print("{}, {} tokens, {} threads\n", model.name, tokens, compute.pool.threads());
  fmt::print("  forward pass with all patterns  {:8.2f} ms\n  the same without patterns       {:8.2f} ms\n", forward_ms,
             plain_ms);
  fmt::print("  answer to a gain in layer 0     {:8.2f} ms\n", gain_ms);
}

}  // namespace

void define_bench(CommandLine& line) {
  const auto [command, own] = line.add("bench", "Time the model on this machine", bench);
  line.add_model_options(command);
  command.add_option("--tokens", own.tokens, "Length of the input (default: 16, or as many as fit)")
      ->check(CLI::Range(1, 1 << 20));
}

}  // namespace llmx::cli
