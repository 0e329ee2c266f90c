#include "app/views/parts/cut_links.hpp"

namespace llmx {
namespace {

Edit cut_of(const Run& run, const CellRef& cell) {
  return Edit::cut(run.config().head(cell.matrix.layer, cell.matrix.head), cell.row, cell.col);
}

}  // namespace

bool is_link(const Run& run, const CellRef& cell) {
  const auto& [tensor, layer, head] = cell.matrix;
  return (tensor == Tensor::pattern || tensor == Tensor::scores) && head != kAllHeads &&
         (cell.col <= cell.row || !run.switches().masks(run.config(), layer));
}

bool is_cut(const Run& run, const CellRef& cell) { return contains(run.interventions.edits, cut_of(run, cell)); }

Action toggle_link(const Run& run, const CellRef& cell) {
  return [cut = cut_of(run, cell)](AppState& state) {
    std::vector<Edit>& edits = state.scene.inputs.interventions.edits;
    if (std::erase(edits, cut) == 0) edits.push_back(cut);
  };
}

void mark_cut_links(Canvas& canvas, const Run& run, const TensorView& view, const Rect& area,
                    const std::function<Rect(Index, Index)>& place_of) {
  if (!view.ref || view.ref->tensor != Tensor::pattern) return;
  for (const Edit& edit : run.interventions.edits) {
    if (edit != cut_of(run, {*view.ref, edit.first, edit.first_key})) continue;
    const Rect cell = place_of(edit.first - view.first_row, edit.first_key - view.first_col);
    if (!area.contains(cell.centre())) continue;
    const std::string id = fmt::format("{}/cut{}.{}", view.id, edit.first, edit.first_key);
    const float side = std::clamp(0.7F * std::min(cell.w, cell.h), 5.0F, 22.0F);
    const Rect cross = Rect::around(cell.centre(), side, side);
    canvas.path(id + "/down", {{cross.x, cross.y}, {cross.right(), cross.bottom()}}, canvas.theme.error, 2);
    canvas.path(id + "/up", {{cross.right(), cross.y}, {cross.x, cross.bottom()}}, canvas.theme.error, 2);
  }
}

}  // namespace llmx
