#include "app/views/worked/product.hpp"

namespace llmx {
namespace {

constexpr float kRowArrived = 0.3F;

/// The rows from `first` on, with their folds.
NumberTable band_of(const NumberTable& whole, TensorView view, Index first) {
  NumberTable band = whole;
  band.corner.y = whole.at(first, 0).y;
  band.view = std::move(view);
  band.folds.rows.clear();
  for (const Index row : whole.folds.rows) {
    if (row >= first) band.folds.rows.push_back(row - first);
  }
  if (whole.on_click)
    band.on_click = [own = whole.on_click, first](Index row, Index col) { return own(row + first, col); };
  if (first > 0) std::tie(band.names_columns, band.title) = std::pair(false, "");
  return band;
}

void draw_upright(Stage& stage, const Product& product, const NumberTable& band, Index first, float t) {
  const Index count = band.view.grid.rows();
  const std::vector<std::string>& names = product.row.cols.labels;
  TensorView view =
      numbers_view(stage, band.view.id + "/row", product.row.grid.part({0, first, 1, count}).read().transpose(),
                   {names.begin() + first, names.begin() + first + count}, {});
  view.color = band.view.color;
  view.term = product.row.term;
  view.title = product.row.title;
  const NumberTable upright{
      .view = view,
      .corner = {product.row_place().x, band.corner.y},
      .cell = {product.row_place().w, band.cell.y},
      .folds = Folds{band.folds.rows, {}, band.folds.sliver},
      .names_columns = false,
      .arrival = [&](Index row, Index) { return Arrival{product.source(first + row), ease(t, 0, kRowArrived)}; }};
  draw_table(stage, upright);
  for (Index row = 0; row < count; ++row) {
    if (!contains(band.folds.rows, row) && view.grid.at(row, 0) != 0)
      stage.canvas.text(fmt::format("{}/times{}", view.id, row), {band.corner.x - 11, band.at(row, 0).mid_y()}, "×",
                        {kLargeText, stage.theme.muted, Align::centre});
  }
}

}  // namespace

void draw_product(Stage& stage, const Product& product, float t) {
  const NumberTable& weights = product.weights;
  const Index height = product.has_bands ? stage.config().d_k : weights.view.grid.rows();
  Matrix terms = weights.view.grid.read().array().colwise() * product.row.grid.read().row(0).transpose().array();
  for (Index first = 0; first < terms.rows(); first += height) {
    const int head = static_cast<int>(first / height);
    const NumberTable band = band_of(
        weights, product.has_bands ? head_part(stage, weights.view, stage.run(), head, stage.theme) : weights.view,
        first);
    terms.middleRows(first, height) *= band.view.gain;
    draw_table(stage, band);
    draw_upright(stage, product, band, first, t);
  }
  if (product.has_bands)
    stage.canvas.figure({weights.view.id, weights.view.title, weights.cells(), share(weights.view)});

  const Rect place = product.result_place();
  NumberTable result{.view = product.result,
                     .corner = {place.x, place.y},
                     .cell = {weights.cell.x, place.h},
                     .folds = {{}, weights.folds.cols, weights.folds.sliver},
                     .names_rows = false,
                     .names_columns = false};
  std::vector<Index> rows = numbers_from<Index>(0, terms.rows());
  std::erase_if(rows, [&](Index row) { return terms.row(row).isZero(0); });
  const auto fallen = [&](std::size_t turn) { return ramp(ramp(t, kRowArrived, 1) * rows.size(), turn, turn + 1); };
  if (t < 1) {
    Matrix so_far = Matrix::Zero(1, terms.cols());
    for (std::size_t turn = 0; turn < rows.size(); ++turn)
      so_far += (fallen(turn) >= 0.9F ? 1 : 0) * terms.row(rows[turn]);
    result.view.grid = Grid(so_far);
  }
  draw_table(stage, result);
  for (Index col = 0; col < terms.cols(); ++col) {
    if (contains(weights.folds.cols, col)) continue;
    stage.canvas.text(fmt::format("product/down{}", col), {result.at(0, col).mid_x(), place.y - 11}, "↓",
                      picture_note(stage, Align::centre));
    for (std::size_t turn = 0; turn < rows.size(); ++turn)
      draw_falling(stage, fmt::format("product/term{}.{}", turn, col), weights.at(rows[turn], col), result.at(0, col),
                   terms(rows[turn], col), fallen(turn));
  }
}

std::string spell_products(const MatrixView& left, const MatrixView& right) {
  const auto factor = [](float value) { return value < 0 ? "(" + brief_number(value) + ")" : brief_number(value); };
  std::vector<std::string> products;
  for (Index at = 0; at < left.cols(); ++at) {
    if (left(0, at) != 0) products.push_back(fmt::format("{} × {}", factor(left(0, at)), factor(right(0, at))));
  }
  return products.empty() ? "0" : joined(products, " + ");
}

}  // namespace llmx
