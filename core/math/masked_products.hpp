#pragma once

#include "core/math/packed_matrix.hpp"

/// Attention's two products, without most of the work that a causal mask would throw away.
namespace llmx {

/// Under a causal mask, the last row sees every column, and each row above it one fewer.
enum class Mask : std::uint8_t { none, causal };

/// a · bᵀ. Masked cells may be 0.
Matrix product_with_transpose(const MatrixView& a, const MatrixView& b, Mask mask, ThreadPool& pool);
/// a · b, where the masked cells of `a` are 0.
Matrix product(const MatrixView& a, const MatrixView& b, Mask mask, ThreadPool& pool);

}  // namespace llmx
