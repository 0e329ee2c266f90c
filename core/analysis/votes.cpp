#include "core/analysis/votes.hpp"

#include "core/analysis/direct_path.hpp"
#include "core/model/forward.hpp"

namespace llmx {
namespace {

using PartKind = VotingPart::Kind;
constexpr Index kBiasRow = 1;

/// A row of the stream, kept apart by who wrote it.
struct SplitRow {
  void add(const VotingPart& part, const MatrixView& write) {
    writes.row(std::ssize(parts)) = write;
    parts.push_back(part);
  }

  /// Gives to the edits what `whole` has beyond the parts.
  void add_rest(const Eigen::RowVectorXf& whole) {
    if (!contains(parts, PartKind::edits, &VotingPart::kind)) add({PartKind::edits}, Matrix::Zero(1, whole.size()));
    const Eigen::RowVectorXf rest = whole - writes.topRows(std::ssize(parts)).colwise().sum();
    writes.row(std::ranges::find(parts, PartKind::edits, &VotingPart::kind) - parts.begin()) += rest;
  }

  void normalize(const Config& config, const Norm& norm, const Eigen::RowVectorXf& whole) {
    auto own = writes.topRows(std::ssize(parts));
    own = through_held_norm(config, norm, whole, own);
    if (config.has_norm_shifts()) writes.row(kBiasRow) += norm.shift.row(0);
  }

  Matrix writes;  // [room for all parts, d_model]
  std::vector<VotingPart> parts = {};
};

void add_heads(SplitRow& row, const Transformer& model, const Interventions& interventions, int layer,
               const LayerFlow& flow) {
  const Config& config = model.config;
  const BlockWeights& block = model.weights.blocks[layer];
  const bool norms = config.layers[layer].norms_output && interventions.switches.norm;
  const auto written = [&](const Matrix& part) {
    return norms ? through_held_norm(config, block.attention_output_norm, flow[Hook::attn_result], part) : part;
  };
  for (int index = 0; index < config.heads; ++index) {
    const HeadId head = config.head(layer, index);
    row.add({PartKind::head, head}, written(interventions.gain(head) * flow.heads.row(index)));
  }
  if (block.attention.output.bias.size() > 0) row.writes.row(kBiasRow) += written(block.attention.output.bias);
  if (norms && config.has_norm_shifts()) row.writes.row(kBiasRow) += block.attention_output_norm.shift;
}

void add_layer(SplitRow& row, const Transformer& model, const Interventions& interventions, int layer,
               const LayerFlow& flow) {
  const Config& config = model.config;
  const Switches& switches = interventions.switches;
  // An edit of the stream or of attention's output is no part's write, so what it changes gets a vote of its own.
  const auto count_edits = [&](Hook hook) {
    const auto changes_stream = [&](const Edit& edit) {
      return config.layer_of(edit.site.layer) == layer &&
             (edit.site.hook == hook || (edit.site.hook >= Hook::attn_result && edit.site.hook <= Hook::attn_out &&
                                         hook == attention_wiring(config.layers[layer]).sum));
    };
    if (std::ranges::any_of(interventions.edits, changes_stream)) row.add_rest(flow[hook]);
  };
  count_edits(Hook::resid_pre);
  for (const SubLayer& sub : wiring_of(config.layers[layer])) {
    if (!sub.is_added(switches)) row.writes.setZero();
    if (sub.is_attention()) {
      add_heads(row, model, interventions, layer, flow);
    } else {
      row.add({PartKind::feed_forward, config.head(layer, 0)}, flow[sub.output]);
    }
    count_edits(sub.sum);
    if (!sub.norms_sum()) continue;
    if (switches.normalizes(config)) row.normalize(config, sub.norm(model.weights.blocks[layer]), flow[sub.sum]);
    count_edits(sub.leaves);
  }
}

/// A dense layer has an activation, so each part gets what the output loses without it, and the rest goes to none.
void pass_dense_layer(SplitRow& row, const Transformer& model, const Eigen::RowVectorXf& whole, ThreadPool& pool) {
  const Matrix output = read_out(model, whole, pool);
  auto writes = row.writes.topRows(std::ssize(row.parts));
  const Matrix without_each = read_out(model, Matrix((-writes).rowwise() + whole), pool);
  writes = (-without_each).rowwise() + output.row(0);
  row.add({PartKind::dense}, Matrix(output - writes.colwise().sum()));
}

}  // namespace

std::string VotingPart::name() const {
  switch (kind) {
    case PartKind::embedding: return "embedding";
    case PartKind::head: return head.name();
    case PartKind::feed_forward: return fmt::format("mlp.{}", head.block);
    case PartKind::biases: return "biases";
    case PartKind::edits: return "edits";
    case PartKind::cap: return "cap";
    default: return "dense";
  }
}

Votes::Votes(const Transformer& model, const Interventions& interventions, const Flow& flow, ThreadPool& pool) {
  const Config& config = model.config;
  SplitRow row{Matrix::Zero(Index{config.depth()} * (config.heads + 1) + 5, config.d_model)};
  row.add({PartKind::embedding}, (*flow[config.encoder_layers])[Hook::resid_pre]);
  row.add({PartKind::biases}, Matrix::Zero(1, config.d_model));
  for (int layer = config.encoder_layers; layer < config.depth(); ++layer)
    add_layer(row, model, interventions, layer, *flow[layer]);

  const Eigen::RowVectorXf& whole = (*flow.back())[Hook::resid_post];
  if (config.has_dense_head()) {
    pass_dense_layer(row, model, whole, pool);
  } else {
    if (config.has_final_norm()) row.normalize(config, model.weights.final_norm, whole);
    row.writes *= config.output_scale;
  }
  if (config.logit_cap > 0) row.add({PartKind::cap}, Matrix::Zero(1, config.d_model));
  writes_ = row.writes.topRows(std::ssize(row.parts));
  parts_ = std::move(row.parts);
}

Eigen::VectorXf Votes::for_word(const Transformer& model, TokenId word) const {
  const Matrix column = model.unembedding().read_block({0, word, model.config.d_model, 1});
  Eigen::VectorXf votes(writes_.rows());
  for (Index part = 0; part < votes.size(); ++part) votes[part] = writes_.row(part).dot(column.col(0));
  if (model.weights.logit_bias.size() > 0) votes[kBiasRow] += model.weights.logit_bias(0, word);
  if (const float sum = votes.sum(); model.config.logit_cap > 0)
    votes[votes.size() - 1] = capped(Matrix{{sum}}, model.config.logit_cap)(0, 0) - sum;
  return votes;
}

Matrix logits_without(const Transformer& model, const Trace& trace, const HeadId& head, const Compute& compute) {
  TraceRequest request{.prompt = trace.prompt,
                       .interventions = trace.interventions,
                       .focus_layer = model.config.layer_of(head),
                       .byte_limit = 0};
  request.interventions.set_gain(head, 0);
  return make_trace(model, request, compute, &trace).logits;
}

}  // namespace llmx
