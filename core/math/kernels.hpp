#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "core/math/precision.hpp"

/// The hot loops, compiled for several instruction sets and chosen at run time.
namespace llmx::kernels {

constexpr std::ptrdiff_t kMostRows = 96;

/// So few rows only wait for memory, which gives more to two streams than to one. They take two panels at once.
constexpr std::ptrdiff_t kFewRows = 2;

/// out = left · panel + start, for one panel of a packed matrix and up to kMostRows rows.
struct PanelProduct {
  const float* left = nullptr;  // [rows, depth], with any strides
  std::ptrdiff_t left_row_stride = 0, left_depth_stride = 1;
  const std::byte* panel = nullptr;  // [depth, panel_width()]
  std::ptrdiff_t next_panel = 0;     // so many values further on, if `cols` are those of two
  Precision precision = Precision::float32;
  const float* start = nullptr;  // none; a bias, with a stride of 0; or sums so far, which may be `out`
  std::ptrdiff_t start_stride = 0;
  float* out = nullptr;  // [rows, cols]
  std::ptrdiff_t out_stride = 0;
  std::ptrdiff_t rows = 0, depth = 0, cols = 0;
};

/// Columns in a panel: three of this machine's vectors.
std::ptrdiff_t panel_width();
void multiply_panel(const PanelProduct& product);

// Weights as they are stored, at any alignment. These are in stored_kernels.cpp.
void widen(const std::byte* stored, Precision precision, std::span<float> out);
bool all_finite(const std::byte* stored, Precision precision, std::size_t count);
/// Writes the transpose of [rows, cols] values of two bytes. Both counts are multiples of 8, and strides count values.
void transpose_halves(const std::byte* from, std::ptrdiff_t from_stride, std::ptrdiff_t rows, std::ptrdiff_t cols,
                      std::uint16_t* to, std::ptrdiff_t to_stride);

/// In place; −∞ becomes exactly 0. Returns log Σ exp of the input.
float softmax(std::span<float> row);

struct NormWeights {
  const float* scale;
  const float* shift;  // or null
  float epsilon;
  bool centres;  // which an RMS norm does not
};
void normalize(std::span<const float> row, const NormWeights& weights, float* out);
/// Turns the gradient at a norm's output into that at its input, and adds to its scale's unless that is null.
void normalize_backward(std::span<const float> row, const NormWeights& weights, float* gradient, float* scale_gradient);

struct AdamStep {
  float clip, mean_decay, square_decay, square_correction, step_size;
  float keep;  // of a weight, after its decay
};
void adam(const AdamStep& step, std::span<const float> gradient, float* mean, float* mean_square, float* values);

/// sums += values
void add(std::span<const float> values, float* sums);

/// The tanh form of GELU, in place.
void gelu(std::span<float> values);
/// x · Φ(x), with an error in Φ under 2e-7.
void gelu_exact(std::span<float> values);
void silu(std::span<float> values);
// gradient *= the function's slope at `input`.
void gelu_backward(std::span<const float> input, std::span<float> gradient);
void gelu_exact_backward(std::span<const float> input, std::span<float> gradient);
void silu_backward(std::span<const float> input, std::span<float> gradient);

}  // namespace llmx::kernels
