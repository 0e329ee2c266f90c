#include "core/analysis/deciding_heads.hpp"

#include <algorithm>
#include <set>

#include "core/analysis/direct_path.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"
#include "core/model/trace.hpp"

namespace llmx {
namespace {

constexpr std::size_t kLargestGroup = 8;
constexpr std::size_t kLargestGroupInOneLayer = 4;
/// The new top word must lead by this many logits, so that the swap is plain to see.
constexpr float kClearLead = 0.15F;

/// Heads by how much their contribution raises the top word's logit above its rivals', most first.
std::vector<HeadId> rank_by_push(const Transformer& model, const Prompt& prompt, const std::vector<Candidate>& top,
                                 const Compute& compute) {
  const Config& config = model.config;
  const auto column = [&](const Candidate& word) {
    return model.unembedding().read_block({0, word.id, config.d_model, 1});
  };
  Matrix direction = column(top[0]) * static_cast<float>(top.size() - 1);
  for (std::size_t rival = 1; rival < top.size(); ++rival) direction -= column(top[rival]);

  const Interventions none;
  DirectPaths paths(model, none, {output_row(config, prompt.ids)});
  forward({model, Batch(prompt), none, paths, compute});
  std::vector<std::pair<float, HeadId>> pushes;
  for (const HeadId& head : config.grid().all())
    pushes.emplace_back(paths.write_of(head, 0, compute.pool).row(0).dot(direction.col(0)), head);
  std::ranges::sort(pushes, std::greater());
  std::vector<HeadId> ranking;
  for (const auto& [push, head] : pushes) {
    if (push > 0) ranking.push_back(head);
  }
  return ranking;
}

}  // namespace

Matrix estimate_muting(const Transformer& model, const Prompt& prompt, const Interventions& interventions,
                       TokenId token, const Compute& compute) {
  const Config& config = model.config;
  const Batch batch(prompt);
  require_memory_for_gradients(config, batch);
  GradientRecorder recorder(config, 1, {Hook::z});
  const Pass pass{model, batch, interventions, recorder, compute};
  const Matrix stream = forward(pass);

  const Index row = output_row(config, prompt.ids);
  const Matrix slope = output_column(model, stream.row(row), token, compute.pool) -
                       mean_output_columns(model, logits_of(model, stream.row(row), compute.pool), compute.pool);
  Matrix d_stream = Matrix::Zero(stream.rows(), stream.cols());
  d_stream.row(row) = read_out_backward(model, stream.row(row), slope, compute.pool);

  Matrix effects(config.depth(), config.heads);
  run_backward(pass, recorder.layers, std::move(d_stream), [&](int layer, Hook hook, const Matrix& gradient) {
    if (hook != Hook::z) return;
    const Matrix terms = recorder.layers[layer][Hook::z].cwiseProduct(gradient);
    for (int head = 0; head < config.heads; ++head)
      effects(layer, head) = -terms.middleCols(config.head_offset(head), config.d_k).sum();
  });
  return effects;
}

std::optional<DecidingHeads> find_deciding_heads(const Transformer& model, const Prompt& prompt,
                                                 const Compute& compute) {
  if (!model.config.predicts() || model.config.logits() < 2) return std::nullopt;
  const Trace whole = make_trace(model, {prompt}, compute);
  const std::vector<Candidate> top = top_candidates(whole.logits, 4);
  const std::vector<HeadId> ranking = rank_by_push(model, prompt, top, compute);

  const auto confirm = [&](const std::vector<HeadId>& heads) -> std::optional<DecidingHeads> {
    TraceRequest request{prompt};
    for (const HeadId& head : heads) request.interventions.set_gain(head, 0);
    const Matrix logits = make_trace(model, request, compute, &whole).logits;
    const Candidate after = top_candidates(logits, 1).front();
    if (after.logit < logits(0, top[0].id) + kClearLead) return std::nullopt;
    return DecidingHeads{heads, top[0], after};
  };
  const auto grow = [&](std::optional<int> layer, std::size_t largest) -> std::optional<DecidingHeads> {
    std::vector<HeadId> group;
    for (const HeadId& head : ranking) {
      if (group.size() == largest || (layer && model.config.layer_of(head) != *layer)) continue;
      group.insert(std::ranges::upper_bound(group, head), head);
      if (auto found = confirm(group)) return found;
    }
    return std::nullopt;
  };

  std::optional<DecidingHeads> found;
  std::set<int> tried;
  for (std::size_t i = 0; !found && i < std::min(kLargestGroup, ranking.size()); ++i) {
    const int layer = model.config.layer_of(ranking[i]);
    if (tried.insert(layer).second) found = grow(layer, kLargestGroupInOneLayer);
  }
  if (!found) found = grow(std::nullopt, kLargestGroup);

  // Drop every member that the others can do without.
  for (std::size_t i = 0; found && found->heads.size() > 1 && i < found->heads.size();) {
    std::vector<HeadId> fewer = found->heads;
    fewer.erase(fewer.begin() + static_cast<Index>(i));
    if (auto smaller = confirm(fewer)) {
      found = std::move(smaller);
    } else {
      ++i;
    }
  }
  return found;
}

}  // namespace llmx
