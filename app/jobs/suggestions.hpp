#pragma once

#include "app/state/events.hpp"

namespace llmx {

/// A text and a head to open on, once the measurements have found them.
Events suggestions(const AppState& state, const Results& results);

}  // namespace llmx
