#include "core/model/head_slice.hpp"

#include "core/base/error.hpp"
#include "core/model/positions.hpp"

namespace llmx {

MatrixView HeadSlice::with_past(const Matrix& own, const std::vector<Matrix>* KeyValueCache::* cached,
                                Matrix& joined) const {
  if (pass_.tokens_before(layer, sequence) == 0) return of_keys(own);
  const Config& config = pass_.model.config;
  const std::vector<Index>& rows = pass_.past->rows[sequence];
  const Matrix& earlier = pass_.past->*cached != nullptr ? (*(pass_.past->*cached))[layer] : own;
  joined.resize(std::ssize(rows) + of_keys(own).rows(), config.d_k);
  for (Index at = 0; at < std::ssize(rows); ++at)
    joined.row(at) = earlier.row(rows[at]).segment(config.key_offset(head), config.d_k);
  joined.bottomRows(of_keys(own).rows()) = of_keys(own);
  return joined;
}

void for_each_head(const Pass& pass, int layer, const std::function<void(HeadSlice&)>& work) {
  const Config& config = pass.model.config;
  pass.compute.pool.for_each(pass.batch.sequences() * config.key_heads(), [&](Index task) {
    const int first = static_cast<int>(task % config.key_heads()) * config.heads_per_key;
    for (int head = first; head < first + config.heads_per_key; ++head) {
      throw_if_cancelled(pass.compute.stop);
      HeadSlice slice(pass, layer, head, task / config.key_heads());
      work(slice);
    }
  });
}

Matrix turn_by_place(const Pass& pass, int layer, Matrix heads, float direction) {
  if (!pass.interventions.switches.position) return heads;
  const Config& config = pass.model.config;
  const Rows& rows = pass.queries(layer);
  for (Index sequence = 0; sequence < pass.batch.sequences(); ++sequence) {
    auto own = heads.middleRows(rows.start(sequence), rows.length(sequence));
    own = rotated(own, direction * rotary_angles(config, pass.tokens_before(layer, sequence), own.rows()), config.d_k);
  }
  return heads;
}

}  // namespace llmx
