#include "app/map/map_world.hpp"
#include "core/sandbox/curriculum.hpp"

namespace llmx {
namespace {

Config shown_config(const Scene& scene, const Run& run) {
  const ModelChoice& choice = scene.inputs.model;
  return choice.is_sandbox() && run.model->sandbox ? choice.recipe.config(run.config().vocabulary) : run.config();
}

/// Of a table that is far taller than wide, the top.
Rect top_of(const Rect& rect) { return {rect.x, rect.y, rect.w, std::min(rect.h, std::max(rect.w, 8.0F))}; }

}  // namespace

MapFrame MapFrame::around(const Rect& rect) {
  return {rect.x + rect.w / 2.0, rect.y + rect.h / 2.0, std::max<double>(rect.w, double{kFrameAspect} * rect.h)};
}

// The path of van Wijk and Nuij, "Smooth and efficient zooming and panning" (2003), with their ρ = √2.
MapFrame between(const MapFrame& from, const MapFrame& to, double t) {
  const double distance = std::hypot(to.x - from.x, to.y - from.y);
  double along = t;
  double span = from.span * std::pow(to.span / from.span, t);
  if (distance > 1e-6 * std::max(from.span, to.span)) {
    const auto turn = [&](double own_span, double sign) {
      return -std::asinh((to.span * to.span - from.span * from.span + sign * 4 * distance * distance) /
                         (4 * own_span * distance));
    };
    const double start = turn(from.span, 1);
    const double now = std::lerp(start, turn(to.span, -1), t);
    span = from.span * std::cosh(start) / std::cosh(now);
    along = from.span / (2 * distance) * std::sinh(now - start) / std::cosh(now);
  }
  return {std::lerp(from.x, to.x, along), std::lerp(from.y, to.y, along), span};
}

Config gpt2_sizes() {
  return {.layers = std::vector<LayerConfig>(12),
          .d_model = 768,
          .heads = 12,
          .d_k = 64,
          .d_ff = 3072,
          .vocabulary = 50257,
          .context = 1024,
          .tied_embeddings = true};
}

MapWorld::MapWorld(const Scene& scene, const Run& run)
    : has_numbers(shown_config(scene, run) == run.config() && scene.inputs.model.training != Training::previewing),
      own(shown_config(scene, run), std::ssize(run.text), std::ssize(run.written)) {
  if (!scene.shows_map() || !scene.map()->shows_other) return;
  const Config config =
      run.model->sandbox
          ? gpt2_sizes()
          : scene.inputs.model.recipe.config(sandbox::sizes_of(scene.inputs.model.recipe.task).vocabulary);
  const Rect alone = MapLayout(config, std::ssize(run.text), 0).bounds;
  const float gap = 0.09F * std::max(alone.w, own.bounds.w);
  other.emplace(config, std::ssize(run.text), 0,
                Vec2{std::round(run.model->sandbox ? own.bounds.right() + gap : -gap - alone.w), 0});
}

Rect MapWorld::matrix_rect(Tensor tensor, int layer, int head) const {
  const LayerLayout& layout = own.layers.at(layer);
  if (tensor == Tensor::pattern) return layout.head_matrices(own.config, head)[3].rect;
  for (const Rect& rect : {layout.find(tensor), own.stack_of(layer).find(tensor), own.stacks.front().find(tensor),
                           own.stacks.back().find(tensor)}) {
    if (!rect.empty()) return tensor == Tensor::w_out || tensor == Tensor::w_o ? rect : top_of(rect);
  }
  return layout.bounds;
}

Rect MapWorld::rect_of(const Camera& camera) const {
  const int layer = std::clamp(own.config.layer_of(camera.head), 0, own.config.depth() - 1);
  const int head = std::clamp(camera.head.index, 0, own.config.heads - 1);
  const LayerLayout& layout = own.layers.at(layer);
  const float gap = layout.sizes.gap;
  // Above the stream stand the steps' numbers and the blocks' names.
  const auto with_names = [](const Rect& rect) {
    const auto room = static_cast<float>(0.036 * MapFrame::around(rect).span);
    return Rect::between(rect.x, rect.y - room, rect.right(), rect.bottom() + 0.1F * room);
  };
  const auto with_stream = [&](const Rect& rect) {
    return with_names(Rect::between(rect.x - gap, layout.bounds.y, rect.right() + 3 * gap, rect.bottom() + 2 * gap));
  };
  const auto with_labels = [](const Rect& rect) { return rect.inset(-0.09F * rect.w, -0.12F * rect.h); };
  switch (camera.part) {
    case MapPart::whole: return with_names(own.bounds);
    case MapPart::both:
      return with_names(
          other ? enclosing(own.bounds, other->bounds).inset(-0.05F * std::max(own.bounds.w, other->bounds.w), 0)
                : own.bounds);
    case MapPart::input: {
      const StackLayout& stack = own.stack_of(layer);
      const Rect matrices = Rect::between(stack.words.right(), stack.input.y, stack.input.right(),
                                          stack.input.y + 3 * stack.sizes.d_model + 3 * stack.sizes.queries);
      return with_names(matrices.inset(-0.1F * matrices.w, 0));
    }
    case MapPart::output: return with_names(own.stacks.back().output);
    case MapPart::block: return with_names(layout.bounds);
    case MapPart::attention: return with_stream(enclosing(layout.projections, enclosing(layout.heads, layout.mixing)));
    case MapPart::head: {
      Rect card = layout.card(head);
      card.w = std::min(card.w, 1.15F * (layout.head_matrices(own.config, head).back().rect.right() - card.x));
      return card.inset(-0.04F * card.w, -0.06F * card.h);
    }
    case MapPart::mixing: return with_stream(layout.mixing);
    case MapPart::feed_forward: return layout.feed_forward.empty() ? layout.bounds : with_stream(layout.feed_forward);
    case MapPart::matrix: return with_labels(matrix_rect(camera.tensor, layer, head));
  }
  return own.bounds;
}

MapFrame MapWorld::frame_of(const Camera& camera) const {
  const Rect rect = rect_of(camera);
  return within_limits(
      {rect.x + camera.x * rect.w, rect.y + camera.y * rect.h, MapFrame::around(rect).span / camera.zoom});
}

MapFrame MapWorld::within_limits(MapFrame frame) const {
  Rect all = rect_of({.part = MapPart::both});
  for (const StackLayout& stack : own.stacks) {
    for (const MapMatrix& matrix : stack.matrices) all = enclosing(all, matrix.rect);
  }
  return {std::clamp<double>(frame.x, all.x, all.right()), std::clamp<double>(frame.y, all.y, all.bottom()),
          std::clamp(frame.span, kNearestSpan, 1.5 * MapFrame::around(all).span)};
}

Camera MapWorld::camera_at(MapFrame frame) const {
  frame = within_limits(frame);
  const Vec2 middle{static_cast<float>(frame.x), static_cast<float>(frame.y)};
  const auto held_to = [&](Camera camera) {
    const Rect rect = rect_of(camera);
    camera.x = (frame.x - rect.x) / rect.w;
    camera.y = (frame.y - rect.y) / rect.h;
    camera.zoom = MapFrame::around(rect).span / frame.span;
    return camera;
  };
  Camera best = held_to({});
  const auto offer = [&](const Rect& rect, MapPart part, int layer, int head = 0, Tensor tensor = Tensor::w_o) {
    if (!rect.contains(middle)) return;
    const Camera camera = held_to({.part = part, .head = own.config.head(layer, head), .tensor = tensor});
    if (camera.zoom >= 0.55 && camera.zoom < 0.8 * best.zoom) best = camera;
  };
  const auto offer_matrices = [&](const std::vector<MapMatrix>& matrices) {
    for (const MapMatrix& matrix : matrices) {
      if (matrix.parameter.empty()) offer(matrix.rect, MapPart::matrix, matrix.ref.layer, 0, matrix.ref.tensor);
    }
  };
  for (const StackLayout& stack : own.stacks) offer_matrices(stack.matrices);
  for (const LayerLayout& layout : own.layers) {
    if (!layout.bounds.contains(middle)) continue;
    if (own.layers.size() > 1) offer(layout.bounds, MapPart::block, layout.layer);
    for (int head = 0; head < own.config.heads; ++head) offer(layout.card(head), MapPart::head, layout.layer, head);
    offer_matrices(layout.matrices);
  }
  return best;
}

}  // namespace llmx
