#include "app/views/parts/tensors.hpp"
#include <numbers>
#include "core/model/positions.hpp"

namespace llmx {
namespace {

bool has_a_matrix_for_each_head(Tensor tensor) {
  return tensor == Tensor::dots || tensor == Tensor::scores || tensor == Tensor::pattern ||
         tensor == Tensor::contribution || tensor == Tensor::distance_bias;
}

bool is_of_keys(Tensor tensor) {
  return tensor == Tensor::k || tensor == Tensor::v || tensor == Tensor::rot_k || tensor == Tensor::w_k ||
         tensor == Tensor::w_v;
}

bool model_has(const Config& config, int layer, Tensor tensor) {
  if (const auto hook = info_of(tensor).hook) return has_hook(config.layers[layer], *hook);
  switch (tensor) {
    case Tensor::position_vectors: return config.positions() == Positions::learned;
    case Tensor::sentence_vectors: return config.sentence_types > 0;
    case Tensor::embedding_sum: return config.norms_embedding && config.positions() == Positions::learned;
    case Tensor::w_router: return config.experts() > 0;
    case Tensor::angles: return config.positions() == Positions::rotary;
    case Tensor::distance_table:
    case Tensor::distance_bias: return config.has_distance_bias(layer);
    case Tensor::memory: return config.is_cross(layer);
    case Tensor::w_in:
    case Tensor::w_out: return config.has_feed_forward(layer);
    case Tensor::w_linear:
    case Tensor::mlp_gate: return config.layers[layer].gated && config.has_feed_forward(layer);
    case Tensor::final_vector:
    case Tensor::unembedding:
    case Tensor::logits: return config.predicts();
    default: return true;
  }
}

/// From `trace`, which is the run's own or its plain one, where the tensor is an activation.
Grid grid_of(const std::shared_ptr<const Run>& run, const Trace& trace, const TensorRef& ref) {
  const auto& model = run->model->transformer;
  const Config& config = model->config;
  const BlockWeights& block = model->weights.blocks[ref.layer];
  const auto& kept = trace.layers[ref.layer];
  const auto whole = [](const std::shared_ptr<const Matrix>& values) { return Grid(values, *values); };
  if (const auto hook = info_of(ref.tensor).hook) return {kept, (*kept)[*hook]};
  switch (ref.tensor) {
    case Tensor::embedding_table: return Grid(model, model->weights.embedding).transposed();
    case Tensor::token_vectors: return {run, run->token_vectors};
    case Tensor::position_vectors: return {run, run->position_vectors};
    case Tensor::sentence_vectors: return {run, run->sentence_vectors};
    case Tensor::embedding_sum: return {run, run->embedding_sum};
    case Tensor::angles: return {run, run->angles};
    case Tensor::distance_table: return {model, distance_table(*model, ref.layer)};
    case Tensor::distance_bias: return {run, run->bias};
    case Tensor::memory: return whole(trace.memory);
    case Tensor::resid_pre:  // the trace's inputs are those before any edit of them
      return kept && !trace.interventions.edits.empty() ? Grid(kept, (*kept)[Hook::resid_pre])
                                                        : whole(trace.inputs[ref.layer]);
    case Tensor::resid_post: return whole(trace.outputs[ref.layer]);
    case Tensor::w_linear: return {model, block.widen_linear.weight};
    case Tensor::mlp_gate: return {run, run->gate};
    case Tensor::w_q: return {model, block.attention.query.weight};
    case Tensor::w_k: return {model, block.attention.key.weight};
    case Tensor::w_v: return {model, block.attention.value.weight};
    case Tensor::w_o:
      return run->switches().mixes_heads(config) ? Grid(model, block.attention.output.weight)
                                                 : Grid::identity(config.d_model);
    case Tensor::w_router: return {model, block.router.weight};
    case Tensor::w_in: return {model, block.widen.weight};
    case Tensor::w_out: return {model, block.narrow.weight};
    case Tensor::dots: return {run, run->dots};
    case Tensor::scores: return {run, run->scores};
    case Tensor::pattern: return {kept, kept->patterns[ref.head]};
    case Tensor::contribution:
      return {run, ref.head == kAllHeads ? run->mixing.other_contributions : run->mixing.contributions.at(ref.head)};
    case Tensor::attn_out_change: return {run, run->output_change};
    case Tensor::final_vector: return {run, run->final_vector};
    case Tensor::unembedding: return {model, model->unembedding()};
    default: return {run, trace.logits};
  }
}

float limit_of(const std::shared_ptr<const Run>& run, TensorRef ref) {
  if (ref.tensor == Tensor::angles) return std::numbers::pi_v<float>;
  if (ref.tensor == Tensor::routing) return std::min(1.0F, 2.0F / run->layer_config().routing.chosen);
  if (ref.tensor == Tensor::contribution || ref.tensor == Tensor::attn_out_change)
    ref = {mixed_output(run->config()), ref.layer};
  // A switch can change the numbers' size altogether; a gain must not move the scale.
  const Grid usual = grid_of(run, run->switches() == Switches() ? run->plain_trace : run->trace, ref);
  // The first token has nothing to look at, and its row is often far larger than the rest.
  const Index skipped = info_of(ref.tensor).rows == Dimension::token && usual.rows() > 1 ? 1 : 0;
  const Grid rest = usual.part({skipped, 0, usual.rows() - skipped, usual.cols()});
  if (run->config().experts() == 0 || info_of(ref.tensor).cols != Dimension::wide || !info_of(ref.tensor).hook)
    return rest.typical_limit();
  // Most of these cells are of experts that did not run.
  return std::max(1e-9F, 0.6F * largest_magnitude(rest.part({rest.rows() - 1, 0, 1, rest.cols()}).read()));
}

/// The worked model has a name for each of its columns. Empty for any other axis.
std::vector<std::string> worked_names(Tensor tensor, Dimension axis) {
  const bool holds_values =
      tensor == Tensor::w_v || tensor == Tensor::v || tensor == Tensor::z || tensor == Tensor::w_o;
  std::span<const std::string_view> names;
  if (axis == Dimension::model) names = worked::kColumns;
  if (axis == Dimension::concat) names = holds_values ? worked::kValueColumns : worked::kMatchColumns;
  if (axis == Dimension::wide) names = std::span(worked::kColumns).subspan(worked::kFirstVoteColumn);
  std::vector<std::string> labels;
  for (const std::string_view name : names) labels.emplace_back(name.empty() ? kSpareColumn : name);
  return labels;
}

Axis axis_along(const Words& say, const Run& run, const TensorRef& ref, Dimension axis) {
  using enum Dimension;
  const Config& config = run.config();
  const std::string name = say.choice("matrices.axis", axis, kDimensionNames);
  if (auto names = run.model->worked ? worked_names(ref.tensor, axis) : std::vector<std::string>(); !names.empty())
    return {name, false, std::move(names)};
  // The keys of cross-attention are other tokens than the one being followed.
  if (config.is_cross(ref.layer) && (axis == key || (axis == token && is_of_keys(ref.tensor))))
    return {say("matrices.axis.key"), false, labels_of(run.text)};
  if (axis == concat && is_of_keys(ref.tensor) && config.heads_per_key > 1)
    return {fmt::format("{}·~d~_{{k}}", config.key_heads())};
  if (axis == vocabulary && ref.tensor != Tensor::embedding_table && config.output == Output::label)
    return {say("labels.label"), false, run.model->vocabulary.labels};
  if (axis == last && config.has_dense_head()) return {say("labels.row")};
  return {name, axis == token || axis == query || axis == key, {}, axis == vocabulary};
}

}  // namespace

CellRef TensorView::cell(Index row, Index col) const {
  TensorRef whole = ref.value_or(TensorRef());
  if (!has_a_matrix_for_each_head(whole.tensor)) whole.head = kAllHeads;
  return {whole, row + first_row, col + first_col};
}

std::string_view home_of(const Config& config, const TensorRef& ref) {
  const bool is_made_in_step_3 = ref.layer == 0 && config.positions() == Positions::learned;
  if (ref.tensor == Tensor::attn_out && config.layers[ref.layer].norms_output) return "norm";
  return ref.tensor == Tensor::resid_pre && !is_made_in_step_3 ? "qkv" : info_of(ref.tensor).beat;
}

std::string title_of(const Words& say, const Config& config, Tensor tensor, int layer) {
  if (tensor == Tensor::attn_in && !attention_wiring(config.layers[layer]).norms_input) return "~X~";
  if ((tensor == Tensor::attn_out || tensor == Tensor::mlp_out) && config.layers[layer].norms_output)
    return say("labels.normed_output");
  if (tensor == Tensor::mlp_in && config.layers[layer].norm == NormPlace::none) return say("labels.stream");
  if (tensor == Tensor::final_vector && !config.has_norms()) return say("labels.last_row");
  if (tensor == Tensor::final_vector && config.has_dense_head())
    return say(config.output == Output::label ? "labels.first_row_read" : "labels.mask_row_read");
  if (tensor == Tensor::unembedding && config.output == Output::label) return say("labels.classifier");
  if (tensor == Tensor::mlp_post && config.layers[0].gated) return say("labels.gated");
  return say.choice("matrices", tensor, kTensorNames);
}

std::string describe_place(const Words& say, const Run& run, const TensorView& view, Index row, Index col) {
  const auto place = [&](const Axis& axis, const std::string& fallback, Index at) {
    if (axis.is_vocabulary)
      return fmt::format("{} {} {}", fallback, at,
                         in_quotes(token_label(run.model->vocabulary, static_cast<TokenId>(at))));
    return axis.has_words() ? fmt::format("{} {}", run.model->worked && !axis.is_tokens ? fallback : axis.name,
                                          in_quotes(axis.is_tokens ? run.tokens[at].label : axis.labels[at]))
                            : fmt::format("{} {}", fallback, at);
  };
  return place(view.rows, say("labels.row"), row) + ", " + place(view.cols, say("labels.column"), col);
}

Diagonals open_cells(const Run& run, int layer, Index rows) {
  const Index tokens = std::ssize(run.tokens_at(layer));
  const Diagonals sight = run.switches().sight(run.config(), layer);
  if (rows == tokens && sight.hides(tokens - 1, 0)) return sight;
  return run.switches().masks(run.config(), layer) ? Diagonals::causal() : Diagonals();
}

std::string why_masked(const Words& say, const TensorView& view, Index row, Index col) {
  return say(col > row && view.open.highest == 0 ? "labels.masked_no_token" : "labels.beyond_window");
}

void share_scale(std::initializer_list<TensorView*> views) {
  float limit = 0;
  for (const TensorView* view : views) limit = std::max(limit, view->scale.limit);
  for (TensorView* view : views) view->scale.limit = limit;
}

TensorView head_part(const Words& say, TensorView whole, const Run& run, int head, const Theme& theme) {
  const Config& config = run.config();
  TensorView part = std::move(whole);
  TensorRef ref = part.ref.value_or(TensorRef());
  ref.head = head;
  part.ref = ref;
  part.id += std::to_string(head);
  part.color = theme.head(head);
  const auto head_axis = [&](const Axis& all, Index first) {
    Axis own{"~d~_{k}"};
    if (!all.labels.empty()) own.labels.assign(all.labels.begin() + first, all.labels.begin() + first + config.d_k);
    return own;
  };
  if (ref.tensor == Tensor::w_o) {
    part.first_row = config.head_offset(head);
    part.grid = part.grid.part({part.first_row, 0, config.d_k, config.d_model});
    part.title = say("labels.band_of", {{"name", head}, {"title", Markup(part.title)}});
    part.rows = head_axis(part.rows, part.first_row);
    part.gain = run.interventions.gain(config.head(ref.layer, head));
  } else {
    part.first_col = is_of_keys(ref.tensor) ? config.key_offset(head) : config.head_offset(head);
    part.grid = part.grid.part({0, part.first_col, part.grid.rows(), config.d_k});
    part.title = fmt::format("{}_{{{}}}", ref.tensor == Tensor::z ? say("labels.head_report") : part.title,
                             part.first_col / config.d_k);
    part.cols = head_axis(part.cols, part.first_col);
  }
  return part;
}

bool is_available(const Run& run, const TensorRef& ref) {
  if (ref.layer >= run.config().depth() || ref.head >= run.config().heads) return false;
  // A run labels the tokens of one stack at a time.
  if (!model_has(run.config(), ref.layer, ref.tensor) ||
      run.config().in_encoder(ref.layer) != run.config().in_encoder(run.layer))
    return false;
  const bool splits = has_a_matrix_for_each_head(ref.tensor) || info_of(ref.tensor).cols == Dimension::concat ||
                      ref.tensor == Tensor::w_o;
  if (ref.head == kAllHeads ? ref.tensor == Tensor::pattern : !splits) return false;
  const bool shown_layer = ref.layer == run.layer;
  switch (ref.tensor) {
    case Tensor::dots:
    case Tensor::distance_bias:
    case Tensor::scores: return shown_layer && ref.head == run.head;
    case Tensor::mlp_gate:
    case Tensor::attn_out_change: return shown_layer;
    case Tensor::contribution:
      return shown_layer && (ref.head == kAllHeads ? run.mixing.other_contributions.size() > 0
                                                   : run.mixing.contributions.contains(ref.head));
    default: return run.trace.layers[ref.layer] || !needs_layer_details(ref.tensor);
  }
}

TensorView view_of(const Words& say, const std::shared_ptr<const Run>& run, const TensorRef& ref, const Theme& theme) {
  const TensorInfo& info = info_of(ref.tensor);
  const bool is_pattern = ref.tensor == Tensor::pattern;
  // The change stands in the output's place. One term lights a sub-layer's output, before its norm and after.
  const std::string name(
      info_of(ref.tensor == Tensor::attn_out_change ? mixed_output(run->config()) : ref.tensor).name);
  const std::string_view term =
      name == "attn_result" ? "attn_out" : (name == "mlp_result" ? "mlp_out" : std::string_view(name));
  TensorView view{name,
                  ref,
                  title_of(say, run->config(), ref.tensor, ref.layer),
                  std::string(term),
                  axis_along(say, *run, ref, info.rows),
                  axis_along(say, *run, ref, info.cols),
                  grid_of(run, run->trace, ref),
                  is_pattern ? attention_scale(theme, ref.head) : signed_scale(theme, limit_of(run, ref))};
  if (is_pattern || ref.tensor == Tensor::scores) view.open = open_cells(*run, ref.layer, view.grid.rows());
  if (ref.tensor == Tensor::w_o && !run->switches().mixes_heads(run->config())) view.title = say("labels.identity");
  const bool is_position =
      ref.tensor == Tensor::position_vectors || ref.tensor == Tensor::angles || ref.tensor == Tensor::distance_bias;
  if (is_position && !run->switches().position) view.gain = 0;
  const auto is_normed_by = [&](const SubLayer& sub) {
    return (info.hook == sub.input && (sub.norms_input || (sub.norms_sum() && !sub.is_attention()))) ||
           (info.hook == sub.output && sub.norms_output());
  };
  if (!run->switches().norm && std::ranges::any_of(wiring_of(run->config().layers[ref.layer]), is_normed_by))
    view.title = say("labels.not_normed");
  if (ref.head == kAllHeads) return view;
  if (!has_a_matrix_for_each_head(ref.tensor)) return head_part(say, std::move(view), *run, ref.head, theme);
  view.id += std::to_string(ref.head);
  view.color = theme.head(ref.head);
  return view;
}

}  // namespace llmx
