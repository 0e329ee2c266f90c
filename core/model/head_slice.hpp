#pragma once

#include "core/model/pass.hpp"

namespace llmx {

/// Where one head's share of one sequence lies in a layer's activations.
class HeadSlice {
 public:
  HeadSlice(const Pass& of_pass, int in_layer, int own_head, Index of_sequence);

  /// Of Q or z: [queries, d_k].
  auto of_queries(auto& all) const { return block(all, pass.queries(layer), pass.model.config.head_offset(head)); }
  /// Of K or V, for the tokens that this pass computes.
  auto of_keys(auto& all) const { return block(all, pass.keys(layer), pass.model.config.key_offset(head)); }

  // All that the head looks at, with any tokens from the pass's past first: [keys, d_k].
  MatrixView keys(const Matrix& k) { return with_past(k, &KeyValueCache::keys, joined_keys_); }
  MatrixView values(const Matrix& v) { return with_past(v, &KeyValueCache::values, joined_values_); }

  bool is_edited(Hook hook) const { return !edits_of(hook).empty(); }
  /// Makes the edits of the head's scores or pattern, [queries, keys], or those of a gradient there.
  void edit(Hook hook, Matrix& values, bool is_gradient = false) const;
  /// Whether adding one number to all of a query's scores changes nothing after them.
  bool ignores_shift() const;

  const Pass& pass;
  int layer, head;
  Index sequence;

 private:
  template <class All>
  Eigen::Block<All> block(All& all, const Rows& rows, Index column) const {
    return all.block(rows.start(sequence), column, rows.length(sequence), pass.model.config.d_k);
  }
  MatrixView with_past(const Matrix& own, const std::vector<Matrix>* KeyValueCache::* cached, Matrix& together) const;

  const std::vector<const Edit*>& edits_of(Hook hook) const { return edits_.at(hook == Hook::scores ? 0 : 1); }

  std::array<std::vector<const Edit*>, 2> edits_;  // of the layer's scores, and of its patterns
  Matrix joined_keys_, joined_values_;
};

/// For every head of every sequence, on the pass's threads. Heads that share keys take turns on one.
void for_each_head(const Pass& pass, int layer, const std::function<void(HeadSlice&)>& work);

/// Q or K with each token's heads turned by its place; with a `direction` of −1, a gradient turned back.
Matrix turn_by_place(const Pass& pass, int layer, Matrix heads, float direction = 1);

/// Q or K in the rows that its norm takes one by one: each head of each token, or each token.
inline Eigen::Map<const Matrix> rows_for(const Norm& norm, const Matrix& heads) {
  return {heads.data(), heads.size() / norm.scale.size(), norm.scale.size()};
}
inline Eigen::Map<Matrix> rows_for(const Norm& norm, Matrix& heads) {
  return {heads.data(), heads.size() / norm.scale.size(), norm.scale.size()};
}

}  // namespace llmx
