#pragma once

#include "app/views/parts/board.hpp"

namespace llmx {

/// The keys and values of one token, in all blocks, at two bytes a number.
inline double cache_bytes(const Config& config) { return 2.0 * config.depth() * config.key_width() * 2; }
/// "128 KiB"
std::string in_binary_units(double bytes);

/// The heads around the chosen one, each with its own query, and the sets of keys and values that they share.
void shared_keys_of_run(Stage& stage, float t);

}  // namespace llmx
