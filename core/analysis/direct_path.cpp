#include "core/analysis/direct_path.hpp"

#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"

namespace llmx {

Matrix through_held_norm(const Config& config, const Norm& norm, const MatrixView& whole, Matrix parts) {
  const bool centres = !config.rms_norm;
  const float spread = std::sqrt((whole.array() - (centres ? whole.mean() : 0)).square().mean() + config.norm_epsilon);
  for (auto part : parts.rowwise())
    part = (part.array() - (centres ? part.mean() : 0)) / spread * norm.scale.row(0).array();
  return parts;
}

DirectPaths::DirectPaths(const Transformer& model, const Interventions& interventions, std::vector<Index> rows)
    : model_(model), interventions_(interventions), rows_(std::move(rows)) {}

void DirectPaths::on_activation(int layer, Hook hook, const Matrix& values) {
  const bool is_needed = hook == Hook::z || hook == Hook::attn_result || hook == Hook::attn_sum ||
                         hook == Hook::mlp_sum || hook == Hook::resid_post;
  if (is_needed && !model_.config.in_encoder(layer)) kept_[{layer, hook}] = values(rows_, Eigen::placeholders::all);
}

Matrix DirectPaths::write_of(const HeadId& head, Index which, ThreadPool& pool) const {
  const Config& config = model_.config;
  const Weights& weights = model_.weights;
  if (head.stack == Stack::encoder) return Matrix::Zero(1, config.d_model);
  const auto row = [&](int layer, Hook hook) { return kept_.at({layer, hook}).row(which); };
  const int own = config.layer_of(head);
  Matrix write = interventions_.gain(head) * head_contribution(model_, interventions_, head, row(own, Hook::z), pool);
  if (config.layers[own].norms_output && interventions_.switches.norm)
    write = through_held_norm(config, weights.blocks[own].attention_output_norm, row(own, Hook::attn_result), write);
  for (int layer = own; layer < config.depth(); ++layer) {
    for (const SubLayer& sub : wiring_of(config.layers[layer])) {
      if (sub.norms_sum() && interventions_.switches.norm)
        write = through_held_norm(config, sub.norm(weights.blocks[layer]), row(layer, sub.sum), write);
    }
  }
  const Matrix stream = row(config.depth() - 1, Hook::resid_post);
  if (config.has_dense_head()) return read_out(model_, stream, pool) - read_out(model_, stream - write, pool);
  if (!config.has_final_norm()) return write;
  return config.output_scale * through_held_norm(config, weights.final_norm, stream, write);
}

std::vector<std::pair<TokenId, float>> promoted_tokens(const Transformer& model, const Matrix& write, int count,
                                                       ThreadPool& pool) {
  Matrix logits = model.unembedding().multiply(write, Matrix(), pool);
  logits.array() -= logits.mean();
  std::vector<std::pair<TokenId, float>> tokens;
  for (const Candidate& token : top_candidates(logits, count)) {
    if (token.logit > 0) tokens.emplace_back(token.id, token.logit);
  }
  return tokens;
}

}  // namespace llmx
