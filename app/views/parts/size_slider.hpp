#pragma once

#include "app/widgets/widgets.hpp"

namespace llmx {

/// A slider that stops only at those sizes, with its name and its value above it.
void draw_size_slider(Canvas& canvas, const std::string& id, Rect area, const std::string& label,
                      const std::vector<int>& choices, int value, const std::function<Action(int)>& set);

}  // namespace llmx
