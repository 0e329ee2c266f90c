#pragma once

#include <cstddef>
#include <cstdint>

namespace llmx {

/// How a weight is stored. Arithmetic is always float32.
enum class Precision : std::uint8_t { float32, float16, bfloat16 };

constexpr std::ptrdiff_t bytes_per_value(Precision precision) { return precision == Precision::float32 ? 4 : 2; }

}  // namespace llmx
