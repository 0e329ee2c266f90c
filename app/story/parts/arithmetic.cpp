#include "app/story/parts/arithmetic.hpp"

#include "app/story/parts/tensors.hpp"

namespace llmx {
namespace {

class Explainer {
 public:
  Explainer(const std::shared_ptr<const Run>& run, const CellRef& cell)
      : owner_(run),
        run_(*run),
        config_(run->config()),
        weights_(run->model->transformer->weights),
        block_(weights_.blocks[cell.matrix.layer]),
        ref_(cell.matrix),
        row_(cell.row),
        col_(cell.col) {}

  Arithmetic explain() {
    collect_terms();
    for (const Term& term : result_.terms) result_.sum += term.value();
    result_.result = finish(result_.sum);
    return std::move(result_);
  }

 private:
  TensorRef here(Tensor tensor, int head = kAllHeads) const { return {tensor, ref_.layer, head}; }

  /// Reads the cells, and lights them.
  Matrix use(const TensorRef& matrix, const Cells& cells) {
    result_.inputs.push_back({matrix, cells});
    return view_of(owner_, matrix, Theme()).grid.part(cells).read();
  }

  void add_cell(const TensorRef& matrix, Index row, std::optional<Operand> factor = {}) {
    result_.terms.push_back(
        {title_of(matrix), {use(matrix, {row, col_, 1, 1})(0, 0), CellRef{matrix, row, col_}}, factor});
  }

  void add_bias(const Matrix& bias) {
    if (bias.size() > 0) result_.terms.push_back({"bias", {bias(0, col_)}});
  }

  /// Pairs up the cells of two lines, each part of a row or of a column.
  void add_products(const Region& left, const Region& right, const std::function<float(Index)>& gain = {}) {
    const Matrix a = use(left.matrix, left.cells);
    const Matrix b = use(right.matrix, right.cells);
    const auto cell = [](const Region& line, Index i) {
      return line.cells.cols > 1 ? CellRef{line.matrix, line.cells.row, line.cells.col + i}
                                 : CellRef{line.matrix, line.cells.row + i, line.cells.col};
    };
    for (Index i = 0; i < a.size(); ++i) {
      const Index place = left.cells.col + i;
      const std::string label =
          left.matrix.tensor == Tensor::pattern ? literal(run_.tokens[i].label) : std::to_string(place);
      result_.terms.push_back(
          {label, {a.data()[i], cell(left, i)}, Operand{b.data()[i] * (gain ? gain(place) : 1), cell(right, i)}});
    }
  }

  void linear(Tensor input, Tensor weight, Index width, const Matrix& bias) {
    result_.rule = "linear";
    add_products({here(input), {row_, 0, 1, width}}, {here(weight), {0, col_, width, 1}});
    add_bias(bias);
  }

  void norm(const TensorRef& input, Index row, const Norm& learned, bool is_on) {
    result_.rule = is_on ? "norm" : "copy";
    if (!is_on) return add_cell(input, row);
    const Eigen::ArrayXd values = use(input, {row, 0, 1, config_.d_model}).row(0).cast<double>();
    const double deviation = std::sqrt((values - values.mean()).square().mean() + config_.norm_epsilon);
    const Operand stretch{static_cast<float>(learned.scale(0, col_) / deviation)};
    add_cell(input, row, stretch);
    result_.terms.push_back({"− mean", {static_cast<float>(-values.mean())}, stretch});
    result_.terms.push_back({"shift", {learned.shift(0, col_)}});
  }

  void residual(Tensor stream, Tensor update) {
    result_.rule = run_.switches().residual ? "add" : "copy";
    if (run_.switches().residual) add_cell(here(stream), row_);
    add_cell(here(update), row_);
  }

  void mix_heads(const std::function<bool(int)>& includes) {
    result_.rule = "mix";
    for (int head = 0; head < config_.heads; ++head) {
      if (!includes(head)) continue;
      const Index first = config_.head_offset(head);
      add_products({here(Tensor::z), {row_, first, 1, config_.d_k}}, {here(Tensor::w_o), {first, col_, config_.d_k, 1}},
                   [&](Index) { return run_.interventions.gain({ref_.layer, head}); });
    }
  }

  void collect_input_terms() {
    if (ref_.layer > 0) {
      result_.rule = "handed_on";
      return add_cell({Tensor::resid_post, ref_.layer - 1}, row_);
    }
    result_.rule = run_.switches().position ? "add" : "copy";
    add_cell(here(Tensor::token_vectors), row_);
    if (run_.switches().position) add_cell(here(Tensor::position_vectors), row_);
  }

  void collect_terms() {
    const Index head_start = config_.head_offset(std::max(0, ref_.head));
    const bool masked = run_.switches().masks(config_) && col_ > row_;
    switch (ref_.tensor) {
      case Tensor::token_vectors:
        result_.rule = "lookup";
        return add_cell(here(Tensor::embedding_table), run_.tokens[row_].id);
      case Tensor::resid_pre: return collect_input_terms();
      case Tensor::attn_in: return norm(here(Tensor::resid_pre), row_, block_.attention_norm, run_.switches().norm);
      case Tensor::q: return linear(Tensor::attn_in, Tensor::w_q, config_.d_model, block_.attention.query.bias);
      case Tensor::k: return linear(Tensor::attn_in, Tensor::w_k, config_.d_model, block_.attention.key.bias);
      case Tensor::v: return linear(Tensor::attn_in, Tensor::w_v, config_.d_model, block_.attention.value.bias);
      case Tensor::dots:
        result_.rule = "dot";
        return add_products({here(Tensor::q), {row_, head_start, 1, config_.d_k}},
                            {here(Tensor::k), {col_, head_start, 1, config_.d_k}});
      case Tensor::scores:
        result_.rule = masked ? "masked" : "scale";
        return add_cell(here(Tensor::dots, ref_.head), row_, Operand{run_.switches().score_scale(config_, ref_.layer)});
      case Tensor::pattern:
        result_.rule = "softmax";
        use(here(Tensor::scores, ref_.head), {row_, 0, 1, run_.length()});
        return add_cell(here(Tensor::scores, ref_.head), row_);
      case Tensor::z:
        result_.rule = "average";
        return add_products({here(Tensor::pattern, static_cast<int>(col_ / config_.d_k)), {row_, 0, 1, run_.length()}},
                            {here(Tensor::v), {0, col_, run_.length(), 1}});
      case Tensor::contribution:
        return mix_heads([&](int head) {
          return ref_.head == kAllHeads ? !run_.mixing.contributions.contains(head) : head == ref_.head;
        });
      case Tensor::attn_out: mix_heads([](int) { return true; }); return add_bias(block_.attention.output.bias);
      case Tensor::attn_out_change:
        result_.rule = "change";
        add_cell(here(Tensor::attn_out), row_);
        return result_.terms.push_back(
            {"− plain", {-(*run_.plain_trace.layers[ref_.layer])[Hook::attn_out](row_, col_)}});
      case Tensor::resid_mid: return residual(Tensor::resid_pre, Tensor::attn_out);
      case Tensor::mlp_in: return norm(here(Tensor::resid_mid), row_, block_.feed_forward_norm, run_.switches().norm);
      case Tensor::mlp_pre: return linear(Tensor::mlp_in, Tensor::w_in, config_.d_model, block_.widen.bias);
      case Tensor::mlp_post: result_.rule = "activation"; return add_cell(here(Tensor::mlp_pre), row_);
      case Tensor::mlp_out: return linear(Tensor::mlp_post, Tensor::w_out, config_.d_ff, block_.narrow.bias);
      case Tensor::resid_post: return residual(Tensor::resid_mid, Tensor::mlp_out);
      case Tensor::final_vector:
        return norm({Tensor::resid_post, config_.layers - 1}, run_.length() - 1, weights_.final_norm, true);
      case Tensor::logits: return linear(Tensor::final_vector, Tensor::unembedding, config_.d_model, Matrix());
      default:
        result_.rule = ref_.tensor == Tensor::w_o && !run_.switches().mixes_heads(config_) ? "identity" : "learned";
    }
  }

  double finish(double sum) const {
    if (result_.terms.empty()) return view_of(owner_, ref_, Theme()).grid.at(row_, col_);
    if (result_.rule == "masked") return -std::numeric_limits<double>::infinity();
    if (ref_.tensor == Tensor::mlp_post)
      return activate(run_.switches().activation.value_or(config_.activation), static_cast<float>(sum));
    if (ref_.tensor != Tensor::pattern) return sum;
    const double peak = run_.scores.row(row_).maxCoeff();
    double total = 0;
    for (const float score : run_.scores.row(row_)) total += std::exp(score - peak);
    return std::exp(sum - peak) / total;
  }

  const std::shared_ptr<const Run>& owner_;
  const Run& run_;
  const Config& config_;
  const Weights& weights_;
  const BlockWeights& block_;
  TensorRef ref_;
  Index row_, col_;
  Arithmetic result_;
};

}  // namespace

std::optional<Arithmetic> explain(const std::shared_ptr<const Run>& run, const CellRef& cell) {
  const TensorRef& matrix = cell.matrix;
  const bool needs_scores =
      matrix.tensor == Tensor::pattern && !is_available(*run, {Tensor::scores, matrix.layer, matrix.head});
  const bool needs_layer = matrix.tensor == Tensor::resid_post && !is_available(*run, {Tensor::mlp_out, matrix.layer});
  if (!is_available(*run, matrix) || needs_scores || needs_layer) return std::nullopt;
  const Grid grid = view_of(run, matrix, Theme()).grid;
  if (cell.row >= grid.rows() || cell.col >= grid.cols()) return std::nullopt;
  return Explainer(run, cell).explain();
}

}  // namespace llmx
