#include "app/map/layer_layout.hpp"

#include "app/state/moment.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

constexpr float kWeightGap = 0.6F;  // in gaps
constexpr float kResultGap = 0.85F;

/// Between a head's matrices, and around them.
float head_gap(const Config& config) { return std::max(3.0F, std::round(config.d_k / 5.0F)); }

/// The norm before a sub-layer. One that has none leaves its place empty.
void add_normed(MatrixColumn& column, const SubLayer& sub, const MapSizes& sizes, std::string_view scale,
                std::string_view shift) {
  if (!sub.norms_input) return;
  column.activation(tensor_of(sub.input), sizes.queries, sizes.d_model, 1.5F * sizes.gap);
  column.norm(scale, shift, sizes.d_model);
}

/// What a sub-layer gives, and the norm of that where it has one.
void add_result(MatrixColumn& column, const SubLayer& sub, const MapSizes& sizes, std::string_view scale,
                std::string_view shift) {
  column.activation(tensor_of(sub.result), sizes.queries, sizes.d_model, kResultGap * sizes.gap);
  if (!sub.norms_output()) return;
  column.activation(tensor_of(sub.output), sizes.queries, sizes.d_model, kResultGap * sizes.gap);
  column.norm(scale, shift, sizes.d_model);
}

struct Projection {
  Tensor weight, result, turned;
  std::string_view bias, norm;
};

constexpr std::array<Projection, 3> kProjections = {
    {{Tensor::w_q, Tensor::q, Tensor::rot_q, "attention.query.bias", "attention.query_norm.scale"},
     {Tensor::w_k, Tensor::k, Tensor::rot_k, "attention.key.bias", "attention.key_norm.scale"},
     {Tensor::w_v, Tensor::v, Tensor::v, "attention.value.bias", ""}}};

void add_projections(LayerLayout& layout, const Config& config, Vec2 corner) {
  const MapSizes& sizes = layout.sizes;
  MatrixColumn column(layout.matrices, config, sizes, layout.layer, corner);
  column.set_step(kPositionStep);
  column.on_stream(Tensor::resid_pre);
  column.set_step(kAttentionStep);
  add_normed(column, attention_wiring(config.layers[layout.layer]), sizes, "attention_norm.scale",
             "attention_norm.shift");
  for (const Projection& projection : kProjections) {
    const bool is_query = projection.result == Tensor::q;
    const float rows = is_query ? sizes.queries : sizes.keys;
    const float cols = is_query ? config.concat_width() : config.key_width();
    if (projection.result == Tensor::k && config.is_cross(layout.layer))
      column.activation(Tensor::memory, sizes.keys, sizes.d_model, 1.5F * sizes.gap);
    column.weight(
        projection.weight, sizes.d_model, cols,
        (is_query && !attention_wiring(config.layers[layout.layer]).norms_input ? 1.5F : kWeightGap) * sizes.gap);
    if (config.layers[layout.layer].qkv_bias) column.vector(projection.bias, cols);
    column.activation(projection.result, rows, cols, kResultGap * sizes.gap);
    if (config.positions() != Positions::rotary || projection.result == Tensor::v) continue;
    if (config.layers[layout.layer].head_norms)
      column.vector(projection.norm, config.layers[layout.layer].joint_head_norms ? cols : config.d_k);
    column.activation(projection.turned, rows, cols, kResultGap * sizes.gap);
  }
  layout.projections = column.bounds();
}

/// One column of cards, as tall as the projections unless their matrices need more.
void place_heads(LayerLayout& layout, const Config& config) {
  const MapSizes& sizes = layout.sizes;
  const float gap = head_gap(config);
  const float top = std::round(layout.projections.y + sizes.queries + 0.6F * sizes.gap);
  const float room = layout.projections.bottom() + sizes.gap - top;
  const float least_pitch = sizes.keys + sizes.queries + 4 * gap;
  const float pitch = std::round(std::max(least_pitch, room / std::max(3, config.heads)));
  const float matrices = 4.0F * config.d_k + sizes.keys + 6 * gap;
  const float width = std::round(std::max(matrices, std::min(4.4F * pitch, 0.5F * room)));
  layout.heads = {layout.projections.right() + 2 * sizes.gap,
                  std::round(top + std::max(0.0F, room - pitch * config.heads) / 2), width, pitch * config.heads};
}

void add_mixing(LayerLayout& layout, const Config& config) {
  const MapSizes& sizes = layout.sizes;
  const float top = layout.projections.y;
  MatrixColumn left(layout.matrices, config, sizes, layout.layer, {layout.heads.right() + sizes.gap, top - sizes.gap});
  left.set_step(kMixingStep);
  const Rect concat = left.activation(Tensor::z, sizes.queries, config.concat_width(), sizes.gap);

  MatrixColumn right(layout.matrices, config, sizes, layout.layer,
                     {concat.right() + std::round(1.2F * sizes.gap), top - sizes.gap});
  right.set_step(kMixingStep);
  right.weight(Tensor::w_o, config.concat_width(), sizes.d_model, sizes.gap);
  if (config.output_projection && config.layers[layout.layer].output_bias)
    right.vector("attention.output.bias", sizes.d_model);
  add_result(right, attention_wiring(config.layers[layout.layer]), sizes, "attention_output_norm.scale",
             "attention_output_norm.shift");
  layout.mixing = enclosing(concat, right.bounds());
}

void add_feed_forward(LayerLayout& layout, const Config& config, Vec2 corner) {
  const MapSizes& sizes = layout.sizes;
  const auto wide = static_cast<float>(config.d_ff);
  MatrixColumn column(layout.matrices, config, sizes, layout.layer, corner);
  column.set_step(kMixingStep);
  column.on_stream(Tensor::resid_mid);
  column.set_step(kFeedForwardStep);
  const SubLayer sub = feed_forward_wiring(config.layers[layout.layer]);
  add_normed(column, sub, sizes, "feed_forward_norm.scale", "feed_forward_norm.shift");
  if (const auto experts = static_cast<float>(config.experts()); experts > 0) {
    column.weight(Tensor::w_router, sizes.d_model, experts, kWeightGap * sizes.gap);
    for (const Tensor result : {Tensor::router, Tensor::routing})
      column.activation(result, sizes.queries, experts, kResultGap * sizes.gap);
  }
  const auto widen = [&](Tensor weight, std::string_view bias, Tensor result, float gap) {
    const Rect place = column.weight(weight, sizes.d_model, wide, gap * sizes.gap);
    if (config.layers[layout.layer].feed_forward_bias) column.vector(bias, wide);
    column.activation(result, sizes.queries, wide, kResultGap * sizes.gap);
    return place;
  };
  const Rect first = widen(Tensor::w_in, "widen.bias", Tensor::mlp_pre, sub.norms_input ? kWeightGap : 1.5F);
  if (config.layers[layout.layer].gated) widen(Tensor::w_linear, "widen_linear.bias", Tensor::mlp_linear, kWeightGap);
  column.activation(Tensor::mlp_post, sizes.queries, wide, kResultGap * sizes.gap);
  if (config.experts() > 0) column.activation(Tensor::weighted, sizes.queries, wide, kResultGap * sizes.gap);

  // W₂ is as tall as W₁ is wide. Unless that is little, it stands beside W₁, so that the block stays low.
  const Vec2 narrow_at = wide <= 2 * sizes.d_model
                             ? Vec2{first.x, column.bounds().bottom()}
                             : Vec2{first.right() + sizes.gap, column.bounds().y - kWeightGap * sizes.gap};
  MatrixColumn narrow(layout.matrices, config, sizes, layout.layer, narrow_at);
  narrow.set_step(kFeedForwardStep);
  narrow.weight(Tensor::w_out, wide, sizes.d_model, kWeightGap * sizes.gap);
  if (config.layers[layout.layer].feed_forward_bias) narrow.vector("narrow.bias", sizes.d_model);
  add_result(narrow, sub, sizes, "feed_forward_output_norm.scale", "feed_forward_output_norm.shift");
  layout.feed_forward = enclosing(column.bounds(), narrow.bounds());
}

/// Gives where the stream is free again. Where a norm follows the add, the sum comes first.
float add_sum(LayerLayout& layout, const Config& config, Vec2 add, const SubLayer& sub, int step) {
  const MapSizes& sizes = layout.sizes;
  const float x = std::round(add.x + 1.6F * sizes.gap);
  if (!sub.norms_sum()) return x;
  MatrixColumn column(layout.matrices, config, sizes, layout.layer, {x, add.y - sizes.stream / 2});
  column.set_step(step);
  column.on_stream(tensor_of(sub.sum));
  if (sub.is_attention()) {
    column.norm("attention_norm.scale", "attention_norm.shift", sizes.d_model);
  } else {
    column.norm("feed_forward_norm.scale", "feed_forward_norm.shift", sizes.d_model);
  }
  return x + sizes.d_model + 2 * sizes.gap;
}

}  // namespace

Rect enclosing(const Rect& a, const Rect& b) {
  if (a.empty() || b.empty()) return a.empty() ? b : a;
  return Rect::between(std::min(a.x, b.x), std::min(a.y, b.y), std::max(a.right(), b.right()),
                       std::max(a.bottom(), b.bottom()));
}

MapSizes::MapSizes(const Config& config, Index query_count, Index key_count)
    : queries(query_count),
      keys(key_count),
      d_model(config.d_model),
      gap(std::round(std::max({20.0F, d_model, config.concat_width() / 2.0F, queries, keys}) / 5)),
      seam(std::max(2.0F, std::round(gap / 12))),
      stream(2 * std::round(std::max(d_model / 2, queries + gap) / 2)) {}

MatrixColumn::MatrixColumn(std::vector<MapMatrix>& list, const Config& config, const MapSizes& sizes, int layer,
                           Vec2 corner)
    : list_(list),
      config_(config),
      sizes_(sizes),
      layer_(layer),
      bounds_{std::round(corner.x), std::round(corner.y), 0, 0} {}

Rect MatrixColumn::add(MapMatrix matrix, float rows, float cols, float gap) {
  matrix.step = step_;
  matrix.room_above = std::round(gap);
  matrix.rect = {bounds_.x, bounds_.bottom() + matrix.room_above, cols, rows};
  bounds_ = enclosing(bounds_, matrix.rect);
  return list_.emplace_back(matrix).rect;
}

Rect MatrixColumn::activation(Tensor tensor, float rows, float cols, float gap) {
  return add({.kind = MapMatrix::Kind::activation, .ref = {tensor, layer_}}, rows, cols, gap);
}

Rect MatrixColumn::weight(Tensor tensor, float rows, float cols, float gap) {
  return add({.kind = MapMatrix::Kind::weight, .ref = {tensor, layer_}}, rows, cols, gap);
}

Rect MatrixColumn::parameter(std::string_view name, float rows, float cols, float gap) {
  return add({.kind = MapMatrix::Kind::weight, .ref = {.layer = layer_}, .parameter = name}, rows, cols, gap);
}

void MatrixColumn::norm(std::string_view scale, std::string_view shift, float cols) {
  vector(scale, cols);
  if (config_.has_norm_shifts()) vector(shift, cols);
}

Rect MatrixColumn::on_stream(Tensor tensor) {
  const float below = bounds_.y + sizes_.stream;
  const Rect rect = activation(tensor, sizes_.queries, sizes_.d_model, (sizes_.stream - sizes_.queries) / 2);
  bounds_ = {bounds_.x, below, 0, 0};
  return rect;
}

LayerLayout::LayerLayout(const Config& config, const MapSizes& stack_sizes, int of_layer, Vec2 corner)
    : layer(of_layer), head_count(config.heads), sizes(stack_sizes) {
  const float middle = corner.y + sizes.stream / 2;
  add_projections(*this, config, {corner.x + 1.4F * sizes.gap, corner.y});
  place_heads(*this, config);
  add_mixing(*this, config);
  attention_add = {mixing.right() + 1.5F * sizes.gap, middle};
  float right = add_sum(*this, config, attention_add, attention_wiring(config.layers[layer]), kMixingStep);
  if (config.has_feed_forward(layer)) {
    add_feed_forward(*this, config, {right + 0.8F * sizes.gap, corner.y});
    feed_forward_add = {feed_forward.right() + 1.5F * sizes.gap, middle};
    right = add_sum(*this, config, feed_forward_add, feed_forward_wiring(config.layers[layer]), kResidualStep);
  }
  const Rect parts = enclosing(enclosing(projections, heads), enclosing(mixing, feed_forward));
  bounds = Rect::between(corner.x, corner.y, right, parts.bottom() + 2 * sizes.gap);
}

Rect LayerLayout::find(Tensor tensor) const {
  const auto found = std::ranges::find_if(matrices, [&](const MapMatrix& matrix) { return matrix.is(tensor); });
  return found == matrices.end() ? Rect() : found->rect;
}

Rect LayerLayout::card(int head) const {
  const Rect slot = heads.row(head, head_count);
  return slot.inset(0, std::min(0.04F * slot.h, 0.25F * sizes.gap));
}

std::array<MapMatrix, 5> LayerLayout::head_matrices(const Config& config, int head) const {
  const bool turns = config.positions() == Positions::rotary;
  const auto d_k = static_cast<float>(config.d_k);
  const std::array<std::pair<Tensor, Vec2>, 5> shapes = {{{turns ? Tensor::rot_q : Tensor::q, {d_k, sizes.queries}},
                                                          {turns ? Tensor::rot_k : Tensor::k, {d_k, sizes.keys}},
                                                          {Tensor::v, {d_k, sizes.keys}},
                                                          {Tensor::pattern, {sizes.keys, sizes.queries}},
                                                          {Tensor::z, {d_k, sizes.queries}}}};
  const Rect own = card(head);
  const float gap = std::floor(
      std::min(own.w - 4 * d_k - sizes.keys, std::max(15 * head_gap(config), 2.2F * own.h - 4 * d_k - sizes.keys)) / 6);
  Vec2 at{std::round(own.x + gap), std::floor(own.bottom() - head_gap(config) - std::max(sizes.queries, sizes.keys))};
  std::array<MapMatrix, 5> row;
  for (std::size_t i = 0; i < row.size(); ++i) {
    const auto& [tensor, size] = shapes.at(i);
    row.at(i) = {.ref = {tensor, layer, head},
                 .step = kAttentionStep,
                 .rect = {at.x, at.y, size.x, size.y},
                 .room_above = head_gap(config)};
    at.x += size.x + gap;
  }
  return row;
}

}  // namespace llmx
