#pragma once

#include "app/state/map/map_view.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// Only what differs from a fresh map.
OrderedJson describe_map(const MapView& map);
MapView read_map(const Fields& fields);

}  // namespace llmx
