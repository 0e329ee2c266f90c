#pragma once

#include "app/map/layer_layout.hpp"

namespace llmx {

/// The map is laid out for a view of this shape.
constexpr float kFrameAspect = 2;

/// The layers that read the same tokens, with what comes before and after them. An encoder-decoder has two.
struct StackLayout {
  MapSizes sizes;
  int first_layer = 0, end_layer = 0;
  /// Those outside the layers. The vocabulary's tables run on far below everything else.
  std::vector<MapMatrix> matrices = {};
  Rect words = {};  // where the tokens are written
  Rect input = {}, output = {};
  std::optional<Vec2> position_add = {};
  /// The blocks go in rows, as lines of text do.
  std::vector<Rect> blocks = {};
  Vec2 end = {};  // of the stream's middle line

  /// Empty if there is no such matrix.
  Rect find(Tensor tensor) const;
  Rect find(std::string_view parameter) const;
};

/// A whole model, from its tokens to its prediction.
struct MapLayout {
  /// `written` counts a decoder's tokens, where an encoder has read the `text`.
  MapLayout(const Config& model_config, Index text, Index written, Vec2 corner = {});

  const StackLayout& stack_of(int layer) const { return config.in_encoder(layer) ? stacks.front() : stacks.back(); }
  /// With both of a decoder's layers.
  const Rect& block_of(int layer) const { return stack_of(layer).blocks.at(config.head(layer, 0).block); }

  Config config;
  std::vector<StackLayout> stacks;
  std::vector<LayerLayout> layers;
  Rect bounds;  // without the ends of the tables
};

}  // namespace llmx
