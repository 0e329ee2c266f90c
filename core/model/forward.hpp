#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// Throws an Error unless the model can read the sequence: not empty, within its context, every id in its vocabulary.
void check_input(const Config& config, std::span<const TokenId> ids);

/// Token and position vectors, added: [tokens, d_model].
Matrix embed(const Pass& pass);

/// Attention, then feed-forward; each reads a normed copy of the stream and adds to it.
Matrix run_block(const Pass& pass, int layer, Matrix stream);

/// The stream after the last block: [tokens, d_model].
Matrix forward(const Pass& pass);
/// The same, when no activation is wanted.
Matrix forward(const Transformer& model, const Batch& batch, const Interventions& interventions,
               const Compute& compute);

Matrix final_norm(const Transformer& model, const MatrixView& stream);

/// The final norm and the unembedding: [rows, vocabulary]. On an earlier layer's stream this is the logit lens.
Matrix logits_of(const Transformer& model, const MatrixView& stream, ThreadPool& pool);

}  // namespace llmx
