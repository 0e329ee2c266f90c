#pragma once

#include "app/render/fonts.hpp"

namespace llmx {

/// Most programs draw SVG text in whatever font they have, which seldom fits. So the letters are shapes, with the same
/// text unseen on top of them to be selected and searched. `editable_text` gives the text alone, visible.
std::string to_svg(const Drawing& drawing, Fonts& fonts, Vec2 pixels, const Color& backdrop, bool editable_text = false,
                   std::optional<float> points_per_pixel = {});

}  // namespace llmx
