#pragma once

#include <cstddef>
#include <cstdlib>
#include <memory>

#include "core/base/system.hpp"
#include "core/math/matrix.hpp"
#include "core/math/precision.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

/// The right-hand side of a product, stored as the kernel reads it: in panels a few vectors wide.
class PackedMatrix {
 public:
  PackedMatrix() = default;
  /// Every cell must be written before it is read.
  PackedMatrix(Index rows, Index cols, Precision precision = Precision::float32);
  explicit PackedMatrix(const MatrixView& values);
  static PackedMatrix transpose_of(const MatrixView& values);

  /// Values that lie elsewhere, at any alignment. Strides count values.
  struct Borrowed {
    std::shared_ptr<const std::byte> values;
    Index row_stride = 0, col_stride = 0;
  };
  /// Holds no copy: each use packs a strip at a time, with the same results. It cannot be written.
  PackedMatrix(Index rows, Index cols, Precision precision, Borrowed borrowed);

  Index rows() const { return rows_; }
  Index cols() const { return cols_; }
  Index size() const { return rows_ * cols_; }

  /// Copies in values of this matrix's precision. Strides count values. Threads may write different cells at once.
  void write_block(const Cells& cells, const void* values, Index row_stride, Index col_stride);
  Matrix read_block(const Cells& cells) const;
  Matrix unpack() const { return read_block({0, 0, rows_, cols_}); }

  /// left · this + bias. `bias` is one row, or empty.
  Matrix multiply(const MatrixView& left, const Matrix& bias, ThreadPool& pool) const;
  /// left · (the band of left.cols() rows that starts at `first_row`).
  Matrix multiply_band(const MatrixView& left, Index first_row, ThreadPool& pool) const;
  /// leftᵀ · this.
  Matrix multiply_transposed(const MatrixView& left, ThreadPool& pool) const;
  /// left · thisᵀ, which carries a gradient back. It turns a strip at a time, and keeps no second copy.
  Matrix multiply_by_transpose(const MatrixView& left, ThreadPool& pool) const;
  /// left · (`count` columns, from `first` on). It is quickest where that is a multiple of kColumnStep.
  Matrix multiply_columns(const MatrixView& left, Index first, Index count, ThreadPool& pool) const;
  static constexpr Index kColumnStep = 768;  // which every width of a panel divides

 private:
  struct Free {
    void operator()(std::byte* memory) const { free_aligned(memory); }
  };
  struct Operand {
    const float* values;
    Index rows, depth, row_stride, depth_stride;
  };

  std::byte* cell(Index row, Index col) const;
  Matrix read_packed(const Cells& cells) const;
  PackedMatrix pack_borrowed(const Cells& cells) const;
  PackedMatrix transpose_of_rows(Index first, Index count) const;
  /// For a right-hand side that is packed as it is used: pack(first, count) gives some of its `cols` columns.
  static Matrix multiply_in_strips(const Operand& left, Index cols,
                                   const std::function<PackedMatrix(Index, Index)>& pack, const float* bias,
                                   ThreadPool& pool);
  Matrix multiply(const Operand& left, Index first_row, const float* bias, ThreadPool& pool) const;
  Matrix multiply_packed(const Operand& left, Index first_row, Index cols, const float* bias, ThreadPool& pool,
                         Index skipped_cols = 0) const;

  Index rows_ = 0, cols_ = 0, panel_width_ = 1;
  Precision precision_ = Precision::float32;
  std::unique_ptr<std::byte, Free> storage_;
  Borrowed borrowed_;  // in place of the storage
};

/// a · b, for operands that are used once.
Matrix product(const MatrixView& a, const MatrixView& b, ThreadPool& pool);
/// a · bᵀ
Matrix product_with_transpose(const MatrixView& a, const MatrixView& b, ThreadPool& pool);
/// aᵀ · b
Matrix transpose_product(const MatrixView& a, const MatrixView& b, ThreadPool& pool);

}  // namespace llmx
