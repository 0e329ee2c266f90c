#include "core/families/translator.hpp"

namespace llmx::translator {

Transformer make_transformer() {
  constexpr Index kCount = kWords.size(), kParts = kCount,
                  kVotes = kParts + 5;  // the stream's columns, after one for each word
  constexpr float kMatch = 1.5F, kVote = 2;
  const LayerConfig decoding{.scale_by_d_k = false,
                             .qkv_bias = false,
                             .output_bias = false,
                             .has_feed_forward = false,
                             .norm = NormPlace::none};
  LayerConfig unmasked = decoding;
  unmasked.causal = false;
  const Config config{.layers = {unmasked, decoding, unmasked},
                      .d_model = kVotes + kCount,
                      .heads = 1,
                      .d_k = kCount,
                      .vocabulary = kCount,
                      .context = 8,
                      .encoder_layers = 1,
                      .rms_norm = true};
  Parameters weights = zero_parameters(config);
  weights.encoder_norm.scale.setOnes();
  AttentionOf<Matrix>& cross = weights.blocks[kCrossLayer].attention;
  for (Index id = 0; id < kCount; ++id) {
    const auto part = static_cast<Index>(kWords.at(id).part);
    weights.embedding(id, id) = weights.embedding(kParts + part, id) = 1;
    cross.query.weight(kParts + part, part + 1) = kMatch;
    cross.key.weight(kParts + part, part) = 1;
    cross.value.weight(id, id) = cross.output.weight(id, kVotes + id) = 1;
    weights.unembedding(kVotes + id, id) = kVote;
  }
  return pack(config, weights);
}

}  // namespace llmx::translator
