#include "core/math/packed_matrix.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>
#include <new>

#include "core/math/kernels.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

std::byte* allocate(Index bytes) {
  constexpr Index kHugePage = 2 << 20;
  constexpr Index kCacheLine = 64;
  const Index alignment = bytes >= kHugePage ? kHugePage : kCacheLine;
  void* memory = nullptr;
  if (posix_memalign(&memory, alignment, std::max(bytes, kCacheLine)) != 0) throw std::bad_alloc();
  if (bytes >= kHugePage) advise_huge_pages(memory, bytes / kHugePage * kHugePage);
  return static_cast<std::byte*>(memory);
}

template <Index Size>
void gather(std::byte* to, const std::byte* from, Index count, Index stride) {
  for (Index i = 0; i < count; ++i) std::memcpy(to + i * Size, from + i * stride * Size, Size);
}

}  // namespace

PackedMatrix::PackedMatrix(Index rows, Index cols, Precision precision)
    : rows_(rows), cols_(cols), panel_width_(kernels::panel_width()), precision_(precision) {
  const Index panels = ceil_div(cols, panel_width_);
  const Index panel_bytes = rows * panel_width_ * bytes_per_value(precision);
  storage_.reset(allocate(panels * panel_bytes));
  // The kernel computes on the last panel's padding too, where stray denormals would slow it down.
  if (cols % panel_width_ != 0) std::memset(storage_.get() + (panels - 1) * panel_bytes, 0, panel_bytes);
}

PackedMatrix::PackedMatrix(const MatrixView& values) : PackedMatrix(values.rows(), values.cols()) {
  write_block({0, 0, rows_, cols_}, values.data(), values.outerStride(), 1);
}

PackedMatrix PackedMatrix::transpose_of(const MatrixView& values) {
  PackedMatrix packed(values.cols(), values.rows());
  packed.write_block({0, 0, packed.rows_, packed.cols_}, values.data(), 1, values.outerStride());
  return packed;
}

std::byte* PackedMatrix::cell(Index row, Index col) const {
  const Index offset = (col / panel_width_ * rows_ + row) * panel_width_ + col % panel_width_;
  return storage_.get() + offset * bytes_per_value(precision_);
}

void PackedMatrix::write_block(const Cells& cells, const void* values, Index row_stride, Index col_stride) {
  assert(cells.row + cells.rows <= rows_ && cells.col + cells.cols <= cols_);
  const Index size = bytes_per_value(precision_);
  for (Index col = 0, run = 0; col < cells.cols; col += run) {
    run = std::min(cells.cols - col, panel_width_ - (cells.col + col) % panel_width_);
    std::byte* to = cell(cells.row, cells.col + col);
    const std::byte* from = static_cast<const std::byte*>(values) + col * col_stride * size;
    for (Index row = 0; row < cells.rows; ++row, to += panel_width_ * size, from += row_stride * size) {
      if (col_stride == 1) {
        std::memcpy(to, from, run * size);
      } else if (size == 4) {
        gather<4>(to, from, run, col_stride);
      } else {
        gather<2>(to, from, run, col_stride);
      }
    }
  }
}

Matrix PackedMatrix::read_block(const Cells& cells) const {
  assert(cells.row + cells.rows <= rows_ && cells.col + cells.cols <= cols_);
  Matrix block(cells.rows, cells.cols);
  for (Index col = 0, run = 0; col < cells.cols; col += run) {
    run = std::min(cells.cols - col, panel_width_ - (cells.col + col) % panel_width_);
    const std::byte* from = cell(cells.row, cells.col + col);
    for (Index row = 0; row < cells.rows; ++row, from += panel_width_ * bytes_per_value(precision_)) {
      kernels::widen(from, precision_, {&block(row, col), static_cast<std::size_t>(run)});
    }
  }
  return block;
}

Matrix PackedMatrix::multiply(const MatrixView& left, const Matrix& bias, ThreadPool& pool) const {
  assert(left.cols() == rows_ && (bias.size() == 0 || bias.size() == cols_));
  return multiply({left.data(), left.rows(), left.cols(), left.outerStride(), 1}, 0,
                  bias.size() == 0 ? nullptr : bias.data(), pool);
}

Matrix PackedMatrix::multiply_band(const MatrixView& left, Index first_row, ThreadPool& pool) const {
  assert(first_row + left.cols() <= rows_);
  return multiply({left.data(), left.rows(), left.cols(), left.outerStride(), 1}, first_row, nullptr, pool);
}

Matrix PackedMatrix::multiply_transposed(const MatrixView& left, ThreadPool& pool) const {
  assert(left.rows() == rows_);
  return multiply({left.data(), left.cols(), left.rows(), 1, left.outerStride()}, 0, nullptr, pool);
}

Matrix PackedMatrix::multiply(const Operand& left, Index first_row, const float* bias, ThreadPool& pool) const {
  constexpr Index kRowsPerTask = 96;
  constexpr Index kWorkPerTask = 1 << 20;  // multiply-adds; less is not worth handing to another thread
  Matrix out(left.rows, cols_);
  if (out.size() == 0) return out;
  const Index panel_work = std::min(left.rows, kRowsPerTask) * left.depth * panel_width_;
  const Index cols_per_task = ceil_div(kWorkPerTask, panel_work) * panel_width_;
  const Index col_tasks = ceil_div(cols_, cols_per_task);

  // Each cell is summed by one thread in one order, so the result does not depend on the number of threads.
  const auto run_task = [&](Index task) {
    const Index row = task / col_tasks * kRowsPerTask;
    const Index first_col = task % col_tasks * cols_per_task;
    for (Index col = first_col; col < std::min(cols_, first_col + cols_per_task); col += panel_width_) {
      kernels::multiply_panel({.left = left.values + row * left.row_stride,
                               .left_row_stride = left.row_stride,
                               .left_depth_stride = left.depth_stride,
                               .panel = cell(first_row, col),
                               .precision = precision_,
                               .bias = bias != nullptr ? bias + col : nullptr,
                               .out = &out(row, col),
                               .out_stride = cols_,
                               .rows = std::min(kRowsPerTask, left.rows - row),
                               .depth = left.depth,
                               .cols = std::min(panel_width_, cols_ - col)});
    }
  };
  pool.for_each(ceil_div(left.rows, kRowsPerTask) * col_tasks, std::cref(run_task));
  return out;
}

Matrix product(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  return PackedMatrix(b).multiply(a, Matrix(), pool);
}

Matrix product_with_transpose(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  return PackedMatrix::transpose_of(b).multiply(a, Matrix(), pool);
}

Matrix transpose_product(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  return PackedMatrix(b).multiply_transposed(a, pool);
}

}  // namespace llmx
