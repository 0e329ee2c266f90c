#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// Where one head's share of one sequence lies in a layer's activations.
class HeadSlice {
 public:
  HeadSlice(const Pass& pass, int in_layer, int own_head, Index of_sequence)
      : layer(in_layer), head(own_head), sequence(of_sequence), pass_(pass) {}

  /// Of Q or z: [queries, d_k].
  auto of_queries(auto& all) const { return block(all, pass_.queries(layer), pass_.model.config.head_offset(head)); }
  /// Of K or V, for the tokens that this pass computes.
  auto of_keys(auto& all) const { return block(all, pass_.keys(layer), pass_.model.config.key_offset(head)); }

  // All that the head looks at, with any tokens from the pass's past first: [keys, d_k].
  MatrixView keys(const Matrix& k) { return with_past(k, &KeyValueCache::keys, joined_keys_); }
  MatrixView values(const Matrix& v) { return with_past(v, &KeyValueCache::values, joined_values_); }

  int layer, head;
  Index sequence;

 private:
  template <class All>
  Eigen::Block<All> block(All& all, const Rows& rows, Index column) const {
    return all.block(rows.start(sequence), column, rows.length(sequence), pass_.model.config.d_k);
  }
  MatrixView with_past(const Matrix& own, const std::vector<Matrix>* KeyValueCache::* cached, Matrix& joined) const;

  const Pass& pass_;
  Matrix joined_keys_, joined_values_;
};

/// For every head of every sequence, on the pass's threads. Heads that share keys take turns on one.
void for_each_head(const Pass& pass, int layer, const std::function<void(HeadSlice&)>& work);

/// Q or K with each token's heads turned by its place; with a `direction` of −1, turned back.
Matrix turn_by_place(const Pass& pass, int layer, Matrix heads, float direction = 1);

/// The same values with a row for each head of each token: [tokens · heads, d_k].
inline Eigen::Map<const Matrix> row_per_head(const Config& config, const Matrix& heads) {
  return {heads.data(), heads.size() / config.d_k, config.d_k};
}
inline Eigen::Map<Matrix> row_per_head(const Config& config, Matrix& heads) {
  return {heads.data(), heads.size() / config.d_k, config.d_k};
}

}  // namespace llmx
