#include "core/lab/engine/workload.hpp"

#include <chrono>
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

/// For one token.
double multiply_adds_in_layer(const Config& config) {
  const LayerConfig& layer = config.layers[0];
  const int neurons = config.expert_width() * std::max(1, layer.routing.chosen);
  return config.d_model *
         (2.0 * config.concat_width() + 2.0 * config.key_width() + (layer.gated ? 3.0 : 2.0) * neurons);
}

double seconds_per_token_and_layer(const TokenizedPrompts& tokenized, const Compute& compute) {
  constexpr Index kTokens = 192;
  const Transformer& model = *tokenized.model().transformer;
  Batch batch;
  while (batch.rows(model.config.in_encoder(0)).size() < kTokens) batch.add(tokenized.sequences().front().tokens);
  Observer keep_nothing;
  const Interventions none;
  const Pass pass{model, batch, none, keep_nothing, compute};
  const Matrix stream = embed(pass);
  double seconds = INFINITY;
  for (int trial = 0; trial < 2; ++trial) {
    const auto start = std::chrono::steady_clock::now();
    run_block(pass, 0, stream);
    seconds = std::min(seconds, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
  }
  return seconds / static_cast<double>(stream.rows());
}

}  // namespace

Workload::Workload(const TokenizedPrompts& prompts) : tokenized(prompts) {
  const Config& config = tokenized.model().config();
  for (const TokenizedPrompts::Sequence& sequence : tokenized.sequences()) {
    tokens += static_cast<double>(sequence.tokens.ids.size() + sequence.tokens.source.size());
    rows_read += static_cast<double>(std::ssize(sequence.tokens.ids) - sequence.first_read());
  }
  const bool compares_logits = tokenized.setup().metric_used() == Metric::logit_diff;
  logits = compares_logits ? 0 : rows_read * config.d_model * config.logits() / multiply_adds_in_layer(config);
}

double Workload::seconds_for(double work, const Compute& compute) const {
  constexpr double kQuickMultiplyAdds = 3e11;
  if (work * multiply_adds_in_layer(tokenized.model().config()) < kQuickMultiplyAdds) return 0;
  return work * seconds_per_token_and_layer(tokenized, compute);
}

}  // namespace llmx::lab
