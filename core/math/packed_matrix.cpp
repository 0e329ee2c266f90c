#include "core/math/packed_matrix.hpp"

#include <algorithm>
#include <cassert>
#include <cstring>

#include "core/math/kernels.hpp"
#include "core/system.hpp"

namespace llmx {
namespace {

/// Values of any precision, with strides that count values.
template <class Value>
struct Strided {
  const Value* values;
  Index rows, cols, row_stride, col_stride;

  Strided transposed() const { return {values, cols, rows, col_stride, row_stride}; }
};

Strided<float> strided(const MatrixView& view) {
  return {view.data(), view.rows(), view.cols(), view.outerStride(), 1};
}

/// `from` is at most a panel wide. Floats move in squares, which a few shuffles transpose.
template <class Value>
void fill_panel(Value* panel, Index width, const Strided<Value>& from) {
  using Square = Eigen::Matrix<Value, 4, 4, Eigen::RowMajor>;
  using Stride = Eigen::OuterStride<>;
  const bool turns = from.col_stride != 1;
  const Index square_rows = turns && from.row_stride != 1 ? 0 : from.rows / 4 * 4;
  const Index square_cols = from.cols / 4 * 4;
  const auto at = [&](Index row, Index col) { return from.values + row * from.row_stride + col * from.col_stride; };
  for (Index row = 0; row < square_rows; row += 4) {
    for (Index col = 0; col < square_cols; col += 4) {
      Square square =
          Eigen::Map<const Square, 0, Stride>(at(row, col), Stride(turns ? from.col_stride : from.row_stride));
      if (turns) square.transposeInPlace();
      Eigen::Map<Square, 0, Stride>(panel + row * width + col, Stride(width)) = square;
    }
  }
  for (Index row = square_cols == from.cols ? square_rows : 0; row < from.rows; ++row) {
    for (Index col = row < square_rows ? square_cols : 0; col < from.cols; ++col)
      panel[row * width + col] = *at(row, col);
  }
}

constexpr Index kSmallPanel = 3072;  // values

/// One head's work on a sentence is such a product. Allocating and sharing it out would take as long as its sums.
bool is_small(const Strided<float>& a, const Strided<float>& b) {
  const Index width = kernels::panel_width();
  return a.rows <= kernels::kMostRows && b.cols <= width && b.rows * width <= kSmallPanel && b.rows * b.cols > 0;
}

Matrix small_product(const Strided<float>& a, const Strided<float>& b) {
  const Index width = kernels::panel_width();
  alignas(64) float panel[kSmallPanel];
  if (b.cols % (width / 3) != 0) std::fill_n(panel, b.rows * width, 0.0F);
  fill_panel(panel, width, b);
  Matrix out(a.rows, b.cols);
  kernels::multiply_panel({.left = a.values,
                           .left_row_stride = a.row_stride,
                           .left_depth_stride = a.col_stride,
                           .panel = reinterpret_cast<const std::byte*>(panel),
                           .out = out.data(),
                           .out_stride = b.cols,
                           .rows = a.rows,
                           .depth = b.rows,
                           .cols = b.cols});
  return out;
}

}  // namespace

PackedMatrix::PackedMatrix(Index rows, Index cols, Precision precision)
    : rows_(rows), cols_(cols), panel_width_(kernels::panel_width()), precision_(precision) {
  const Index panels = ceil_div(cols, panel_width_);
  const Index panel_bytes = rows * panel_width_ * bytes_per_value(precision);
  storage_.reset(allocate_aligned(panels * panel_bytes));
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
  const auto write = [&]<class Value>(const Value* first) {
    for (Index col = 0, run = 0; col < cells.cols; col += run) {
      run = std::min(cells.cols - col, panel_width_ - (cells.col + col) % panel_width_);
      fill_panel(reinterpret_cast<Value*>(cell(cells.row, cells.col + col)), panel_width_,
                 {first + col * col_stride, cells.rows, run, row_stride, col_stride});
    }
  };
  if (precision_ == Precision::float32) return write(static_cast<const float*>(values));
  write(static_cast<const std::uint16_t*>(values));
}

Matrix PackedMatrix::read_block(const Cells& cells) const {
  assert(cells.row + cells.rows <= rows_ && cells.col + cells.cols <= cols_);
  Matrix block(cells.rows, cells.cols);
  for (Index col = 0, run = 0; col < cells.cols; col += run) {
    run = std::min(cells.cols - col, panel_width_ - (cells.col + col) % panel_width_);
    const std::byte* from = cell(cells.row, cells.col + col);
    if (run == 1 && precision_ == Precision::float32) {  // a token's embedding, where a call for each value would show
      block.col(col) = Eigen::Map<const Eigen::VectorXf, 0, Eigen::InnerStride<>>(
          reinterpret_cast<const float*>(from), cells.rows, Eigen::InnerStride<>(panel_width_));
      continue;
    }
    for (Index row = 0; row < cells.rows; ++row, from += panel_width_ * bytes_per_value(precision_))
      kernels::widen(from, precision_, {&block(row, col), static_cast<std::size_t>(run)});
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
  constexpr Index kWorkPerTask = 1 << 20;  // multiply-adds; less is not worth handing to another thread
  constexpr Index kCachedValues =
      96 * 768;  // of `left`, which stay in the second-level cache for all of a task's panels
  constexpr Index kTasksPerThread = 8;
  Matrix out(left.rows, cols_);
  if (out.size() == 0) return out;
  const Index row_tasks = ceil_div(left.rows, kernels::kMostRows);
  const Index task_rows = std::min(left.rows, ceil_div(ceil_div(left.rows, row_tasks), 8) * 8);
  const Index task_depth = kCachedValues / task_rows;
  Index task_panels = ceil_div(kWorkPerTask, task_rows * left.depth * panel_width_);
  if (left.depth > task_depth)
    task_panels = std::max(task_panels, row_tasks * cols_ / panel_width_ / (kTasksPerThread * pool.threads()));
  const Index task_cols = task_panels * panel_width_;
  const Index col_tasks = ceil_div(cols_, task_cols);

  // Each cell is summed by one thread in one order, so the result does not depend on the number of threads.
  const auto run_task = [&](Index task) {
    const Index row = task / col_tasks * task_rows;
    const Index first_col = task % col_tasks * task_cols;
    for (Index done = 0; done < left.depth; done += task_depth) {
      for (Index col = first_col; col < std::min(cols_, first_col + task_cols); col += panel_width_) {
        const float* start = bias != nullptr ? bias + col : nullptr;
        kernels::multiply_panel({.left = left.values + row * left.row_stride + done * left.depth_stride,
                                 .left_row_stride = left.row_stride,
                                 .left_depth_stride = left.depth_stride,
                                 .panel = cell(first_row + done, col),
                                 .precision = precision_,
                                 .start = done > 0 ? &out(row, col) : start,
                                 .start_stride = done > 0 ? cols_ : 0,
                                 .out = &out(row, col),
                                 .out_stride = cols_,
                                 .rows = std::min(task_rows, left.rows - row),
                                 .depth = std::min(task_depth, left.depth - done),
                                 .cols = std::min(panel_width_, cols_ - col)});
      }
    }
  };
  pool.for_each(ceil_div(left.rows, task_rows) * col_tasks, std::cref(run_task));
  return out;
}

Matrix product(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  if (is_small(strided(a), strided(b))) return small_product(strided(a), strided(b));
  return PackedMatrix(b).multiply(a, Matrix(), pool);
}

Matrix product_with_transpose(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  if (is_small(strided(a), strided(b).transposed())) return small_product(strided(a), strided(b).transposed());
  return PackedMatrix::transpose_of(b).multiply(a, Matrix(), pool);
}

Matrix transpose_product(const MatrixView& a, const MatrixView& b, ThreadPool& pool) {
  if (is_small(strided(a).transposed(), strided(b))) return small_product(strided(a).transposed(), strided(b));
  return PackedMatrix(b).multiply_transposed(a, pool);
}

}  // namespace llmx
