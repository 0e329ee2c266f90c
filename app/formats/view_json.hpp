#pragma once

#include "app/state/scene.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// Only what differs from a fresh view.
OrderedJson describe_view(const View& view);
View read_view(const Fields& fields);

}  // namespace llmx
