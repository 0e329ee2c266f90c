#include "core/model/prediction.hpp"

#include <algorithm>
#include <numeric>

#include "core/error.hpp"
#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"

namespace llmx {

std::vector<Candidate> top_candidates(const Matrix& logits, int count) {
  if (!logits.allFinite()) {
    throw Error("The model's numbers overflowed on this input. Its weights may be damaged: try another copy.");
  }
  const Matrix probabilities = softmax_rows(logits);
  std::vector<TokenId> order(logits.cols());
  std::iota(order.begin(), order.end(), 0);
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

std::optional<double> next_token_loss(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                      const Compute& compute) {
  constexpr Index kRowsAtOnce = 32;  // all of GPT-2's logits at 1,024 tokens would take 206 MB
  const Index targets = std::ssize(ids) - 1;
  if (targets < 1) return std::nullopt;
  double total = 0;
  for (Index first = 0; first < targets; first += kRowsAtOnce) {
    throw_if_cancelled(compute.stop);
    Matrix logits = logits_of(model, stream.middleRows(first, std::min(kRowsAtOnce, targets - first)), compute.pool);
    for (Index row = 0; row < logits.rows(); ++row) {
      const float target_logit = logits(row, ids[first + row + 1]);
      total += kernels::softmax(row_span(logits, row)) - target_logit;
    }
  }
  return total / static_cast<double>(targets);
}

std::vector<TokenId> generate_greedily(const Transformer& model, std::vector<TokenId> ids,
                                       const Interventions& interventions, int count, std::optional<TokenId> end,
                                       const Compute& compute) {
  const Index given = std::ssize(ids);
  if (count > 0 && given + count - 1 > model.config.context) {
    throw Error("{} tokens and {} more do not fit this model's context of {}. Generate at most {}.", given, count,
                model.config.context, model.config.context - given + 1);
  }
  for (int step = 0; step < count; ++step) {
    const Matrix stream = forward(model, Batch(ids), interventions, compute);
    const TokenId next = best_token(logits_of(model, stream.bottomRows(1), compute.pool));
    if (next == end) break;
    ids.push_back(next);
  }
  return {ids.begin() + given, ids.end()};
}

}  // namespace llmx
