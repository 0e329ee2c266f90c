#include "core/model/pass.hpp"

#include <algorithm>
#include <functional>

namespace llmx {
namespace {

/// Calls visit(edit, the cells that it changes, the position of their first row), for each edit and sequence.
template <class Visit>
void for_each_part(const Pass& pass, int layer, Hook hook, Matrix& activation, const Visit& visit) {
  const Rows& rows = pass.rows_of(layer, hook);
  for (const Edit* edit : pass.edits_of(layer, hook)) {
    const Index end = edit->sequence ? *edit->sequence + 1 : pass.batch.sequences();
    for (Index sequence = edit->sequence.value_or(0); sequence < end; ++sequence) {
      const Index before = pass.tokens_before(layer, sequence);
      const Cells at = edit->cells_in(pass.model.config, before, rows.length(sequence), activation.cols());
      if (at.rows > 0)
        visit(*edit, activation.block(rows.start(sequence) + at.row, at.col, at.rows, at.cols), before + at.row);
    }
  }
}

}  // namespace

std::vector<const Edit*> Pass::edits_of(int layer, Hook hook) const {
  std::vector<const Edit*> found;
  for (const std::span<const Edit> list : {std::span(interventions.edits), edits}) {
    for (const Edit& edit : list) {
      if (edit.site.hook == hook && model.config.layer_of(edit.site.layer) == layer) found.push_back(&edit);
    }
  }
  return found;
}

Matrix Pass::project(const MatrixView& x, const Linear& linear) const {
  if (model.config.positions() != Positions::rotary || linear.bias.size() == 0)
    return linear.weight.multiply(x, linear.bias, compute.pool);
  // Such a model's keys can have a huge bias. A sum that started from it would round away part of every term.
  Matrix projected = linear.weight.multiply(x, Matrix(), compute.pool);
  projected.rowwise() += linear.bias.row(0);
  return projected;
}

Matrix Pass::observed(int layer, Hook hook, Matrix values) const {
  for_each_part(*this, layer, hook, values, std::mem_fn(&Edit::apply));
  if (hook != Hook::direction || observer.wants_directions()) observer.on_activation(layer, hook, values);
  return values;
}

void Pass::edit_gradient(int layer, Hook hook, Matrix& gradient) const {
  for_each_part(*this, layer, hook, gradient,
                [](const Edit& edit, auto cells, Index) { edit.apply_to_gradient(cells); });
}

void Pass::apply_gains(int layer, Matrix& z) const {
  const Config& config = model.config;
  for (const auto& [head, gain] : interventions.gains()) {
    if (config.layer_of(head) == layer) z.middleCols(config.head_offset(head.index), config.d_k) *= gain;
  }
}

bool Pass::has_edit_after(int layer, Hook hook) const {
  const auto is_later = [&](const Edit& edit) {
    return edit.site.hook > hook && model.config.layer_of(edit.site.layer) == layer;
  };
  return std::ranges::any_of(interventions.edits, is_later) || std::ranges::any_of(edits, is_later);
}

}  // namespace llmx
