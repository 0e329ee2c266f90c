#pragma once

#include <string>

#include "app/drawing/drawing.hpp"
#include "app/state/app_state.hpp"
#include "app/state/results.hpp"

namespace llmx {

/// The screen's texts and controls as JSON, in pixels, for programs that drive or read the window.
std::string describe_screen(const Drawing& drawing, float scale, const AppState& state, const Results& results,
                            bool busy, const std::string& focus = "", bool menu_is_open = false);

}  // namespace llmx
