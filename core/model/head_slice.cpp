#include "core/model/head_slice.hpp"

#include "core/base/error.hpp"
#include "core/model/positions.hpp"

namespace llmx {

HeadSlice::HeadSlice(const Pass& of_pass, int in_layer, int own_head, Index of_sequence)
    : pass(of_pass),
      layer(in_layer),
      head(own_head),
      sequence(of_sequence),
      edits_{pass.edits_of(layer, Hook::scores), pass.edits_of(layer, Hook::pattern)} {
  // Nothing can be added to −∞ or taken from it, so blocks come last.
  std::ranges::stable_partition(edits_[0], [](const Edit* edit) { return edit->kind != EditKind::block; });
}

void HeadSlice::edit(Hook hook, Matrix& values, bool is_gradient) const {
  const Index before = pass.tokens_before(layer, sequence);
  for (const Edit* edit : edits_of(hook)) {
    const Cells at = edit->cells_in(pass.model.config, before, values.rows(), values.cols());
    const bool is_own = edit->site.unit.value_or(head) == head && edit->sequence.value_or(sequence) == sequence;
    if (!is_own || at.rows <= 0 || at.cols <= 0) continue;
    const auto cells = values.block(at.row, at.col, at.rows, at.cols);
    is_gradient ? edit->apply_to_gradient(cells) : edit->apply(cells, before + at.row);
  }
}

bool HeadSlice::ignores_shift() const {
  return pass.model.config.layers[layer].score_cap == 0 && !contains(edits_[0], EditKind::blend, &Edit::kind);
}

MatrixView HeadSlice::with_past(const Matrix& own, const std::vector<Matrix>* KeyValueCache::* cached,
                                Matrix& together) const {
  if (pass.tokens_before(layer, sequence) == 0) return of_keys(own);
  const Config& config = pass.model.config;
  const std::vector<Index>& rows = pass.past->rows[sequence];
  const Matrix& earlier = pass.past->*cached != nullptr ? (*(pass.past->*cached))[layer] : own;
  together.resize(std::ssize(rows) + of_keys(own).rows(), config.d_k);
  for (Index at = 0; at < std::ssize(rows); ++at)
    together.row(at) = earlier.row(rows[at]).segment(config.key_offset(head), config.d_k);
  together.bottomRows(of_keys(own).rows()) = of_keys(own);
  return together;
}

void for_each_head(const Pass& pass, int layer, const std::function<void(HeadSlice&)>& work) {
  const Config& config = pass.model.config;
  const HeadSlice any(pass, layer, 0, 0);  // so that the edits are looked for once
  pass.compute.pool.for_each(pass.batch.sequences() * config.key_heads(), [&](Index task) {
    HeadSlice slice = any;
    slice.sequence = task / config.key_heads();
    const int first = static_cast<int>(task % config.key_heads()) * config.heads_per_key;
    for (slice.head = first; slice.head < first + config.heads_per_key; ++slice.head) {
      throw_if_cancelled(pass.compute.stop);
      work(slice);
    }
  });
}

Matrix turn_by_place(const Pass& pass, int layer, Matrix heads, float direction) {
  constexpr Index kRowsInTask = 64;
  const Config& config = pass.model.config;
  const float stretch = config.layers[layer].rotation.value_or(Rotation()).stretch;
  const Rows& rows = pass.queries(layer);
  Matrix angles = Matrix::Zero(heads.rows(), config.turned_pairs(layer));
  for (Index sequence = 0; pass.interventions.switches.position && sequence < pass.batch.sequences(); ++sequence) {
    angles.middleRows(rows.start(sequence), rows.length(sequence)) =
        direction * rotary_angles(config, layer, pass.tokens_before(layer, sequence), rows.length(sequence));
  }
  pass.compute.pool.for_each(ceil_div(heads.rows(), kRowsInTask), [&](Index task) {
    const Index first = task * kRowsInTask, count = std::min(kRowsInTask, heads.rows() - first);
    rotate(heads.middleRows(first, count), angles.middleRows(first, count), config.d_k, stretch);
  });
  return heads;
}

}  // namespace llmx
