#include "app/drawing/grid.hpp"

#include <vector>

namespace llmx {

Grid::Grid(const std::shared_ptr<const void>& owner, const Matrix& values)
    : dense_(owner, &values), cells_{0, 0, values.rows(), values.cols()} {}

Grid::Grid(const std::shared_ptr<const void>& owner, const PackedMatrix& values)
    : packed_(owner, &values), cells_{0, 0, values.rows(), values.cols()} {}

Grid::Grid(Matrix values)
    : dense_(std::make_shared<const Matrix>(std::move(values))), cells_{0, 0, dense_->rows(), dense_->cols()} {}

Grid Grid::identity(Index size) {
  Grid grid;
  grid.cells_ = {0, 0, size, size};
  return grid;
}

Grid Grid::part(Cells cells) const {
  if (transposed_) cells = {cells.col, cells.row, cells.cols, cells.rows};
  Grid grid = *this;
  grid.cells_ = {cells_.row + cells.row, cells_.col + cells.col, cells.rows, cells.cols};
  return grid;
}

Grid Grid::transposed() const {
  Grid grid = *this;
  grid.transposed_ = !transposed_;
  return grid;
}

Matrix Grid::read() const {
  Matrix values;
  if (dense_) {
    values = dense_->block(cells_.row, cells_.col, cells_.rows, cells_.cols);
  } else if (packed_) {
    values = packed_->read_block(cells_);
  } else {
    values.setZero(cells_.rows, cells_.cols);
    for (Index row = 0; row < cells_.rows; ++row) {
      if (const Index col = cells_.row + row - cells_.col; col >= 0 && col < cells_.cols) values(row, col) = 1;
    }
  }
  if (transposed_) values.transposeInPlace();
  return values;
}

Matrix Grid::reduce(Index block_rows, Index block_cols) const {
  if (block_rows == 1 && block_cols == 1) return read();
  if (transposed_) return transposed().reduce(block_cols, block_rows).transpose();
  Matrix reduced(ceil_div(rows(), block_rows), ceil_div(cols(), block_cols));
  for (Index row = 0; row < reduced.rows(); ++row) {
    const Matrix strip = part({row * block_rows, 0, std::min(block_rows, rows() - row * block_rows), cols()}).read();
    Eigen::RowVectorXf highest = strip.row(0);
    Eigen::RowVectorXf lowest = strip.row(0);
    for (Index inner = 1; inner < strip.rows(); ++inner) {
      highest = highest.cwiseMax(strip.row(inner));
      lowest = lowest.cwiseMin(strip.row(inner));
    }
    for (Index col = 0; col < reduced.cols(); ++col) {
      const Index width = std::min(block_cols, cols() - col * block_cols);
      const float high = highest.segment(col * block_cols, width).maxCoeff();
      const float low = lowest.segment(col * block_cols, width).minCoeff();
      reduced(row, col) = high >= -low ? high : low;
    }
  }
  return reduced;
}

float Grid::typical_limit() const {
  if (transposed_) return transposed().typical_limit();
  constexpr Index kSampleRows = 16;
  constexpr Index kSampleCols = 256;
  std::vector<float> sample;
  const Index width = std::min(cols(), kSampleCols);
  const Index count = std::min(rows(), kSampleRows);
  for (Index i = 0; i < count; ++i) {
    const Matrix strip = part({rows() - 1 - i * rows() / count, (cols() - width) * i / count, 1, width}).read();
    for (const float value : strip.reshaped()) {
      if (std::isfinite(value) && value != 0) sample.push_back(std::abs(value));
    }
  }
  if (sample.empty()) return 1;
  const auto high = sample.begin() + std::ssize(sample) * 99 / 100;
  std::ranges::nth_element(sample, high);
  // A large matrix is drawn by its peaks, which need more room.
  const float limit = *high * (rows() * cols() > 100'000 ? 2.0F : 1.1F);
  const float unit = std::pow(10.0F, std::floor(std::log10(limit))) / 2;
  return std::ceil(limit / unit) * unit;
}

std::shared_ptr<const void> Grid::owner() const {
  if (dense_) return dense_;
  return packed_;
}

Color ColorScale::operator()(float value) const {
  const float share = std::min(std::abs(value) / limit, 1.0F);
  return mix(zero, value < 0 ? negative : positive, mix(share, std::sqrt(share), root()));
}

ColorScale signed_scale(const Theme& theme, float limit) {
  return {limit, theme.negative, theme.panel, theme.positive};
}

ColorScale attention_scale(const Theme& theme, int head) {
  const Color hue = head < 0 ? theme.ink : mix(theme.head(head), theme.ink, 0.12F);
  return {1, hue, theme.panel, hue, true};
}

}  // namespace llmx
