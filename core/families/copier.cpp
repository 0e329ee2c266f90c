#include "core/families/copier.hpp"

namespace llmx::copier {

Transformer make_transformer() {
  constexpr float kMatch = 8, kVote = 6;  // a matching key's score, and a whole report's logit
  constexpr Index kCount = kLetters.size();
  const LayerConfig layer{.scale_by_d_k = false,
                          .qkv_bias = false,
                          .output_bias = false,
                          .has_feed_forward = false,
                          .norm = NormPlace::none};
  const Config config{.layers = {layer, layer},
                      .d_model = kPlaces + kLongest,
                      .heads = 1,
                      .d_k = kLongest,
                      .vocabulary = kCount,
                      .context = kLongest};
  Parameters weights = zero_parameters(config);
  const auto join = [](Matrix& matrix, Index row, Index col, Index count, float weight) {
    matrix.block(row, col, count, count).diagonal().setConstant(weight);
  };
  join(weights.embedding, kOwn, 0, kCount, 1);
  join(weights.positions, 0, kPlaces, kLongest, 1);
  join(weights.unembedding, kVotes, 0, kCount, kVote);

  AttentionOf<Matrix>& first = weights.blocks[0].attention;
  join(first.query.weight, kPlaces + 1, 0, kLongest - 1, kMatch);
  join(first.key.weight, kPlaces, 0, kLongest, 1);
  join(first.value.weight, kOwn, 0, kCount, 1);
  join(first.output.weight, 0, kBefore, kCount, 1);

  AttentionOf<Matrix>& second = weights.blocks[1].attention;
  join(second.query.weight, kOwn, 0, kCount, kMatch);
  join(second.key.weight, kBefore, 0, kCount, 1);
  join(second.value.weight, kOwn, 0, kCount, 1);
  join(second.output.weight, 0, kVotes, kCount, 1);
  return pack(config, weights);
}

}  // namespace llmx::copier
