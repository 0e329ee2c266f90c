#include "app/map/map_layout.hpp"

#include <functional>
#include "app/state/moment.hpp"

namespace llmx {
namespace {

constexpr float kRowGap = 5;  // in gaps: for the stream's way back, and the blocks' names

LayerLayout lay_out_layer(const Config& config, int layer, Index text, Index written, Vec2 corner) {
  const Index queries = config.has_encoder() && !config.in_encoder(layer) ? written : text;
  MapSizes sizes(config, std::max(text, written), text);  // both stacks get the same gaps
  sizes.queries = queries;
  sizes.keys = config.is_cross(layer) ? text : queries;
  return {config, sizes, layer, corner};
}

/// Gives the right edge of its last column. Tables hang from just under the stream.
float add_input(StackLayout& stack, const Config& config, Vec2 corner) {
  const MapSizes& sizes = stack.sizes;
  const float under_stream = 1.5F * sizes.gap;
  MatrixColumn first(stack.matrices, config, sizes, stack.first_layer, corner);
  first.set_step(kEmbeddingStep);
  float right = first.on_stream(Tensor::token_vectors).right();
  if (stack.first_layer == 0) first.weight(Tensor::embedding_table, config.vocabulary, sizes.d_model, under_stream);

  MatrixColumn second(stack.matrices, config, sizes, stack.first_layer, {right + sizes.gap, corner.y + sizes.stream});
  second.set_step(kPositionStep);
  switch (config.positions()) {
    case Positions::rotary:
      second.activation(Tensor::angles, sizes.queries, config.turned_pairs(0), under_stream);
      break;
    case Positions::relative:
      second.weight(Tensor::distance_table, config.distance_buckets, config.heads, under_stream);
      break;
    case Positions::learned:
      stack.position_add = {
          second.activation(Tensor::position_vectors, sizes.queries, sizes.d_model, under_stream).mid_x(),
          corner.y + sizes.stream / 2};
      if (config.sentence_types > 0) {
        second.activation(Tensor::sentence_vectors, sizes.queries, sizes.d_model, sizes.gap);
        second.parameter("sentences", config.sentence_types, sizes.d_model, sizes.gap);
      }
      second.parameter("positions", config.context + config.padding_token.value_or(-1) + 1, sizes.d_model, sizes.gap);
  }
  right += sizes.gap + std::max(second.bounds().w, 0.6F * sizes.d_model);
  if (!config.norms_embedding) return right;
  if (config.positions() != Positions::learned) {  // nothing is added, so there is no sum
    second.parameter("embedding_norm.scale", 1, sizes.d_model, sizes.gap);
    if (config.has_norm_shifts()) second.vector("embedding_norm.shift", sizes.d_model);
    return second.bounds().right();
  }

  MatrixColumn third(stack.matrices, config, sizes, stack.first_layer, {right + sizes.gap, corner.y});
  third.set_step(kPositionStep);
  right = third.on_stream(Tensor::embedding_sum).right();
  third.norm("embedding_norm.scale", "embedding_norm.shift", sizes.d_model);
  return right;
}

/// Gives its right edge. The unembedding is transposed, so that it has a row for each word as the embedding has.
float add_output(StackLayout& stack, const Config& config, Vec2 corner) {
  const MapSizes& sizes = stack.sizes;
  const int last = stack.end_layer - 1;
  MatrixColumn column(stack.matrices, config, sizes, last, corner);
  column.set_step(kResidualStep);
  const Rect stream = column.on_stream(Tensor::resid_post);
  stack.end = {stream.right() + sizes.gap / 2, corner.y + sizes.stream / 2};
  column.set_step(kPredictionStep);
  if (config.in_encoder(last)) {
    column.activation(Tensor::memory, sizes.queries, sizes.d_model, 1.5F * sizes.gap);
    column.norm("encoder_norm.scale", "encoder_norm.shift", sizes.d_model);
    return stack.end.x;
  }

  if (config.has_dense_head()) {
    if (config.norms_before_dense()) {
      column.parameter("encoder_norm.scale", 1, sizes.d_model, 1.5F * sizes.gap);
      if (config.has_norm_shifts()) column.vector("encoder_norm.shift", sizes.d_model);
    }
    column.parameter("dense.weight", sizes.d_model, sizes.d_model, 1.5F * sizes.gap);
    if (config.dense_bias) column.vector("dense.bias", sizes.d_model);
  }
  if (config.predicts()) column.activation(Tensor::final_vector, 1, sizes.d_model, 1.5F * sizes.gap);
  if (config.has_final_norm()) column.norm("final_norm.scale", "final_norm.shift", sizes.d_model);
  if (!config.predicts()) return stack.end.x;
  const Rect table = column.weight(Tensor::unembedding, config.logits(), sizes.d_model, sizes.gap);

  float x = table.right() + 2 * sizes.seam;
  if (config.has_dense_head() && config.logit_bias) {
    MatrixColumn bias(stack.matrices, config, sizes, last, {x, table.y - sizes.gap});
    bias.set_step(kPredictionStep);
    x = bias.parameter("logits.bias", config.logits(), 1, sizes.gap).right() + 2 * sizes.seam;
  }
  MatrixColumn logits(stack.matrices, config, sizes, last, {x, table.y - sizes.gap});
  logits.set_step(kPredictionStep);
  return std::max(stack.end.x, logits.activation(Tensor::logits, config.logits(), 1, sizes.gap).right());
}

Rect place_in(const std::vector<MapMatrix>& matrices, const std::function<bool(const MapMatrix&)>& test) {
  const auto found = std::ranges::find_if(matrices, test);
  return found == matrices.end() ? Rect() : found->rect;
}

}  // namespace

Rect StackLayout::find(Tensor tensor) const {
  return place_in(matrices, [&](const MapMatrix& matrix) { return matrix.is(tensor); });
}

Rect StackLayout::find(std::string_view parameter) const {
  return place_in(matrices, [&](const MapMatrix& matrix) { return matrix.parameter == parameter; });
}

MapLayout::MapLayout(const Config& model_config, Index text, Index written, Vec2 corner) : config(model_config) {
  const auto lay_out = [&](int layer, Vec2 at) { return lay_out_layer(config, layer, text, written, at); };

  struct StackShape {
    int layers_in_block, blocks;
    Vec2 block;
  };
  std::vector<StackShape> shapes;
  const auto add_stack = [&](int first, int end, int layers_in_block) {
    StackShape& shape = shapes.emplace_back(layers_in_block, (end - first) / layers_in_block);
    for (int layer = first; layer < first + layers_in_block; ++layer) {
      const Rect own = lay_out(layer + end - first - layers_in_block, {}).bounds;  // the first may lack a norm
      shape.block = {shape.block.x + own.w, std::max(shape.block.y, own.h)};
    }
    stacks.push_back({.sizes = lay_out(first, {}).sizes, .first_layer = first, .end_layer = end});
  };
  if (config.has_encoder()) add_stack(0, config.encoder_layers, 1);
  add_stack(config.encoder_layers, config.depth(), config.has_encoder() ? 2 : 1);

  // As many rows as make the whole largest in a wide view.
  const float gap = stacks.front().sizes.gap;
  const float pitch = std::max(shapes.front().block.y, shapes.back().block.y) + kRowGap * gap;
  const auto span_with = [&](int rows) {
    float width = 0;
    for (const StackShape& shape : shapes) width += ceil_div(shape.blocks, rows) * shape.block.x + 4 * config.d_model;
    return std::max(width, kFrameAspect * rows * pitch);
  };
  int rows = 1;
  for (int trial = 2; trial <= config.depth(); ++trial) {
    if (span_with(trial) < 0.98F * span_with(rows)) rows = trial;
  }

  // Spare height goes between the rows.
  const float row_pitch = std::round(std::clamp(0.47F * span_with(rows) / rows, pitch, 1.25F * pitch));

  float x = corner.x;
  float bottom = corner.y;
  for (std::size_t index = 0; index < stacks.size(); ++index) {
    StackLayout& stack = stacks[index];
    const StackShape& shape = shapes[index];
    const auto columns = static_cast<int>(ceil_div(shape.blocks, rows));
    const float turn = columns < shape.blocks ? 3 * gap : 0;  // for the stream, at both ends of a row

    stack.words = {x, corner.y, std::round(0.082F * span_with(rows)), 0.34F * span_with(rows)};
    const float first_block =
        std::round(add_input(stack, config, {stack.words.right() + 0.14F * stack.words.w, corner.y}) + gap + turn);
    stack.input = Rect::between(x, corner.y, first_block, corner.y + shape.block.y);
    for (int block = 0; block < shape.blocks; ++block) {
      const int row = block / columns;
      Vec2 at{std::round(first_block + block % columns * shape.block.x), corner.y + row * row_pitch};
      stack.blocks.push_back({at.x, at.y, shape.block.x, shape.block.y});
      for (int own = 0; own < shape.layers_in_block; ++own)
        at.x = layers.emplace_back(lay_out(static_cast<int>(layers.size()), at)).bounds.right();
    }
    const float after = std::round(first_block + columns * shape.block.x + 2.5F * turn + gap);
    x = add_output(stack, config, {after, corner.y}) + gap;
    stack.output = Rect::between(after, corner.y, x, corner.y + shape.block.y);
    bottom = std::max(bottom, stack.blocks.back().bottom());
  }
  bounds = Rect::between(corner.x, corner.y, x, bottom);
}

}  // namespace llmx
