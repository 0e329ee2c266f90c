#include "app/views/parts/arithmetic.hpp"

#include "app/views/parts/tensors.hpp"
#include "core/model/experts.hpp"
#include "core/model/forward.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

class Explainer {
 public:
  Explainer(const Words& say, const std::shared_ptr<const Run>& run, const CellRef& cell)
      : say_(say),
        owner_(run),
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
    result_.result = edited(finish(result_.sum));
    return std::move(result_);
  }

 private:
  TensorRef here(Tensor tensor, int head = kAllHeads) const { return {tensor, ref_.layer, head}; }

  /// Reads the cells, and lights them.
  Matrix use(const TensorRef& matrix, const Cells& cells) {
    result_.inputs.push_back({matrix, cells});
    return view_of(say_, owner_, matrix, Theme()).grid.part(cells).read();
  }

  void add_cell(const TensorRef& matrix, Index row, std::optional<Operand> factor = {}) {
    result_.terms.push_back({title_of(say_, config_, matrix.tensor, matrix.layer),
                             {use(matrix, {row, col_, 1, 1})(0, 0), CellRef{matrix, row, col_}},
                             factor});
  }

  void add_bias(const Matrix& bias) {
    if (bias.size() > 0) result_.terms.push_back({say_("labels.bias_term"), {bias(0, col_)}});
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
          left.matrix.tensor == Tensor::pattern ? literal(run_.keys_at(ref_.layer)[i].label) : std::to_string(place);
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
    result_.rule = is_on ? "norm" : (config_.has_norms() ? "copy" : "same");
    if (!is_on) return add_cell(input, row);
    const Eigen::ArrayXd values = use(input, {row, 0, 1, config_.d_model}).row(0).cast<double>();
    const double mean = config_.rms_norm ? 0 : values.mean();
    const Operand stretch{
        static_cast<float>(learned.scale(0, col_) / std::sqrt((values - mean).square().mean() + config_.norm_epsilon))};
    add_cell(input, row, stretch);
    if (config_.rms_norm) return;
    result_.terms.push_back({say_("labels.less_mean"), {static_cast<float>(-mean)}, stretch});
    if (config_.has_norm_shifts()) result_.terms.push_back({say_("labels.shift"), {learned.shift(0, col_)}});
  }

  /// The stream after a sub-layer, and the sum and the input on the way there, all follow from its wiring.
  void collect_wired_terms(const SubLayer& sub, Hook hook) {
    if (hook == sub.sum) {
      result_.rule = sub.is_added(run_.switches()) ? "add" : "copy";
      if (sub.is_added(run_.switches())) add_cell(here(tensor_of(sub.adds_to)), row_);
      add_cell(here(tensor_of(sub.output)), row_);
    } else if (hook == sub.leaves) {
      norm(here(tensor_of(sub.sum)), row_, sub.norm(block_), run_.normalizes());
    } else if (hook == sub.output) {
      norm(here(tensor_of(sub.result)), row_, sub.output_norm(block_), run_.normalizes());
    } else if (sub.norms_input) {
      norm(here(tensor_of(sub.reads)), row_, sub.norm(block_), run_.normalizes());
    } else if (sub.is_attention() || !sub.norms_sum()) {
      same_as(tensor_of(sub.reads));
    } else {
      collect_wired_terms(attention_wiring(config_.layers[ref_.layer]),
                          sub.reads);  // the lesson shows it as the norm of attention's sum
    }
  }

  /// An edit of the cell is one more step, to the value that the model went on with.
  double edited(double value) {
    const Grid grid = view_of(say_, owner_, ref_, Theme()).grid;
    for (const Edit& edit : run_.interventions.edits) {
      if (tensor_of(edit.site.hook) != ref_.tensor || config_.layer_of(edit.site.layer) != ref_.layer) continue;
      if (is_attention(edit.site.hook) && edit.site.unit.value_or(ref_.head) != ref_.head) continue;
      Edit whole = edit;  // a direction lies across all of its head's columns
      if (whole.site.hook == Hook::direction) whole.site.hook = Hook::z;
      const Cells at = whole.cells_in(config_, 0, grid.rows(), grid.cols());
      if (row_ < at.row || row_ >= at.row + at.rows || col_ < at.col || col_ >= at.col + at.cols) continue;
      result_.steps.emplace_back("unedited", value);
      return grid.at(row_, col_);
    }
    return value;
  }

  /// The cell and its partner, each times its share of the turn and of any norm.
  void rotation(Tensor input, const Norm& learned) {
    result_.rule = "rotation";
    const Index half = config_.turned_pairs(ref_.layer);
    const Index own = col_ % config_.d_k;
    if (own >= 2 * half) return same_as(input);
    const LayerConfig& layer = config_.layers[ref_.layer];
    const Index width = layer.joint_head_norms ? learned.scale.size() : config_.d_k;  // that a norm takes together
    const Index first = col_ / width * width;
    const Eigen::ArrayXd values = use(here(input), {row_, first, 1, width}).row(0).cast<double>();
    const double angle =
        run_.switches().position ? rotary_angles(config_, ref_.layer, 0, run_.length())(row_, own % half) : 0;
    const auto add = [&](Index of_head, const std::string& label, double share) {
      const Index at = col_ - own + of_head - first;
      share *= layer.rotation.value_or(Rotation()).stretch;
      if (layer.head_norms) share *= learned.scale(0, at) / std::sqrt(values.square().mean() + config_.norm_epsilon);
      result_.terms.push_back({label,
                               {static_cast<float>(values[at]), CellRef{here(input), row_, first + at}},
                               Operand{static_cast<float>(share)}});
    };
    add(own, say_("labels.cosine"), std::cos(angle));
    add((own + half) % (2 * half), say_("labels.sine"), own < half ? -std::sin(angle) : std::sin(angle));
  }

  void read_out() {
    const TensorRef stream{Tensor::resid_post, config_.depth() - 1};
    if (!config_.has_dense_head()) return norm(stream, run_.output_row, weights_.final_norm, config_.has_norms());
    result_.rule = "dense";
    const Matrix row = dense_input(*run_.model->transformer, use(stream, {run_.output_row, 0, 1, config_.d_model}));
    const Matrix column = weights_.dense.weight.read_block({0, col_, config_.d_model, 1});
    for (Index i = 0; i < row.cols(); ++i)
      result_.terms.push_back(
          {std::to_string(i), {row(0, i), CellRef{stream, run_.output_row, i}}, Operand{column(i, 0)}});
    add_bias(weights_.dense.bias);
  }

  double finish_read_out(double sum) const {
    if (!config_.has_dense_head()) return sum * config_.output_scale;
    ThreadPool alone(1);
    Matrix row = weights_.dense.weight.multiply(
        dense_input(*run_.model->transformer, run_.trace.outputs.back()->row(run_.output_row)), weights_.dense.bias,
        alone);
    row(0, col_) = static_cast<float>(sum);
    row = activate(config_.head_activation, std::move(row), alone);
    return config_.has_final_norm() ? normalize(config_, weights_.final_norm, row)(0, col_) : row(0, col_);
  }

  void mix_heads(const std::function<bool(int)>& includes) {
    result_.rule = "mix";
    for (int head = 0; head < config_.heads; ++head) {
      if (!includes(head)) continue;
      const Index first = config_.head_offset(head);
      add_products({here(Tensor::z), {row_, first, 1, config_.d_k}}, {here(Tensor::w_o), {first, col_, config_.d_k, 1}},
                   [&](Index) { return run_.interventions.gain(config_.head(ref_.layer, head)); });
      for (Term& term : std::span(result_.terms).last(config_.d_k)) term.head = head;
    }
  }

  void add_embeddings() {
    add_cell(here(Tensor::token_vectors), row_);
    if (config_.sentence_types > 0) add_cell(here(Tensor::sentence_vectors), row_);
    if (config_.positions() == Positions::learned && run_.switches().position)
      add_cell(here(Tensor::position_vectors), row_);
    result_.rule = result_.terms.size() > 1 ? "add" : (config_.positions() == Positions::learned ? "copy" : "same");
  }

  void collect_input_terms() {
    if (ref_.layer > config_.first_layer_with(ref_.layer)) {
      result_.rule = "handed_on";
      return add_cell({Tensor::resid_post, ref_.layer - 1}, row_);
    }
    if (config_.norms_embedding) {
      norm(here(config_.positions() == Positions::learned ? Tensor::embedding_sum : Tensor::token_vectors), row_,
           weights_.embedding_norm, true);
    } else {
      add_embeddings();
    }
  }

  void same_as(Tensor tensor) {
    result_.rule = "same";
    add_cell(here(tensor), row_);
  }

  void collect_attention_terms() {
    const int head = std::max(0, ref_.head);
    const bool rotates = config_.layers[ref_.layer].rotation.has_value();
    const Tensor source = config_.is_cross(ref_.layer) ? Tensor::memory : Tensor::attn_in;
    const Index keys = std::ssize(run_.keys_at(ref_.layer));
    switch (ref_.tensor) {
      case Tensor::q: return linear(Tensor::attn_in, Tensor::w_q, config_.d_model, block_.attention.query.bias);
      case Tensor::k: return linear(source, Tensor::w_k, config_.d_model, block_.attention.key.bias);
      case Tensor::v: return linear(source, Tensor::w_v, config_.d_model, block_.attention.value.bias);
      case Tensor::dots:
        result_.rule = "dot";
        return add_products(
            {here(rotates ? Tensor::rot_q : Tensor::q), {row_, config_.head_offset(head), 1, config_.d_k}},
            {here(rotates ? Tensor::rot_k : Tensor::k), {col_, config_.key_offset(head), 1, config_.d_k}});
      case Tensor::scores:
        result_.rule = run_.masks() && col_ > row_ ? "masked" : "scale";
        if (result_.rule == "scale" && run_.switches().sight(config_, ref_.layer).hides(row_, col_))
          result_.rule = "window";
        add_cell(here(Tensor::dots, head), row_, Operand{run_.switches().score_scale(config_, ref_.layer)});
        if (run_.switches().position && config_.has_distance_bias(ref_.layer))
          add_cell(here(Tensor::distance_bias, head), row_);
        return;
      case Tensor::pattern:
        result_.rule = "softmax";
        use(here(Tensor::scores, head), {row_, 0, 1, keys});
        return add_cell(here(Tensor::scores, head), row_);
      default:
        result_.rule = "average";
        return add_products(
            {here(Tensor::pattern, static_cast<int>(col_ / config_.d_k)), {row_, 0, 1, keys}},
            {here(Tensor::v), {0, config_.key_offset(col_ / config_.d_k) + col_ % config_.d_k, keys, 1}});
    }
  }

  void collect_feed_forward_terms() {
    if (ref_.tensor == Tensor::router) return linear(Tensor::mlp_in, Tensor::w_router, config_.d_model, Matrix());
    const Index expert = ref_.tensor == Tensor::routing ? col_ : col_ / config_.expert_width();
    const bool is_idle = config_.experts() > 0 && (*run_.trace.layers[ref_.layer])[Hook::routing](row_, expert) == 0;
    if (is_idle &&
        (ref_.tensor == Tensor::routing || ref_.tensor == Tensor::mlp_pre || ref_.tensor == Tensor::mlp_linear)) {
      result_.rule = "idle";
      use(here(Tensor::router), {row_, 0, 1, config_.experts()});
      return;
    }
    switch (ref_.tensor) {
      case Tensor::routing:
        result_.rule = config_.layers[ref_.layer].routing.rescales ? "share_of_chosen" : "softmax";
        use(here(Tensor::router), {row_, 0, 1, config_.experts()});
        return add_cell(here(Tensor::router), row_);
      case Tensor::mlp_pre: return linear(Tensor::mlp_in, Tensor::w_in, config_.d_model, block_.widen.bias);
      case Tensor::mlp_linear:
        return linear(Tensor::mlp_in, Tensor::w_linear, config_.d_model, block_.widen_linear.bias);
      case Tensor::weighted:
        result_.rule = "weighted";
        return add_products({here(Tensor::mlp_post), {row_, col_, 1, 1}},
                            {here(Tensor::routing), {row_, expert, 1, 1}});
      default:
        result_.rule = ref_.tensor == Tensor::mlp_post && config_.layers[ref_.layer].gated ? "gate" : "activation";
        if (result_.rule == "activation") return add_cell(here(Tensor::mlp_pre), row_);
        return add_products({here(Tensor::mlp_gate), {row_, col_, 1, 1}},
                            {here(Tensor::mlp_linear), {row_, col_, 1, 1}});
    }
  }

  void collect_terms() {
    if (ref_.tensor >= Tensor::q && ref_.tensor <= Tensor::z) return collect_attention_terms();
    const Hook hook = info_of(ref_.tensor).hook.value_or(Hook::resid_pre);
    if (is_split_in_feed_forward(hook) || ref_.tensor == Tensor::mlp_gate) return collect_feed_forward_terms();
    const SubLayer attention = attention_wiring(config_.layers[ref_.layer]);
    const SubLayer feed_forward = feed_forward_wiring(config_.layers[ref_.layer]);
    switch (ref_.tensor) {
      case Tensor::token_vectors:
        result_.rule = "lookup";
        return add_cell(here(Tensor::embedding_table), run_.tokens[row_].id,
                        config_.embedding_scale == 1 ? std::nullopt : std::optional(Operand{config_.embedding_scale}));
      case Tensor::embedding_sum: return add_embeddings();
      case Tensor::resid_pre: return collect_input_terms();
      case Tensor::memory:
        return norm({Tensor::resid_post, config_.encoder_layers - 1}, row_, weights_.encoder_norm, true);
      case Tensor::angles: result_.rule = "angle"; return;
      case Tensor::rot_q: return rotation(Tensor::q, block_.attention.query_norm);
      case Tensor::rot_k: return rotation(Tensor::k, block_.attention.key_norm);
      case Tensor::distance_bias: {
        result_.rule = "distance";
        const CellRef entry{here(Tensor::distance_table), distance_bucket(config_, ref_.layer, col_ - row_), ref_.head};
        return result_.terms.push_back({say_("labels.row_number", {{"row", entry.row}}),
                                        {use(entry.matrix, {entry.row, entry.col, 1, 1})(0, 0), entry}});
      }
      case Tensor::contribution:
        return mix_heads([&](int head) {
          return ref_.head == kAllHeads ? !run_.mixing.contributions.contains(head) : head == ref_.head;
        });
      case Tensor::attn_out:
      case Tensor::attn_result:
        if (hook != attention.result) return collect_wired_terms(attention, hook);
        mix_heads([](int) { return true; });
        return add_bias(block_.attention.output.bias);
      case Tensor::attn_out_change:
        result_.rule = "change";
        add_cell(here(tensor_of(attention.result)), row_);
        return result_.terms.push_back(
            {say_("labels.less_plain"), {-(*run_.plain_trace.layers[ref_.layer])[attention.result](row_, col_)}});
      case Tensor::attn_in:
      case Tensor::attn_sum:
      case Tensor::resid_mid: return collect_wired_terms(attention, hook);
      case Tensor::mlp_in:
      case Tensor::mlp_sum: return collect_wired_terms(feed_forward, hook);
      case Tensor::mlp_out:
      case Tensor::mlp_result:
        if (hook != feed_forward.result) return collect_wired_terms(feed_forward, hook);
        return linear(config_.experts() > 0 ? Tensor::weighted : Tensor::mlp_post, Tensor::w_out, config_.d_ff,
                      block_.narrow.bias);
      case Tensor::resid_post:
        if (!config_.has_feed_forward(ref_.layer)) return same_as(Tensor::resid_mid);
        return collect_wired_terms(feed_forward, Hook::resid_post);
      case Tensor::final_vector: return read_out();
      case Tensor::logits:
        return linear(Tensor::final_vector, Tensor::unembedding, config_.d_model, weights_.logit_bias);
      default:
        result_.rule = ref_.tensor == Tensor::w_o && !run_.switches().mixes_heads(config_) ? "identity" : "learned";
    }
  }

  double finish(double sum) {
    if (result_.terms.empty()) return view_of(say_, owner_, ref_, Theme()).grid.at(row_, col_);
    if (result_.rule == "masked" || result_.rule == "window") return -std::numeric_limits<double>::infinity();
    if (ref_.tensor == Tensor::final_vector) return finish_read_out(sum);
    if (result_.rule == "activation")
      return activate(run_.switches().activation_in(config_.layers[ref_.layer]), static_cast<float>(sum));
    const float cap = ref_.tensor == Tensor::scores ? config_.layers[ref_.layer].score_cap : config_.logit_cap;
    if (cap > 0 && (ref_.tensor == Tensor::scores || ref_.tensor == Tensor::logits)) {
      result_.steps.emplace_back("uncapped", sum);
      return cap * std::tanh(sum / cap);
    }
    if (ref_.tensor == Tensor::routing) return finish_share(sum);
    if (ref_.tensor != Tensor::pattern) return sum;
    return softmax_of(sum, run_.scores.row(row_));
  }

  double finish_share(double sum) {
    const LayerTrace& kept = *run_.trace.layers[ref_.layer];
    const Routing& routing = config_.layers[ref_.layer].routing;
    Matrix rivals = kept[Hook::router].row(row_);
    if (routing.rescales) rivals = (route(routing, rivals).array() > 0).select(rivals, -INFINITY);
    return softmax_of(sum, rivals);
  }

  double softmax_of(double sum, const MatrixView& row) {
    const double peak = row.maxCoeff();
    double total = 0;
    for (const float score : row.row(0)) total += std::exp(score - peak);
    // Far from 0 the powers could not be printed, and taking the largest score off all changes no share.
    const double shift = std::abs(peak) < 10 ? 0 : peak;
    if (shift != 0) result_.steps.emplace_back("shifted", sum - shift);
    result_.steps.insert(result_.steps.end(),
                         {{"power", std::exp(sum - shift)}, {"total", total * std::exp(peak - shift)}});
    return std::exp(sum - peak) / total;
  }

  const Words& say_;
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

std::optional<Arithmetic> explain(const Words& say, const std::shared_ptr<const Run>& run, const CellRef& cell) {
  const TensorRef& matrix = cell.matrix;
  if (!is_available(*run, matrix)) return std::nullopt;  // a scene may name a layer that this model lacks
  const bool needs_scores =
      matrix.tensor == Tensor::pattern && !is_available(*run, {Tensor::scores, matrix.layer, matrix.head});
  const bool needs_layer =
      matrix.tensor == Tensor::resid_post && !is_available(*run, {Tensor::resid_mid, matrix.layer});
  const bool needs_gate =
      matrix.tensor == Tensor::mlp_post && run->config().layers[matrix.layer].gated && matrix.layer != run->layer;
  if (needs_scores || needs_layer || needs_gate) return std::nullopt;
  const Grid grid = view_of(say, run, matrix, Theme()).grid;
  if (cell.row >= grid.rows() || cell.col >= grid.cols()) return std::nullopt;
  return Explainer(say, run, cell).explain();
}

}  // namespace llmx
