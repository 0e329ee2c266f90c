#pragma once

#include "core/model/head_slice.hpp"

namespace llmx {

// MultiHead(X) = Concat(g_0·head_0, …, g_(h−1)·head_(h−1)) · W^O + b takes and gives [tokens, d_model].

/// Its first half: Concat(head_0, …, head_(h−1)), which is [tokens, h·d_k].
Matrix run_heads(const Pass& pass, int layer, const Matrix& x);
/// Its second half: the gains, W^O and the bias.
Matrix mix_heads(const Pass& pass, int layer, Matrix concat);

/// Pythia's scores reach 160,000, where float32 loses their differences. Softmax ignores what all of a row's scores
/// share, so beyond this size they are worked out again with one key taken from all.
constexpr float kHugeScore = 512;
Matrix less_first_key(const MatrixView& k);

/// One head's dot products, scaled, with any bias for distance, capped, edited and masked: [queries, keys].
Matrix scores_from(const HeadSlice& head, Matrix dots);
/// The softmax of its scores, which `observer` is shown. Q is [queries, d_k], and K is [keys, d_k].
Matrix shares_of(const HeadSlice& head, const MatrixView& q, const MatrixView& k, Observer& observer);
/// The slope of its cap at each score.
Matrix cap_slopes(const HeadSlice& head, const MatrixView& q, const MatrixView& k);

/// head_i · W^O_i: what one head adds to the layer's output at gain 1. `z` is [tokens, h·d_k].
Matrix head_contribution(const Transformer& model, const Interventions& interventions, const HeadId& head,
                         const MatrixView& z, ThreadPool& pool);

}  // namespace llmx
