#include "app/views/map/matrix_labels.hpp"

namespace llmx {
namespace {

constexpr std::string_view kLogitBias = "logits.bias";

Grid parameter_grid(const std::shared_ptr<const Transformer>& model, const MapMatrix& matrix) {
  Grid grid;
  const auto keep = [&](const TensorSpec& spec, const auto& values) {
    if ((spec.layer < 0 || spec.layer == matrix.ref.layer) && spec.part == matrix.parameter) grid = Grid(model, values);
  };
  for_each_tensor(model->config, keep, model->weights);
  return grid;
}

}  // namespace

bool is_transposed(const MapMatrix& matrix) {
  return matrix.is(Tensor::unembedding) || matrix.is(Tensor::logits) || matrix.parameter == kLogitBias;
}

std::string map_title(const MapStage& map, const MapMatrix& matrix) {
  const std::string_view name = matrix.parameter;
  if (name == "positions") return map.stage.say("labels.position_table");
  if (name == "sentences") return map.stage.say("labels.sentence_table");
  if (name == "dense.weight") return map.stage.say("labels.dense_layer");
  if (name.ends_with(".bias")) return map.stage.say("labels.bias");
  if (!name.empty())
    return name.ends_with(".scale") ? map.stage.say("labels.norm_scale") : map.stage.say("labels.norm_shift");

  const Switches switches = map.run ? map.run->switches() : Switches();
  const bool is_a_heads = matrix.ref.head != kAllHeads;
  switch (matrix.ref.tensor) {
    case Tensor::attn_in:
    case Tensor::mlp_in: return map.stage.say(switches.norm ? "labels.norm" : "labels.not_normed");
    case Tensor::final_vector: return title_of(map.stage, map.config, Tensor::final_vector);
    case Tensor::resid_pre:
    case Tensor::resid_mid:
    case Tensor::resid_post:
      return attention_wiring(map.config.layers[0]).norms_sum() && switches.norm ? map.stage.say("labels.norm_sum")
                                                                                 : map.stage.say("labels.stream");
    case Tensor::embedding_sum:
    case Tensor::mlp_sum: return map.stage.say("labels.sum");
    case Tensor::mlp_result: return map.stage.say("labels.output");
    case Tensor::attn_out:
    case Tensor::mlp_out:
      if (!map.config.layers[0].norms_output)
        return map.stage.say(matrix.is(Tensor::mlp_out) ? "labels.output" : "matrices.attn_out");
      return map.stage.say(switches.norm ? "labels.norm" : "labels.not_normed");
    case Tensor::token_vectors: return map.stage.say("labels.words");
    case Tensor::position_vectors: return map.stage.say("labels.places");
    case Tensor::sentence_vectors: return map.stage.say("labels.sentences");
    case Tensor::w_o: return switches.mixes_heads(map.config) ? "~W~^{O}" : map.stage.say("labels.identity");
    case Tensor::z: return map.stage.say(is_a_heads ? "labels.report" : "labels.concat");
    case Tensor::rot_q: return is_a_heads ? "Q" : map.stage.say("labels.turned_q");
    case Tensor::rot_k: return is_a_heads ? "K" : map.stage.say("labels.turned_k");
    default: return title_of(map.stage, map.config, matrix.ref.tensor);
  }
}

std::optional<TensorView> map_view_of(const MapStage& map, const MapMatrix& matrix) {
  if (!map.run) return std::nullopt;
  TensorView view;
  if (matrix.parameter.empty()) {
    TensorRef ref = matrix.ref;
    // The run keeps the token vectors of one stack. With no positions added, they are its first stream.
    if (ref.tensor == Tensor::token_vectors && map.config.has_encoder()) ref.tensor = Tensor::resid_pre;
    if (needs_layer_details(ref.tensor) && !map.run->trace.layers[ref.layer]) return std::nullopt;
    if (ref.head == kAllHeads || ref.tensor == Tensor::pattern) {
      view = view_of(map.stage, map.run, ref, map.theme);
    } else {
      const auto [whole, is_new] = map.whole_views.try_emplace({ref.layer, ref.tensor});
      if (is_new) whole->second = view_of(map.stage, map.run, {ref.tensor, ref.layer}, map.theme);
      view = head_part(map.stage, whole->second, *map.run, ref.head, map.theme);
    }
  } else {
    view.grid = parameter_grid(map.run->model->transformer, matrix);
    view.scale = signed_scale(map.theme, view.grid.typical_limit());
    if (matrix.parameter == kLogitBias)
      view.cols = {.name = map.stage.say("matrices.axis.vocabulary"), .is_vocabulary = true};
  }
  view.title = map_title(map, matrix);
  if (is_transposed(matrix)) {
    view.grid = view.grid.transposed();
    std::swap(view.rows, view.cols);
  }
  return view;
}

AxisWords words_along(const std::shared_ptr<const Run>& run, int layer, const Axis& axis, bool of_outputs) {
  if (axis.is_tokens) return [run, layer](Index at) { return literal(run->tokens_at(layer)[at].label); };
  if (!axis.labels.empty()) return [labels = axis.labels](Index at) { return literal(labels[at]); };
  if (!axis.is_vocabulary) return {};
  return [run, of_outputs](Index at) {
    return literal((of_outputs ? output_label : token_label)(run->model->vocabulary, static_cast<TokenId>(at)));
  };
}

float change_of(const MapStage& map, const MapMatrix& matrix) {
  if (!map.run || matrix.kind == MapMatrix::Kind::weight || matrix.ref.head != kAllHeads) return 0;
  switch (matrix.ref.tensor) {
    case Tensor::resid_pre: return map.change(matrix.ref.layer, Hook::resid_pre);
    case Tensor::resid_post:
    case Tensor::final_vector: return map.change(matrix.ref.layer, Hook::resid_post);
    case Tensor::memory: return map.change(map.config.encoder_layers - 1, Hook::resid_post);
    case Tensor::logits:
      return relative_change(map.run->prediction.probabilities, map.run->plain_prediction.probabilities);
    default: {
      const std::optional<Hook> hook = info_of(matrix.ref.tensor).hook;
      return hook ? map.change(matrix.ref.layer, *hook) : 0;
    }
  }
}

}  // namespace llmx
