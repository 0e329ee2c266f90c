#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// Throws an Error unless the model can read the prompt: not empty, within its context, every id in its vocabulary.
void check_input(const Config& config, const Prompt& prompt);

/// The rows of the embedding table, times any scale: [tokens, d_model].
Matrix token_vectors(const Transformer& model, std::span<const TokenId> ids);
/// For each token, the learned vector of the first or the second sentence.
Matrix sentence_vectors(const Transformer& model, const Prompt& prompt);

/// The stream as the stack that starts at `layer` gets it: [tokens, d_model].
Matrix embed(const Pass& pass, int layer = 0);

/// A sub-layer's input: the stream, or its norm.
Matrix read_stream(const Pass& pass, int layer, const SubLayer& sub, const Matrix& stream);

/// Each row alone widens to d_ff, passes the activation, and narrows again.
Matrix feed_forward(const Pass& pass, int layer, const Matrix& x);

/// Attention, then feed-forward; each reads the stream and adds to it. `heads` is the layer's z, if that is known
/// already.
Matrix run_block(const Pass& pass, int layer, Matrix stream, Matrix heads = {});

/// What cross-attention reads, from the stream after the encoder's last layer.
Matrix encoder_memory(const Transformer& model, const Matrix& stream);

/// From the input of layer `first` to the stream after the last. Starting in a decoder takes `pass.memory`.
Matrix run_layers(Pass pass, int first, Matrix stream, Matrix first_heads = {});

struct LayerRange {
  int first, end;
};
/// The same for some of the layers. known_heads(layer) gives its z, or an empty matrix to have it computed.
Matrix run_layers(Pass pass, LayerRange range, Matrix stream, const std::function<Matrix(int)>& known_heads);

/// The stream after the last block: [tokens, d_model].
Matrix forward(const Pass& pass);
/// The same, when no activation is wanted.
Matrix forward(const Transformer& model, const Batch& batch, const Interventions& interventions,
               const Compute& compute);

/// The token that the prediction is read from: a classifier's first, the first mask, or else the last.
Index output_row(const Config& config, std::span<const TokenId> ids);

/// The stream as a dense head gets it.
Matrix dense_input(const Transformer& model, const MatrixView& stream);
/// The stream as the unembedding gets it: through the model's dense layer and its last norms, where it has them.
Matrix read_out(const Transformer& model, const MatrixView& stream, ThreadPool& pool);

/// [rows, logits]. On an earlier layer's stream this is the logit lens.
Matrix logits_of(const Transformer& model, const MatrixView& stream, ThreadPool& pool);
/// Just one of them, from a row that read_out() gave.
float logit_of(const Transformer& model, const Matrix& read_row, TokenId token);

}  // namespace llmx
