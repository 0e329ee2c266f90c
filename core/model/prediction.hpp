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

void check_finite(const Matrix& logits);

struct Sampling {
  float temperature = 1;
  int top_k = 0;  // 0 keeps all
  float top_p = 1;

  bool operator==(const Sampling&) const = default;
};

/// Each token's chance of being drawn: temperature first, then top-k, then top-p, as in transformers.
Matrix sampling_chances(const Matrix& logits, const Sampling& sampling);
/// `random` is uniform in [0, 1).
TokenId draw_token(const Matrix& chances, float random);

TokenId best_token(const MatrixView& logits);

/// −log of the probability that each position gave to the token after it, from the stream after the last block.
std::vector<float> next_token_losses(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                     const Compute& compute);

/// Their mean. None for a single token, or for a model that is not a plain decoder with a logit for every token.
std::optional<double> next_token_loss(const Transformer& model, std::span<const TokenId> ids, const Matrix& stream,
                                      const Compute& compute);

/// The same for a model that fills in masks: each token is hidden in turn, and guessed from all the others. NaN for a
/// mask that was there already, whose word is not known.
std::vector<float> masked_token_losses(const Transformer& model, const Prompt& prompt,
                                       const Interventions& interventions, const Compute& compute);

/// Appends the likeliest token `count` times, or until it is one of `ends`, and gives the new tokens.
std::vector<TokenId> generate_greedily(const Transformer& model, Prompt prompt, const Interventions& interventions,
                                       int count, std::span<const TokenId> ends, const Compute& compute);

/// Whether each token of a text has a logit at the one before it.
bool has_next_token_loss(const Config& config);

}  // namespace llmx
