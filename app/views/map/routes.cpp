#include <numbers>

#include "app/views/map/parts.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

float length_of(Vec2 span) { return std::hypot(span.x, span.y); }

/// A way of straight stretches at right angles, with its corners rounded.
std::vector<Vec2> rounded_way(const std::vector<Vec2>& corners, float radius) {
  std::vector<Vec2> points = {corners.front()};
  for (std::size_t at = 1; at + 1 < corners.size(); ++at) {
    const Vec2 in = corners[at] - corners[at - 1];
    const Vec2 out = corners[at + 1] - corners[at];
    const float share = corners.size() > 3 ? 0.48F : 0.96F;  // a stretch between two corners serves both
    const float own = std::min(radius, share * std::min(length_of(in), length_of(out)));
    if (own < 0.05F) continue;
    const Vec2 along = in * (own / length_of(in));
    const Vec2 onwards = out * (own / length_of(out));
    const int chords = std::clamp(static_cast<int>(std::sqrt(own) * 1.2F), 2, 24);
    for (int chord = 0; chord <= chords; ++chord) {
      const float angle = std::numbers::pi_v<float> / 2 * chord / chords;
      points.push_back(corners[at] + along * (std::sin(angle) - 1) + onwards * (1 - std::cos(angle)));
    }
  }
  points.push_back(corners.back());
  return points;
}

/// Its first part, up to that share of its length.
std::vector<Vec2> start_of(std::vector<Vec2> points, float share) {
  if (share >= 1) return points;
  float left = 0;
  for (std::size_t at = 1; at < points.size(); ++at) left += share * length_of(points[at] - points[at - 1]);
  for (std::size_t at = 1; at < points.size(); ++at) {
    const float stretch = length_of(points[at] - points[at - 1]);
    if (stretch > left) {
      points[at] = mix(points[at - 1], points[at], left / stretch);
      points.resize(at + 1);
    }
    left -= stretch;
  }
  return points;
}

/// Lengths are in cells.
struct Way {
  std::vector<Vec2> corners;
  float radius = 0, width = 0;
  float drawn = 1;  // how much of it, from its start
};

/// It keeps its width round every bend. One thinner than a pixel is drawn paler instead.
void draw_way(const MapStage& map, const std::string& id, Way way, const Color& color) {
  const float width = way.width * map.view.scale();
  Rect bounds;
  for (Vec2& corner : way.corners) {
    corner = map.view.place(corner);
    bounds = enclosing(bounds, Rect::around(corner, width + 1, width + 1));
  }
  if (width <= 0 || way.drawn <= 0 || !map.view.shows(bounds)) return;
  map.canvas.path(id, start_of(rounded_way(way.corners, way.radius * map.view.scale()), way.drawn),
                  color.faded(std::min(1.0F, 0.3F + width)), std::max(1.0F, width));
}

Color stream_color(const MapStage& map, float change) {
  const float glow = glow_of(change);
  return glow > 0 ? map.theme.wash(map.theme.change, 0.1F + 0.4F * glow) : map.theme.wash(map.theme.accent, 0.11F);
}

void draw_stream(const MapStage& map, const std::string& id, const MapSizes& sizes, Vec2 from, float to, float change) {
  const Rect placed = map.view.place(Rect::between(from.x, from.y - sizes.stream / 2, to, from.y + sizes.stream / 2));
  if (map.view.shows(placed)) map.canvas.box(id, map.view.crop(placed), {stream_color(map, change)});
}

void draw_add(const MapStage& map, const std::string& id, const MapSizes& sizes, Vec2 at) {
  const Vec2 centre = map.view.place(at);
  const float radius = std::min(0.8F * sizes.gap * map.view.scale(), 26.0F);
  if (radius < 2.5F || !map.view.shows(Rect::around(centre, 2 * radius, 2 * radius))) return;
  if (radius < 4.5F) {
    map.canvas.dot(id, centre, radius, map.theme.wash(map.theme.accent, 0.45F));
    return;
  }
  map.canvas.dot(id, centre, radius, map.theme.panel, map.theme.ink, radius > 8 ? 1.5F : 1);
  const float arm = std::round(0.5F * radius);
  map.canvas.path(id + "/across", {centre - Vec2{arm, 0}, centre + Vec2{arm, 0}}, map.theme.ink, 1.5F);
  map.canvas.path(id + "/down", {centre - Vec2{0, arm}, centre + Vec2{0, arm}}, map.theme.ink, 1.5F);
}

/// The lengths of what a layer's parts write for the followed token. Without numbers, all heads count alike.
struct Writes {
  Eigen::VectorXf heads;
  float attention = 0, feed_forward = 0;

  Writes(const Config& config, const LayerFlow* flow) {
    if (flow == nullptr) {
      heads.setOnes(config.heads);
      attention = feed_forward = 2;
      return;
    }
    heads = flow->heads.rowwise().norm();
    attention = (*flow)[Hook::attn_out].norm();
    feed_forward = (*flow)[Hook::mlp_out].norm();
  }
};

/// The ribbons of one layer share a scale, which a gain does not move.
class Ribbons {
 public:
  Ribbons(const MapStage& map, const LayerLayout& layer)
      : map_(map),
        layer_(layer),
        now_(map.config, map.flow(layer.layer)),
        plain_(map.config, map.flow(layer.layer) != nullptr ? map.run->plain_flow[layer.layer].get() : nullptr) {
    const Writes& usual = map.run && map.run->switches() != Switches() ? now_ : plain_;
    cells_per_length_ = std::min(0.85F * map.config.d_k / std::max(1e-9F, usual.heads.maxCoeff()),
                                 1.7F * layer.sizes.gap / std::max({1e-9F, usual.attention, usual.feed_forward}));
  }

  void draw_heads() const {
    const Rect concat = layer_.find(Tensor::z);
    if (layer_.heads.h * map_.view.scale() < 0.5F * layer_.head_count) return;
    for (int head = 0; head < layer_.head_count; ++head) {
      const Vec2 from = layer_.card(head).right_middle();
      const float x = concat.column(head, layer_.head_count).mid_x();
      const float gain = map_.run ? map_.run->interventions.gain(map_.config.head(layer_.layer, head)) : 1;
      draw(fmt::format("head{}", head), {{from, {x, from.y}, {x, concat.bottom()}}, layer_.heads.h},
           std::abs(gain) * now_.heads[head], plain_.heads[head], map_.theme.wash(map_.theme.head(head), 0.62F),
           ramp(map_.progress(layer_.layer, kMixingStep), 0, 0.5F));
    }
  }

  void draw_outputs() const {
    const auto to_stream = [&](const char* name, Tensor output, Hook hook, Vec2 add, float now, float plain,
                               float drawn) {
      const Vec2 from = layer_.find(output).right_middle();
      const float glow = glow_of(map_.change(layer_.layer, hook));
      const Color color = glow > 0 ? map_.theme.wash(map_.theme.change, 0.25F + 0.75F * glow)
                                   : map_.theme.wash(map_.theme.accent, 0.3F);
      draw(name, {{from, {add.x, from.y}, add}, 3 * layer_.sizes.gap}, now, plain, color, drawn);
    };
    to_stream("attention", Tensor::attn_out, Hook::attn_out, layer_.attention_add, now_.attention, plain_.attention,
              ramp(map_.progress(layer_.layer, kMixingStep), 0.5F, 1));
    if (layer_.feed_forward.empty()) return;
    to_stream("feed-forward", Tensor::mlp_out, Hook::mlp_out, layer_.feed_forward_add, now_.feed_forward,
              plain_.feed_forward, ramp(map_.progress(layer_.layer, kResidualStep), 0, 0.7F));
  }

 private:
  /// One that has thinned leaves its width as trained behind it, faintly.
  void draw(const std::string& name, Way way, float now, float plain, const Color& color, float drawn) const {
    const std::string id = fmt::format("{}/ribbon{}/{}", map_.id, layer_.layer, name);
    const float widest = 2.6F * layer_.sizes.gap;
    way.drawn = drawn;
    if (now < 0.98F * plain) {
      way.width = std::min(widest, plain * cells_per_length_);
      draw_way(map_, id + "/as-trained", way, map_.theme.wash(map_.theme.muted, 0.12F));
    }
    way.width = std::min(widest, now * cells_per_length_);
    draw_way(map_, id, way, color);
    const Vec2 start = map_.view.place(way.corners.front());
    const Vec2 bend = map_.view.place(way.corners[1]);
    if (map_.flow(layer_.layer) == nullptr || layer_.sizes.gap * map_.view.scale() < 12) return;
    const std::string token = map_.run->tokens_at(layer_.layer)[map_.flow(layer_.layer)->row].label;
    const Rect reach =
        Rect::between(start.x, start.y, bend.x, start.y).inset(0, -std::max(4.0F, way.width * map_.view.scale() / 2));
    if (map_.view.shows(reach)) {
      set_tooltip(
          map_.canvas.control(id, map_.view.crop(reach)),
          map_.stage.say("map.ribbon", {{"query", token}, {"now", short_number(now)}, {"plain", short_number(plain)}}));
    }
  }

  const MapStage& map_;
  const LayerLayout& layer_;
  Writes now_, plain_;
  float cells_per_length_;
};

/// From the stream down to each of the weights that read it.
void draw_reading(const MapStage& map, const LayerLayout& layer, const SubLayer& sub,
                  std::initializer_list<Tensor> weights) {
  const Tensor normed = tensor_of(sub.input);
  const std::string id = fmt::format("{}/reading{}/{}", map.id, layer.layer, static_cast<int>(normed));
  const float gap = layer.sizes.gap;
  const Rect stream = layer.find(tensor_of(sub.reads));
  const Rect copy = layer.find(normed).empty() ? stream : layer.find(normed);
  const Color color = map.theme.wash(map.theme.accent, 0.18F);
  if (sub.reads != sub.adds_to) {
    // It reads the stream from before attention, so its way leads round under that.
    const float left = layer.bounds.x + 0.25F * gap;
    const float under = layer.bounds.bottom() - gap;
    const float right = copy.x - 1.2F * gap;
    draw_way(map, id,
             {{{left, stream.mid_y()}, {left, under}, {right, under}, {right, copy.mid_y()}, copy.left_middle()},
              2 * gap,
              0.4F * gap},
             map.theme.wash(map.theme.accent, 0.3F));
  } else if (copy != stream) {
    draw_way(map, id, {{stream.centre(), {stream.mid_x(), copy.y}}, 0, 1.2F * gap}, color);
  }
  for (const Tensor weight : weights) {
    const Rect rect = layer.find(weight);
    if (rect.empty()) continue;
    const bool reads_memory = map.config.is_cross(layer.layer) && (weight == Tensor::w_k || weight == Tensor::w_v);
    const Vec2 from = (reads_memory ? layer.find(Tensor::memory) : copy).left_middle();
    const float x = from.x - 0.7F * gap;
    draw_way(map, fmt::format("{}/{}", id, static_cast<int>(weight)),
             {{from, {x, from.y}, {x, rect.mid_y()}, rect.left_middle()}, gap, 0.28F * gap}, color);
  }
}

/// Each head takes its own columns of Q, K and V.
void draw_fan(const MapStage& map, const LayerLayout& layer) {
  const bool turns = map.config.positions() == Positions::rotary;
  const Rect all = map.view.place(layer.heads);
  const bool is_near = all.h / layer.head_count >= 20;
  const bool shows_each = is_near && layer.head_count <= 6;
  for (const Tensor tensor : {turns ? Tensor::rot_q : Tensor::q, turns ? Tensor::rot_k : Tensor::k, Tensor::v}) {
    const std::string id = fmt::format("{}/fan{}/{}", map.id, layer.layer, static_cast<int>(tensor));
    const Rect source = map.view.place(layer.find(tensor));
    if (!map.view.shows(Rect::between(source.right(), std::min(source.y, all.y), all.x, all.bottom()))) continue;
    if (!shows_each) map.canvas.ribbon(id, source, all, map.theme.accent.faded(0.05F), true);
    for (int head = 0; head < layer.head_count && is_near; ++head) {
      if (!shows_each && (!map.run || map.config.head(layer.layer, head) != map.stage.head())) continue;
      const Vec2 from = source.row(head, layer.head_count).right_middle();
      const Vec2 to = map.view.place(layer.card(head)).left_middle();
      constexpr int kChords = 16;
      std::vector<Vec2> points;
      for (int chord = 0; chord <= kChords; ++chord)
        points.push_back({mix(from.x, to.x, 1.0F * chord / kChords), mix(from.y, to.y, ease(1.0F * chord / kChords))});
      map.canvas.path(fmt::format("{}.{}", id, head), std::move(points),
                      map.theme.head(head).faded(shows_each ? 0.4F : 0.8F), 1.2F);
    }
  }
}

void draw_layer_stream(const MapStage& map, const LayerLayout& layer) {
  const std::string id = fmt::format("{}/stream{}", map.id, layer.layer);
  const Vec2 start{layer.bounds.x, layer.attention_add.y};
  const bool has_feed_forward = !layer.feed_forward.empty();
  const auto stretch = [&](const char* name, Vec2 from, float to, Hook hook, int step) {
    const auto dimmed = map.dimmed_until(layer.layer, step);
    draw_stream(map, id + name, layer.sizes, from, to, map.change(layer.layer, hook));
  };
  stretch("/before", start, layer.attention_add.x, Hook::resid_pre, kPositionStep);
  stretch("/between", layer.attention_add, has_feed_forward ? layer.feed_forward_add.x : layer.bounds.right(),
          Hook::resid_mid, kMixingStep);
  if (has_feed_forward)
    stretch("/after", layer.feed_forward_add, layer.bounds.right(), Hook::resid_post, kResidualStep);
}

void draw_layer_ways(const MapStage& map, const LayerLayout& layer) {
  {
    const auto dimmed = map.dimmed_until(layer.layer, kAttentionStep);
    draw_reading(map, layer, attention_wiring(map.config.layers[layer.layer]), {Tensor::w_q, Tensor::w_k, Tensor::w_v});
    draw_fan(map, layer);
  }
  if (!layer.feed_forward.empty()) {
    const auto dimmed = map.dimmed_until(layer.layer, kFeedForwardStep);
    draw_reading(map, layer, feed_forward_wiring(map.config.layers[layer.layer]),
                 {Tensor::w_router, Tensor::w_in, Tensor::w_linear});
  }
  const Ribbons ribbons(map, layer);
  ribbons.draw_heads();
  ribbons.draw_outputs();
}

/// The stream outside the blocks: before the first, from each row of them to the next, and after the last.
void draw_stack_stream(const MapStage& map, const StackLayout& stack) {
  const std::string id = fmt::format("{}/stack{}", map.id, stack.first_layer);
  const MapSizes& sizes = stack.sizes;
  const int layers_in_block = (stack.end_layer - stack.first_layer) / static_cast<int>(stack.blocks.size());
  const float middle = sizes.stream / 2;
  {
    const auto dimmed = map.dimmed_until(stack.first_layer, kEmbeddingStep);
    draw_stream(map, id + "/start", sizes, {stack.words.right() - 10 / map.view.scale(), stack.end.y},
                stack.blocks.front().x, 0);
  }
  for (std::size_t block = 0; block < stack.blocks.size(); ++block) {
    const int layer = stack.first_layer + static_cast<int>(block + 1) * layers_in_block - 1;
    const auto dimmed = map.dimmed_until(layer, kResidualStep);
    const Rect& own = stack.blocks[block];
    const Vec2 from{own.right(), own.y + middle};
    const float change = map.change(layer, Hook::resid_post);
    const Color color =
        mix(stream_color(map, change), glow_of(change) > 0 ? map.theme.change : map.theme.accent, 0.12F);
    if (block + 1 < stack.blocks.size()) {
      const Rect& next = stack.blocks[block + 1];
      if (next.y == own.y) continue;
      const float right = own.right() + 1.5F * sizes.gap;
      const float left = next.x - 1.5F * sizes.gap;
      const float under = own.bottom() + 0.7F * sizes.gap;
      draw_way(
          map, fmt::format("{}/turn{}", id, block),
          {{from, {right, from.y}, {right, under}, {left, under}, {left, next.y + middle}, {next.x, next.y + middle}},
           2 * sizes.gap,
           0.6F * sizes.gap},
          color);
    } else if (from.y == stack.end.y) {
      draw_stream(map, id + "/end", sizes, from, stack.end.x, change);
    } else {
      const Vec2 start{stack.output.x - sizes.gap, stack.end.y};
      const float x = start.x - 2 * sizes.gap;
      draw_way(map, id + "/rise", {{from, {x, from.y}, {x, start.y}, start}, 2 * sizes.gap, 0.6F * sizes.gap}, color);
      draw_stream(map, id + "/end", sizes, start, stack.end.x, change);
    }
  }
}

/// From the encoder's output, along the bottom of each row of decoder blocks, to its copy in each cross-attention.
void draw_memory_ways(const MapStage& map) {
  const Rect memory = map.layout.stacks.front().find(Tensor::memory);
  for (const LayerLayout& layer : map.layout.layers) {
    if (!map.config.is_cross(layer.layer)) continue;
    const auto dimmed = map.dimmed_until(layer.layer, kAttentionStep);
    const float gap = layer.sizes.gap;
    const Vec2 to = layer.find(Tensor::memory).left_middle();
    const Vec2 corner{layer.bounds.x - 0.2F * gap, map.layout.block_of(layer.layer).bottom() + 1.8F * gap};
    draw_way(map, fmt::format("{}/memory-way{}", map.id, layer.layer),
             {{memory.centre(), {memory.mid_x(), corner.y}, corner, {corner.x, to.y}, to}, 1.5F * gap, 0.4F * gap},
             map.theme.wash(map.theme.accent, 0.45F));
  }
}

void draw_stack_ways(const MapStage& map, const StackLayout& stack) {
  if (stack.first_layer > 0) draw_memory_ways(map);
  const std::string id = fmt::format("{}/stack{}", map.id, stack.first_layer);
  const float width = 1.2F * stack.sizes.gap;
  const Color color = map.theme.wash(map.theme.accent, 0.18F);
  const auto join = [&](const char* name, const Rect& lower, float top, int layer, int step) {
    const auto dimmed = map.dimmed_until(layer, step);
    if (!lower.empty()) draw_way(map, id + name, {{{lower.mid_x(), lower.y}, {lower.mid_x(), top}}, 0, width}, color);
  };
  const float middle = stack.end.y;
  join("/look-up", stack.find(Tensor::embedding_table), middle, stack.first_layer, kEmbeddingStep);
  join("/places", stack.find("positions"), middle, stack.first_layer, kPositionStep);
  join("/read-out", enclosing(stack.find(Tensor::unembedding), stack.find(Tensor::memory)), middle, stack.end_layer - 1,
       kPredictionStep);
}

}  // namespace

void draw_routes(const MapStage& map) {
  const auto is_in_view = [&](const LayerLayout& layer) { return map.view.shows(map.view.place(layer.bounds)); };
  // Among the digits, a ribbon would only be a wall of colour.
  const float ways = 1 - ramp(map.layout.stacks.front().sizes.gap * map.view.scale(), 250, 500);

  for (const StackLayout& stack : map.layout.stacks) {
    for (std::size_t block = 0; block < stack.blocks.size(); ++block) {
      Rect outline = stack.blocks[block].inset(0.2F * stack.sizes.gap, 0);
      outline.take_top(stack.sizes.stream + 0.6F * stack.sizes.gap);
      const Rect placed = map.view.crop(map.view.place(outline));
      if (placed.empty()) continue;
      const std::string id = fmt::format("{}/block{}.{}", map.id, stack.first_layer, block);
      map.canvas.box(id, placed, {{}, map.theme.border, std::min(10.0F, placed.w / 30)});
    }
    if (ways > 0) {
      const auto faded = map.canvas.faded(ways);
      draw_stack_ways(map, stack);
    }
    draw_stack_stream(map, stack);
  }
  for (const LayerLayout& layer : map.layout.layers) {
    if (!is_in_view(layer)) continue;
    if (map.run)
      map.add_target(fmt::format("{}/layer{}", map.id, layer.layer), map.view.crop(map.view.place(layer.bounds)),
                     {.part = MapPart::block, .head = map.config.head(layer.layer, 0)});
    draw_layer_stream(map, layer);
    if (ways > 0) {
      const auto faded = map.canvas.faded(ways);
      draw_layer_ways(map, layer);
    }
    const std::string id = fmt::format("{}/add{}", map.id, layer.layer);
    const auto add = [&](const char* name, Vec2 at, int step) {
      const auto dimmed = map.dimmed_until(layer.layer, step);
      draw_add(map, id + name, layer.sizes, at);
    };
    add("/attention", layer.attention_add, kMixingStep);
    if (!layer.feed_forward.empty()) add("/feed-forward", layer.feed_forward_add, kResidualStep);
  }
  for (const StackLayout& stack : map.layout.stacks) {
    const auto dimmed = map.dimmed_until(stack.first_layer, kPositionStep);
    if (stack.position_add) draw_add(map, map.id + "/add-position", stack.sizes, *stack.position_add);
  }
}

}  // namespace llmx
