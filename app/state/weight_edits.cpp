#include "app/state/weight_edits.hpp"

#include <cstring>
#include "core/base/platform.hpp"

namespace llmx {

std::optional<WeightCell> weight_at(const CellRef& cell) {
  const auto in = [&](const char* tensor) { return WeightCell{tensor, cell.row, cell.col}; };
  switch (cell.matrix.tensor) {
    case Tensor::embedding_table: return WeightCell{"embedding", cell.col, cell.row};  // it has a column for each token
    case Tensor::position_vectors: return in("positions");
    case Tensor::w_q: return in("blocks.0.attention.query.weight");
    case Tensor::w_k: return in("blocks.0.attention.key.weight");
    case Tensor::w_v: return in("blocks.0.attention.value.weight");
    case Tensor::w_o: return in("blocks.0.attention.output.weight");
    case Tensor::w_in: return in("blocks.0.widen.weight");
    case Tensor::w_out: return in("blocks.0.narrow.weight");
    case Tensor::unembedding: return in("unembedding");
    default: return std::nullopt;
  }
}

void set_weight_edits(AppState& state, WeightEdits edits) {
  WeightEdits& shown = state.scene.inputs.model.edits;
  // Taking back the edits that came with a scene leaves the user's own alone.
  if (!state.scene.stop() && (!edits.empty() || shown == state.window.own_weights)) state.window.own_weights = edits;
  if (state.scene.stop() && state.lesson->page(state.scene).is_filled_in()) state.guide.filled = edits;
  shown = std::move(edits);
}

void restore_weight(AppState& state, const WeightCell& cell) {
  WeightEdits edits = state.scene.inputs.model.edits;
  edits.erase(cell);
  set_weight_edits(state, std::move(edits));
}

void set_weight(AppState& state, const WeightCell& cell, float value) {
  if (!state.scene.inputs.model.is_worked()) return;
  if (std::abs(value) > worked::kLargestWeight) {
    state.complain("messages.weight_goes_from", {{"most", worked::kLargestWeight}});
    return;
  }
  WeightEdits edits = state.scene.inputs.model.edits;
  edits[cell] = value;
  const Parameters built = worked::parameters();
  const auto forget_if_unchanged = [&](const TensorSpec& spec, const Matrix& values) {
    if (spec.name() == cell.tensor && values(cell.row, cell.col) == value) edits.erase(cell);
  };
  for_each_tensor(worked::config(), forget_if_unchanged, built);
  set_weight_edits(state, std::move(edits));
}

std::optional<float> parse_typed_number(std::string text) {
  if (const std::size_t minus = text.find("−"); minus != std::string::npos) text.replace(minus, std::strlen("−"), "-");
  std::ranges::replace(text, ',', '.');
  text.erase(0, text.find_first_not_of(" +"));
  text.erase(text.find_last_not_of(" %") + 1);
  float value = 0;
  const auto [end, error] = read_float(text, value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return std::nullopt;
  return value;
}

}  // namespace llmx
