#pragma once

#include <vector>

#include "app/drawing/geometry.hpp"
#include "app/state/tensor_ref.hpp"
#include "core/model/config.hpp"

/// Where things lie on the map. Its unit is one cell of a matrix, so every matrix has its true shape and size.
namespace llmx {

struct MapMatrix {
  enum class Kind : std::uint8_t { activation, weight };

  Kind kind = Kind::activation;
  TensorRef ref;
  /// For a weight that the lesson does not show, such as a bias: its name in for_each_tensor. `ref` then only gives
  /// the layer.
  std::string_view parameter = {};
  int step = 0;  // of the lesson, in which it is made or used
  Rect rect = {};
  float room_above = 0;  // for a title

  bool is(Tensor tensor) const { return parameter.empty() && ref.tensor == tensor; }
};

/// The lengths that every part of one stack goes by.
struct MapSizes {
  MapSizes(const Config& config, Index query_count, Index key_count);

  float queries, keys, d_model;
  float gap;     // between parts: room for a line of words, when a block fills the view
  float seam;    // between a weight and its bias
  float stream;  // how broad the stream is
};

/// Stacks matrices downwards, and adds them to a list.
class MatrixColumn {
 public:
  MatrixColumn(std::vector<MapMatrix>& list, const Config& config, const MapSizes& sizes, int layer, Vec2 corner);

  /// For all that are added from now on.
  void set_step(int step) { step_ = step; }
  Rect activation(Tensor tensor, float rows, float cols, float gap);
  Rect weight(Tensor tensor, float rows, float cols, float gap);
  Rect parameter(std::string_view name, float rows, float cols, float gap);
  /// One row, just under the last matrix.
  void vector(std::string_view name, float cols) { parameter(name, 1, cols, sizes_.seam); }
  /// A norm's scale, and its shift where the model has one.
  void norm(std::string_view scale, std::string_view shift, float cols);
  /// In the middle of a stream whose upper edge is the column's. The column goes on below the stream.
  Rect on_stream(Tensor tensor);

  /// Of all that has been added below the stream.
  const Rect& bounds() const { return bounds_; }

 private:
  Rect add(MapMatrix matrix, float rows, float cols, float gap);

  std::vector<MapMatrix>& list_;
  const Config& config_;
  const MapSizes& sizes_;
  int layer_, step_ = 0;
  Rect bounds_;
};

/// One attention, and the feed-forward layer after it, hanging from their stretch of the stream.
struct LayerLayout {
  LayerLayout(const Config& config, const MapSizes& stack_sizes, int of_layer, Vec2 corner);

  /// Empty if the layer has no such matrix.
  Rect find(Tensor tensor) const;
  Rect card(int head) const;
  /// Along the bottom of its card: the head's own Q, K and V, its attention pattern, and what it reports.
  std::array<MapMatrix, 5> head_matrices(const Config& config, int head) const;

  int layer, head_count;
  MapSizes sizes;
  std::vector<MapMatrix> matrices;
  Rect bounds;  // with its stream
  Rect projections, heads, mixing;
  Rect feed_forward;                     // empty in a layer that has none
  Vec2 attention_add, feed_forward_add;  // where each joins the stream
};

Rect enclosing(const Rect& a, const Rect& b);

}  // namespace llmx
