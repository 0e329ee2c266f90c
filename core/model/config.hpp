#pragma once

#include <algorithm>
#include <cmath>
#include <vector>
#include "core/math/functions.hpp"
#include "core/model/head.hpp"
#include "core/text/token.hpp"

namespace llmx {

/// How a model is told the order of its tokens.
enum class Positions : std::uint8_t {
  learned,  // a vector for each place is added to the token's
  rotary,   // queries and keys are turned by an angle that grows with the place
  relative  // a learned number for each distance is added to the scores
};

/// What the logits are about.
enum class Output : std::uint8_t { next_token, masked_token, label, none };

struct Rotation {
  float base = 10000;
  /// Llama 3's scaling. Pairs that turn fewer than `slow` times over the trained context are slowed by `factor`, those
  /// that turn more than `fast` times are kept, and the rest lie between.
  float factor = 1, slow = 1, fast = 4;
  int trained_context = 1;
  int unturned = 0;  // columns at the end of each head that are left as they are
  /// The other scalings. Each pair is slowed by its own factor, unless there are none. Long RoPE has a second list, for
  /// every token of a text that is longer than the trained context.
  std::vector<float> slowdowns = {}, long_slowdowns = {};
  float stretch = 1;  // of the turned columns

  bool operator==(const Rotation&) const = default;
};

/// A mixture of experts. The feed-forward layer's neurons fall into equal bands, and each token uses a few of them.
struct Routing {
  int experts = 0, chosen = 0;
  bool rescales = false;  // the chosen ones' shares, so that they sum to 1

  bool operator==(const Routing&) const = default;
};

/// Where each sub-layer has its norm.
enum class NormPlace : std::uint8_t {
  none,
  input,  // before the sub-layer, on a copy of the stream
  sum     // after its add, on the stream itself
};

/// What one layer is made of. weights_hash() finds a new field by itself; give it a default that changes nothing.
struct LayerConfig {
  bool causal = true;
  int window = 0;                         // if not 0, a token sees only those fewer than so many places away
  std::optional<Rotation> rotation = {};  // of its queries and keys
  bool head_norms = false;                // on each head's queries and keys, before the rotation
  bool joint_head_norms = false;          // those take a token's heads together, as one row
  bool has_distance_bias = false;
  bool scale_by_d_k = true, scale_by_layer = false;
  float scale_width = 0;  // if not 0, its root divides the scores in place of d_k's
  float score_cap = 0;    // if not 0, a score s becomes cap · tanh(s / cap)
  bool qkv_bias = true, output_bias = true;

  bool has_feed_forward = true;
  Activation activation = Activation::gelu_tanh;
  bool gated = false;  // the activated neurons are multiplied by a second widening
  bool feed_forward_bias = true;
  Routing routing = {};

  NormPlace norm = NormPlace::input;
  bool skips_attention_norm = false;  // at its input, since the stream has just been normed
  bool norms_output = false;          // each sub-layer's result gets a norm of its own, before it is added
  bool parallel = false;              // attention and the feed-forward layer both read the stream as it enters

  bool operator==(const LayerConfig&) const = default;
};

/// Everything that tells one transformer from another, apart from its weights.
struct Config {
  std::vector<LayerConfig> layers = std::vector<LayerConfig>(1);  // as HeadGrid counts them
  int d_model = 64;
  int heads = 4;
  int d_k = 16;
  int d_ff = 128;
  int vocabulary = 0;
  int context = 512;
  int encoder_layers = 0;  // 0 unless a decoder follows them
  int heads_per_key = 1;   // query heads that share one set of keys and values
  /// Without W^O the concatenated heads are the layer's output, so h·d_k must equal d_model.
  bool output_projection = true;
  float norm_epsilon = 1e-5F;
  bool rms_norm = false;  // which neither centres nor shifts
  bool norm_shift = true;

  float embedding_scale = 1;
  bool norms_embedding = false;
  int distance_buckets = 32, farthest_distance = 128;
  /// RoBERTa gives this token the position of its own id, and counts the others from there.
  std::optional<TokenId> padding_token = {};
  int sentence_types = 0;
  TokenId decoder_start = 0;

  Output output = Output::next_token;
  bool tied_embeddings = false;
  std::optional<TokenId> mask_token = {};
  int labels = 0;
  /// Of the dense layer that comes before the logits of a masked token or a label.
  Activation head_activation = Activation::gelu_exact;
  bool dense_bias = true, logit_bias = true;  // where there is such a layer
  float output_scale = 1;
  float logit_cap = 0;  // as the cap on scores
  /// If not 0, only the first so many tokens have a logit.
  int predicted_tokens = 0;

  int depth() const { return static_cast<int>(layers.size()); }
  HeadGrid grid() const { return {depth(), heads, encoder_layers}; }
  HeadId head(int layer, int index) const { return grid().head(layer, index); }
  int layer_of(const HeadId& id) const { return grid().layer_of(id); }
  bool has_encoder() const { return encoder_layers > 0; }
  bool in_encoder(int layer) const { return layer < encoder_layers; }
  bool is_cross(int layer) const { return head(layer, 0).stack == Stack::cross; }
  bool is_causal(int layer) const { return layers[layer].causal; }
  bool has_decoder() const { return is_causal(encoder_layers); }
  bool has_feed_forward(int layer) const { return layers[layer].has_feed_forward; }
  bool has_distance_bias(int layer) const { return layers[layer].has_distance_bias; }
  /// The first layer that reads the same tokens as this one.
  int first_layer_with(int layer) const { return in_encoder(layer) ? 0 : encoder_layers; }
  Positions positions() const {
    if (layers[0].rotation) return Positions::rotary;
    return layers[0].has_distance_bias ? Positions::relative : Positions::learned;
  }

  int concat_width() const { return heads * d_k; }
  /// Of each head.
  int directions() const { return std::min(d_k, d_model); }
  bool output_is_square() const { return concat_width() == d_model; }
  /// The first of a head's d_k columns in Q and the concatenation, and of its rows in W^O.
  Index head_offset(Index head) const { return head * d_k; }
  int key_heads() const { return heads / heads_per_key; }
  int key_width() const { return key_heads() * d_k; }
  /// The first of its columns in K and V.
  Index key_offset(Index head) const { return head / heads_per_key * d_k; }
  /// How many pairs of a head's columns the layer's rotation turns.
  int turned_pairs(int layer) const {
    const std::optional<Rotation>& rotation = layers[layer].rotation;
    return (d_k - (rotation ? rotation->unturned : 0)) / 2;
  }
  /// Whether a text of that length is turned by other angles than a short one, from its first token on.
  bool turns_as_long(Index tokens) const {
    return std::ranges::any_of(layers, [tokens](const LayerConfig& layer) {
      return layer.rotation && !layer.rotation->long_slowdowns.empty() && tokens > layer.rotation->trained_context;
    });
  }
  int experts() const { return layers[0].routing.experts; }
  /// The neurons of each.
  int expert_width() const { return d_ff / std::max(1, experts()); }

  bool predicts() const { return output != Output::none; }
  bool has_dense_head() const { return output == Output::masked_token || output == Output::label; }
  bool has_norms() const { return layers[0].norm != NormPlace::none || layers[0].norms_output; }
  bool has_norm_shifts() const { return !rms_norm && norm_shift; }
  /// Whether the stream is normed before the dense layer, as well as after it.
  bool norms_before_dense() const { return has_dense_head() && layers.back().norm == NormPlace::input; }
  bool has_final_norm() const {
    return has_norms() && (layers.back().norm != NormPlace::sum || output == Output::masked_token);
  }
  int logits() const {
    if (output == Output::label) return labels;
    return predicted_tokens > 0 ? predicted_tokens : vocabulary;
  }

  float scale_width(int layer) const { return layers[layer].scale_width > 0 ? layers[layer].scale_width : d_k; }
  float score_scale(int layer) const {
    const float scale = layers[layer].scale_by_d_k ? 1 / std::sqrt(scale_width(layer)) : 1;
    return layers[layer].scale_by_layer ? scale / static_cast<float>(layer + 1) : scale;
  }
  bool operator==(const Config&) const = default;
};

}  // namespace llmx
