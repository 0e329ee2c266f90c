#pragma once

#include "app/views/context.hpp"

namespace llmx {

/// The name of a column that the worked model does not use.
constexpr std::string_view kSpareColumn = "spare";

struct Axis {
  std::string name;  // markup
  bool is_tokens = false;
  /// For an axis of words that are not the run's tokens.
  std::vector<std::string> labels = {};
  bool is_vocabulary = false;

  bool has_words() const { return is_tokens || !labels.empty(); }
};

/// A matrix with all that it takes to show it.
struct TensorView {
  std::string id;  // of its heatmap, the same in every step
  std::optional<TensorRef> ref;
  std::string title, term;
  Axis rows, cols;
  Grid grid;
  /// Taken from the plain run, so that it holds still while a gain is dragged.
  ColorScale scale;
  float gain = 1;
  Diagonals open = {};  // the other cells are masked
  Color color = {};     // of its title and frame, for a head

  /// Where it starts in the matrix of all heads.
  Index first_row = 0, first_col = 0;

  CellRef cell(Index row, Index col) const;
  std::string shape() const { return fmt::format("{} × {}", grid.rows(), grid.cols()); }
};

/// What W^O gives, which some models norm before they add it.
inline Tensor mixed_output(const Config& config) {
  return config.layers[0].norms_output ? Tensor::attn_result : Tensor::attn_out;
}
std::string title_of(const Words& say, const Config& config, Tensor tensor, int layer = 0);
/// The beat that shows the matrix beside its inputs.
std::string_view home_of(const Config& config, const TensorRef& ref);
/// Such as: token “key”, column 3.
std::string describe_place(const Words& say, const Run& run, const TensorView& view, Index row, Index col);
/// Where a layer's patterns are not masked. In a picture of fewer `rows` than tokens, a window has no straight edge, so
/// it is left out.
Diagonals open_cells(const Run& run, int layer, Index rows);
std::string why_masked(const Words& say, const TensorView& view, Index row, Index col);

/// Whether it is among those that a trace over its byte limit keeps for one layer only.
inline bool needs_layer_details(Tensor tensor) { return info_of(tensor).hook || tensor == Tensor::pattern; }
/// Whether the run holds that matrix.
bool is_available(const Run& run, const TensorRef& ref);
TensorView view_of(const Words& say, const std::shared_ptr<const Run>& run, const TensorRef& ref, const Theme& theme);
/// Matrices that are added or compared get one colour scale: the widest of theirs.
void share_scale(std::initializer_list<TensorView*> views);
/// One head's share of a matrix that holds all heads: its columns, or its band of W^O.
TensorView head_part(const Words& say, TensorView whole, const Run& run, int head, const Theme& theme);

}  // namespace llmx
