#pragma once

#include <cstddef>
#include <span>

#include "core/math/precision.hpp"

/// The hot loops, compiled for several instruction sets and chosen at run time.
namespace llmx::kernels {

/// out = left · panel + bias, for one panel of a packed matrix.
struct PanelProduct {
  const float* left = nullptr;  // [rows, depth], with any strides
  std::ptrdiff_t left_row_stride = 0, left_depth_stride = 1;
  const std::byte* panel = nullptr;  // [depth, panel_width()]
  Precision precision = Precision::float32;
  const float* bias = nullptr;  // [cols], or none
  float* out = nullptr;         // [rows, cols]
  std::ptrdiff_t out_stride = 0;
  std::ptrdiff_t rows = 0, depth = 0, cols = 0;
};

/// Columns in a panel: three of this machine's vectors.
std::ptrdiff_t panel_width();
void multiply_panel(const PanelProduct& product);

void widen(const std::byte* stored, Precision precision, std::span<float> out);
bool all_finite(const std::byte* stored, Precision precision, std::size_t count);

/// In place; −∞ becomes exactly 0. Returns log Σ exp of the input.
float softmax(std::span<float> row);

/// The tanh form of GELU, in place.
void gelu(std::span<float> values);
/// x · Φ(x), with an error in Φ under 2e-7.
void gelu_exact(std::span<float> values);
void silu(std::span<float> values);
/// gradient *= GELU′(input).
void gelu_backward(std::span<const float> input, std::span<float> gradient);

}  // namespace llmx::kernels
