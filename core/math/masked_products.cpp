#include "core/math/masked_products.hpp"

namespace llmx {
namespace {

constexpr Index kRowsInBlock = 48;

/// Calls work(first row, rows, the columns that the last of them sees).
template <class Work>
void for_each_block(Index rows, Index cols, const Work& work) {
  for (Index first = 0; first < rows; first += kRowsInBlock) {
    const Index count = std::min(kRowsInBlock, rows - first);
    work(first, count, cols - (rows - first - count));
  }
}

}  // namespace

Matrix product_with_transpose(const MatrixView& a, const MatrixView& b, Mask mask, ThreadPool& pool) {
  if (mask == Mask::none || a.rows() < 2 * kRowsInBlock) return product_with_transpose(a, b, pool);
  const PackedMatrix packed = PackedMatrix::transpose_of(b);
  Matrix out(a.rows(), b.rows());
  for_each_block(out.rows(), out.cols(), [&](Index first, Index count, Index seen) {
    out.block(first, 0, count, seen) = packed.multiply_columns(a.middleRows(first, count), 0, seen, pool);
    out.block(first, seen, count, out.cols() - seen).setZero();
  });
  return out;
}

Matrix product(const MatrixView& a, const MatrixView& b, Mask mask, ThreadPool& pool) {
  if (mask == Mask::none || a.rows() < 2 * kRowsInBlock) return product(a, b, pool);
  const PackedMatrix packed(b);
  Matrix out(a.rows(), b.cols());
  for_each_block(a.rows(), a.cols(), [&](Index first, Index count, Index seen) {
    out.middleRows(first, count) = packed.multiply_band(a.block(first, 0, count, seen), 0, pool);
  });
  return out;
}

}  // namespace llmx
