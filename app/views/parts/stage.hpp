#pragma once

#include "app/views/parts/tensors.hpp"

namespace llmx {

/// Where one beat draws.
struct Stage : Context {
  Canvas& canvas;
  const Theme& theme;
  Rect area;
  Moment moment;
  /// One or two sentences under the picture, as markup.
  std::string caption = {};
  /// On a narrow screen `area` is as wide as at a desk, and is moved about behind this window.
  std::optional<Rect> window = {};

  /// For a picture that can lay itself out in that window.
  void reflow() { area = std::exchange(window, std::nullopt).value_or(area); }

  /// Of the layer that is shown.
  TensorView view(Tensor tensor, int of_head = kAllHeads) const {
    return view_of(*this, results.run.value, {tensor, run().layer, of_head}, theme);
  }
  /// The beat's own caption from the lesson, or its variant "caption.NAME".
  void set_caption(Values values = {}, const std::string& variant = "") {
    caption = say(lesson().beat(moment).words + ".caption" + (variant.empty() ? "" : "." + variant), std::move(values));
  }
  /// For a caption that gives a result: it waits until the motion has reached that.
  void conclude(float t, std::string markup) { caption = t >= 0.95F ? std::move(markup) : ""; }
  TextStyle note(Align align = Align::left, float max_width = INFINITY) const { return canvas.note(align, max_width); }
};

/// The same for a beat to list.
template <DrawPicture picture>
void reflowing(Stage& stage, float t) {
  stage.reflow();
  picture(stage, t);
}

}  // namespace llmx
