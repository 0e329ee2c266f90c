#pragma once

#include <optional>
#include <vector>

#include "core/model/pass.hpp"

namespace llmx {

struct Candidate {
  TokenId id = 0;
  float logit = 0;
  float probability = 0;
};

/// The `count` likeliest tokens of one row of logits, best first. Throws an Error if a logit is not finite.
std::vector<Candidate> top_candidates(const Matrix& logits, int count);

TokenId best_token(const MatrixView& logits);

/// Mean cross-entropy of each next token, from the stream after the last block. None for a single token.
std::optional<double> next_token_loss(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                      const Compute& compute);

/// Appends the likeliest token `count` times, or until it is `end`, and gives the new tokens.
std::vector<TokenId> generate_greedily(const Transformer& model, std::vector<TokenId> ids,
                                       const Interventions& interventions, int count, std::optional<TokenId> end,
                                       const Compute& compute);

}  // namespace llmx
