#include "core/model/prediction.hpp"

#include <algorithm>
#include <numeric>

#include "core/base/error.hpp"
#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"

namespace llmx {

void check_finite(const Matrix& logits) {
  if (logits.allFinite()) return;
  throw Error(
      "The model's numbers grew too large for float32. That is what norms prevent: if they are switched off, switch "
      "them on. Otherwise the weights may be damaged.");
}

Matrix sampling_chances(const Matrix& logits, const Sampling& sampling) {
  Matrix chances = softmax_rows((logits.array() - logits.maxCoeff()) / sampling.temperature);
  if (sampling.top_k == 0 && sampling.top_p >= 1) return chances;
  std::vector<float> sorted(chances.data(), chances.data() + chances.size());
  std::ranges::sort(sorted, std::greater());
  if (sampling.top_k > 0 && sampling.top_k < std::ssize(sorted)) sorted.resize(sampling.top_k);
  const double wanted = sampling.top_p * std::accumulate(sorted.begin(), sorted.end(), 0.0);
  std::size_t kept = 1;
  double covered = sorted[0];
  while (kept < sorted.size() && (covered < wanted || sampling.top_p >= 1)) covered += sorted[kept++];
  chances = (chances.array() >= sorted[kept - 1]).select(chances, 0);
  return chances / chances.sum();
}

TokenId draw_token(const Matrix& chances, float random) {
  double covered = 0;
  for (TokenId id = 0; id < chances.cols(); ++id) {
    covered += chances(0, id);
    if (covered > random) return id;
  }
  return best_token(chances);
}

std::vector<Candidate> top_candidates(const Matrix& logits, int count) {
  check_finite(logits);
  const Matrix probabilities = softmax_rows(logits);
  std::vector<TokenId> order = numbers_from<TokenId>(0, logits.cols());
  const auto last = order.begin() + std::min<Index>(count, logits.cols());
  std::partial_sort(order.begin(), last, order.end(), [&](TokenId a, TokenId b) {
    return logits(0, a) != logits(0, b) ? logits(0, a) > logits(0, b) : a < b;
  });
  std::vector<Candidate> top;
  std::for_each(order.begin(), last, [&](TokenId id) { top.push_back({id, logits(0, id), probabilities(0, id)}); });
  return top;
}

TokenId best_token(const MatrixView& logits) {
  TokenId best = 0;
  logits.row(0).maxCoeff(&best);
  return best;
}

std::vector<float> next_token_losses(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                     const Compute& compute) {
  // All of GPT-2's logits at 1,024 tokens would take 206 MB. A strip of them is summed while it is in the cache.
  constexpr Index kStrip = PackedMatrix::kColumnStep;
  const Index targets = std::ssize(ids) - 1, logits = model.unembedding().cols();
  if (targets < 1) return {};
  const Matrix rows = read_out(model, stream.topRows(targets), compute.pool);
  Matrix sums(targets, ceil_div(logits, kStrip));  // log Σ exp
  std::vector<float> losses(targets);
  compute.pool.for_each(sums.cols(), [&](Index strip) {
    throw_if_cancelled(compute.stop);
    const Index first = strip * kStrip, count = std::min(kStrip, logits - first);
    Matrix some = model.unembedding().multiply_columns(rows, first, count, compute.pool);
    if (model.weights.logit_bias.size() > 0) some.rowwise() += model.weights.logit_bias.row(0).segment(first, count);
    some = capped(std::move(some), model.config.logit_cap);
    for (Index row = 0; row < targets; ++row) {
      if (const Index target = ids[row + 1] - first; target >= 0 && target < count) losses[row] = -some(row, target);
      sums(row, strip) = kernels::softmax(row_span(some, row));
    }
  });
  for (Index row = 0; row < targets; ++row) losses[row] += kernels::softmax(row_span(sums, row));
  return losses;
}

bool has_next_token_loss(const Config& config) {
  return config.is_causal(0) && config.predicts() && config.predicted_tokens == 0;
}

std::optional<double> next_token_loss(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                      const Compute& compute) {
  if (!has_next_token_loss(model.config)) return std::nullopt;
  const std::vector<float> losses = next_token_losses(model, ids, stream, compute);
  if (losses.empty()) return std::nullopt;
  return std::accumulate(losses.begin(), losses.end(), 0.0) / static_cast<double>(losses.size());
}

std::vector<float> masked_token_losses(const Transformer& model, const Prompt& prompt,
                                       const Interventions& interventions, const Compute& compute) {
  const std::optional<TokenId> mask = model.config.mask_token;
  std::vector<float> losses;
  for (Index at = 1; mask && at < std::ssize(prompt.ids); ++at) {
    Prompt hidden = prompt;
    const TokenId target = std::exchange(hidden.ids[at], *mask);
    Matrix logits = logits_of(model, forward(model, Batch(hidden), interventions, compute).row(at), compute.pool);
    const float target_logit = target == *mask ? NAN : logits(0, target);
    losses.push_back(kernels::softmax(row_span(logits, 0)) - target_logit);
  }
  return losses;
}

}  // namespace llmx
