#pragma once

#include <cmath>
#include <cstdint>
#include <iterator>
#include <numbers>
#include <string_view>

namespace llmx {

/// SplitMix64. The standard library's distributions differ between platforms; a seed here means the same everywhere.
class Random {
 public:
  explicit Random(std::uint64_t seed, std::uint64_t stream = 0) : state_(mix(mix(seed) + stream)) {}

  std::uint64_t next() { return mix(state_ += 0x9E3779B97F4A7C15ULL); }
  int below(int count) { return static_cast<int>(next() % static_cast<std::uint64_t>(count)); }
  /// Uniform in [0, 1).
  float unit() { return static_cast<float>(static_cast<std::int32_t>(next() >> 40U)) * 0x1p-24F; }
  /// Uniform in [-1, 1).
  float symmetric() { return 2 * unit() - 1; }
  /// With mean 0 and variance 1, by the Box–Muller transform.
  float normal() {
    const double radius = std::sqrt(-2 * std::log(1.0 - unit()));
    return static_cast<float>(radius * std::cos(2 * std::numbers::pi * unit()));
  }
  bool chance(float probability) { return unit() < probability; }

  template <class Range>
  const auto& pick(const Range& items) {
    return items[below(static_cast<int>(std::size(items)))];
  }

 private:
  static std::uint64_t mix(std::uint64_t z) {
    z = (z ^ (z >> 30U)) * 0xBF58476D1CE4E5B9ULL;
    z = (z ^ (z >> 27U)) * 0x94D049BB133111EBULL;
    return z ^ (z >> 31U);
  }

  std::uint64_t state_;
};

/// FNV-1a, which unlike std::hash is the same everywhere.
constexpr std::uint64_t stable_hash(std::string_view text) {
  std::uint64_t hash = 0xCBF29CE484222325ULL;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001B3ULL;
  return hash;
}

}  // namespace llmx
