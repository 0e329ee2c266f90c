#include "core/math/packed_matrix.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <cassert>
#include <cstring>

#include "core/math/kernels.hpp"

namespace llmx {
namespace {

/// Values of any precision and at any alignment, with strides that count values.
template <class Value>
struct Strided {
  const std::byte* values;
  Index rows, cols, row_stride, col_stride;

  const std::byte* at(Index row, Index col) const {
    return values + (row * row_stride + col * col_stride) * static_cast<Index>(sizeof(Value));
  }
  Strided transposed() const { return {values, cols, rows, col_stride, row_stride}; }
};

Strided<float> strided(const MatrixView& view) {
  return {reinterpret_cast<const std::byte*>(view.data()), view.rows(), view.cols(), view.outerStride(), 1};
}

/// `from` is at most a panel wide. Its values move four at a time; a transpose's move in squares, which a few shuffles
/// turn.
template <class Value>
void fill_panel(Value* panel, Index width, const Strided<Value> from) {
  constexpr std::size_t kFour = 4 * sizeof(Value);
  Index whole_cols = from.cols / 4 * 4, whole_rows = 0;
  if (from.col_stride == 1) {
    whole_rows = from.rows;
    for (Index row = 0; row < whole_rows; ++row) {
      // Rows that lie pages apart are beyond the processor's own prefetching.
      for (Index col = 0; from.row_stride > 512 && row + 12 < whole_rows && col < from.cols + 15; col += 16)
        hwy::Prefetch(from.at(row + 12, std::min(col, from.cols - 1)));
      for (Index col = 0; col < whole_cols; col += 4) std::memcpy(panel + row * width + col, from.at(row, col), kFour);
    }
  } else if (from.row_stride == 1 && sizeof(Value) == 2) {
    whole_rows = from.rows / 8 * 8;
    whole_cols = from.cols / 8 * 8;
    kernels::transpose_halves(from.values, from.col_stride, whole_cols, whole_rows,
                              reinterpret_cast<std::uint16_t*>(panel), width);
  } else if (from.row_stride == 1) {
    whole_rows = from.rows / 4 * 4;
    for (Index col = 0; col < whole_cols; col += 4) {
      for (Index row = 0; row < whole_rows; row += 4) {
        Eigen::Matrix<Value, 4, 4, Eigen::RowMajor> square;
        for (Index i = 0; i < 4; ++i) std::memcpy(&square(i, 0), from.at(row, col + i), kFour);
        square.transposeInPlace();
        for (Index i = 0; i < 4; ++i) std::memcpy(panel + (row + i) * width + col, &square(i, 0), kFour);
      }
    }
  }
  for (Index row = whole_cols == from.cols ? whole_rows : 0; row < from.rows; ++row) {
    for (Index col = row < whole_rows ? whole_cols : 0; col < from.cols; ++col)
      std::memcpy(panel + row * width + col, from.at(row, col), sizeof(Value));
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
  kernels::multiply_panel({.left = reinterpret_cast<const float*>(a.values),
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

PackedMatrix::PackedMatrix(Index rows, Index cols, Precision precision, Borrowed borrowed)
    : rows_(rows),
      cols_(cols),
      panel_width_(kernels::panel_width()),
      precision_(precision),
      borrowed_(std::move(borrowed)) {}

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
  const auto write = [&]<class Value>(const Strided<Value>& from) {
    for (Index col = 0, run = 0; col < cells.cols; col += run) {
      run = std::min(cells.cols - col, panel_width_ - (cells.col + col) % panel_width_);
      fill_panel(reinterpret_cast<Value*>(cell(cells.row, cells.col + col)), panel_width_,
                 {from.at(0, col), cells.rows, run, row_stride, col_stride});
    }
  };
  const auto* first = static_cast<const std::byte*>(values);
  if (precision_ == Precision::float32) {
    write(Strided<float>{first, cells.rows, cells.cols, row_stride, col_stride});
  } else {
    write(Strided<std::uint16_t>{first, cells.rows, cells.cols, row_stride, col_stride});
  }
}

PackedMatrix PackedMatrix::pack_borrowed(const Cells& cells) const {
  const auto& [values, row_stride, col_stride] = borrowed_;
  PackedMatrix part(cells.rows, cells.cols, precision_);
  part.write_block({0, 0, cells.rows, cells.cols},
                   values.get() + (cells.row * row_stride + cells.col * col_stride) * bytes_per_value(precision_),
                   row_stride, col_stride);
  return part;
}

Matrix PackedMatrix::read_block(const Cells& cells) const {
  assert(cells.row + cells.rows <= rows_ && cells.col + cells.cols <= cols_);
  return borrowed_.values ? pack_borrowed(cells).read_packed({0, 0, cells.rows, cells.cols}) : read_packed(cells);
}

Matrix PackedMatrix::read_packed(const Cells& cells) const {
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
  if (!borrowed_.values) return multiply_packed(left, first_row, cols_, bias, pool);
  const auto pack = [&](Index col, Index count) { return pack_borrowed({first_row, col, left.depth, count}); };
  return multiply_in_strips(left, cols_, pack, bias, pool);
}

Matrix PackedMatrix::multiply_columns(const MatrixView& left, Index first, Index count, ThreadPool& pool) const {
  assert(left.cols() == rows_ && first + count <= cols_);
  if (borrowed_.values) return pack_borrowed({0, first, rows_, count}).multiply(left, Matrix(), pool);
  const Index before = first % panel_width_;  // a product starts with a whole panel
  Matrix out = multiply_packed({left.data(), left.rows(), left.cols(), left.outerStride(), 1}, 0, before + count,
                               nullptr, pool, first - before);
  if (before == 0) return out;
  return out.rightCols(count);
}

Matrix PackedMatrix::multiply_by_transpose(const MatrixView& left, ThreadPool& pool) const {
  assert(left.cols() == cols_);
  const auto pack = [&](Index row, Index count) { return transpose_of_rows(row, count); };
  return multiply_in_strips({left.data(), left.rows(), left.cols(), left.outerStride(), 1}, rows_, pack, nullptr, pool);
}

PackedMatrix PackedMatrix::transpose_of_rows(Index first, Index count) const {
  PackedMatrix turned(cols_, count, precision_);
  if (const auto& [values, row_stride, col_stride] = borrowed_; values) {
    turned.write_block({0, 0, cols_, count}, values.get() + first * row_stride * bytes_per_value(precision_),
                       col_stride, row_stride);
    return turned;
  }
  for (Index col = 0; col < cols_; col += panel_width_)
    turned.write_block({col, 0, std::min(panel_width_, cols_ - col), count}, cell(first, col), 1, panel_width_);
  return turned;
}

Matrix PackedMatrix::multiply_in_strips(const Operand& left, Index cols,
                                        const std::function<PackedMatrix(Index, Index)>& pack, const float* bias,
                                        ThreadPool& pool) {
  constexpr Index kStripValues = 96 * 768;  // so that a strip is still in the second-level cache when it is used
  const Index width = kernels::panel_width();
  const Index strip = width * ceil_div(kStripValues, width * std::max<Index>(1, left.depth));
  if (cols <= strip) return pack(0, cols).multiply_packed(left, 0, cols, bias, pool);
  Matrix out(left.rows, cols);
  pool.for_each(ceil_div(cols, strip), [&](Index task) {
    const Index col = task * strip;
    const PackedMatrix part = pack(col, std::min(strip, cols - col));
    out.middleCols(col, part.cols_) =
        part.multiply_packed(left, 0, part.cols_, bias != nullptr ? bias + col : nullptr, pool);
  });
  return out;
}

Matrix PackedMatrix::multiply_packed(const Operand& left, Index first_row, Index cols, const float* bias,
                                     ThreadPool& pool, Index skipped_cols) const {
  constexpr Index kWorkPerTask = 1 << 20;  // multiply-adds; less is not worth handing to another thread
  constexpr Index kCachedValues =
      96 * 768;  // of `left`, which stay in the second-level cache for all of a task's panels
  constexpr Index kTasksPerThread = 8;
  Matrix out(left.rows, cols);
  if (out.size() == 0) return out;
  const Index row_tasks = ceil_div(left.rows, kernels::kMostRows);
  const Index task_rows = std::min(left.rows, ceil_div(ceil_div(left.rows, row_tasks), 8) * 8);
  const Index task_depth = kCachedValues / task_rows;
  // A few rows take as long as reading the weights does, which is about as long as 16 rows.
  Index task_panels = ceil_div(kWorkPerTask, std::max<Index>(16, task_rows) * left.depth * panel_width_);
  if (left.depth > task_depth)
    task_panels = std::max(task_panels, row_tasks * cols / panel_width_ / (kTasksPerThread * pool.threads()));
  const Index together = left.rows <= kernels::kFewRows ? 2 : 1;  // panels
  // The tasks are as even as they can be, and as many for each thread, since the next product waits for the last.
  const Index strips = ceil_div(cols, together * panel_width_);
  Index col_tasks = ceil_div(strips, ceil_div(task_panels, together));
  if (col_tasks > 1) col_tasks = std::min(strips, ceil_div(col_tasks, pool.threads()) * pool.threads());
  const auto first_col_of = [&](Index task) {
    return std::min(cols, task * strips / col_tasks * together * panel_width_);
  };

  // Each cell is summed by one thread in one order, so the result does not depend on the number of threads.
  const auto run_task = [&](Index task) {
    const Index row = task / col_tasks * task_rows;
    const Index first_col = first_col_of(task % col_tasks), end_col = first_col_of(task % col_tasks + 1);
    for (Index done = 0; done < left.depth; done += task_depth) {
      for (Index col = first_col, width = 0; col < end_col; col += width) {
        width = cols - col >= together * panel_width_ ? together * panel_width_ : std::min(panel_width_, cols - col);
        const float* start = bias != nullptr ? bias + col : nullptr;
        kernels::multiply_panel({.left = left.values + row * left.row_stride + done * left.depth_stride,
                                 .left_row_stride = left.row_stride,
                                 .left_depth_stride = left.depth_stride,
                                 .panel = cell(first_row + done, skipped_cols + col),
                                 .next_panel = rows_ * panel_width_,
                                 .precision = precision_,
                                 .start = done > 0 ? &out(row, col) : start,
                                 .start_stride = done > 0 ? cols : 0,
                                 .out = &out(row, col),
                                 .out_stride = cols,
                                 .rows = std::min(task_rows, left.rows - row),
                                 .depth = std::min(task_depth, left.depth - done),
                                 .cols = width});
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
