#pragma once

#include "app/story/parts/tensors.hpp"
#include "app/story/parts/widgets.hpp"

namespace llmx {

/// Where one beat draws.
struct Stage : Context {
  Canvas& canvas;
  const Theme& theme;
  Rect area;
  Moment moment;
  /// One or two sentences under the picture, as markup.
  std::string caption = {};

  /// Of the layer that is shown.
  TensorView view(Tensor tensor, int of_head = kAllHeads) const {
    return view_of(results.run, {tensor, run().layer, of_head}, theme);
  }
  /// The beat's own caption from the lesson, or its variant "caption.NAME".
  void set_caption(Values values = {}, const std::string& variant = "") {
    caption = say(
        fmt::format("step{}.beat{}.caption{}{}", moment.step, moment.beat() + 1, variant.empty() ? "" : ".", variant),
        std::move(values));
  }
  TextStyle note(Align align = Align::left, float max_width = INFINITY) const {
    return {kSmallText, theme.muted, align, false, max_width};
  }
};

/// `t` runs from 0 to 1 once the picture has moved into place.
using Beat = void (*)(Stage& stage, float t);

}  // namespace llmx
