#include "core/sandbox/snapshot.hpp"

#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"
#include "core/model/replies.hpp"
#include "core/model/trace.hpp"

namespace llmx::sandbox {
namespace {

struct Marks {
  float loss = 0, accuracy = 0;
};

Marks mark(const Transformer& model, const DrawExample& draw, Random random, Split split, const Compute& compute) {
  constexpr int kMarked = 32;
  Batch batch;
  std::vector<TokenId> targets;
  for (int count = 0; count < kMarked; ++count) {
    const TrainingExample example = draw(random, split);
    batch.add(example.ids);
    append(targets, example.targets);
  }
  Matrix logits = logits_of(model, forward(model, batch, {}, compute), compute.pool);
  const auto count = static_cast<float>(targets.size() - std::ranges::count(targets, kNoTarget));
  double loss = 0;
  int right = 0;
  for (Index row = 0; row < logits.rows(); ++row) {
    if (targets[row] == kNoTarget) continue;
    const float own = logits(row, targets[row]);
    right += static_cast<int>(own == logits.row(row).maxCoeff());
    loss += kernels::softmax(row_span(logits, row)) - own;
  }
  return {std::max(0.0F, static_cast<float>(loss) / count), right / count};
}

std::string sample_of(const Transformer& model, const Curriculum& curriculum, const Compute& compute) {
  constexpr Sampling kCareful{.temperature = 0.8F, .top_k = 20};
  const auto& [ids, start] = curriculum.example;
  std::array<Reply, 1> reply;
  write_replies(
      model,
      {std::vector(ids.begin(), ids.begin() + start), curriculum.sample_length, curriculum.vocabulary.end_tokens,
       curriculum.samples_at_random ? std::optional(kCareful) : std::nullopt},
      reply, compute);
  return curriculum.vocabulary.decode(reply[0].ids);
}

}  // namespace

Snapshot look_at(const Transformer& model, const Curriculum& curriculum, int step, Random first_batch,
                 const Compute& compute) {
  std::array<Marks, 2> marks;
  compute.pool.for_each(2, [&](Index side) {
    marks.at(side) = side == 0 ? mark(model, curriculum.draw, first_batch, Split::training, compute)
                               : mark(model, curriculum.draw, Random(0), Split::unseen, compute);
  });
  Snapshot snapshot{step, marks[0].loss, marks[1].loss, marks[1].accuracy, sample_of(model, curriculum, compute)};
  const auto shown = first_few(curriculum.example.ids, Snapshot::kMostTokens);
  LayerRecorder recorder(model.config, 1);
  forward({model, Batch(std::vector(shown.begin(), shown.end())), Interventions(), recorder, compute});
  for (const LayerTrace& layer : recorder.layers)
    append(snapshot.patterns, first_few(layer.patterns, Snapshot::kMostHeads));
  return snapshot;
}

}  // namespace llmx::sandbox
