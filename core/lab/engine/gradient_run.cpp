#include "core/lab/engine/gradient_run.hpp"

#include "core/model/forward.hpp"

namespace llmx::lab {

GradientRun::GradientRun(const Replacements& chunk, const Continuation& rest, std::set<Hook> more, Matrix embedding)
    : recorder_(chunk.tokenized.model().config(), rest.batch.sequences(), std::move(more)),
      pass_(rest.pass(recorder_, chunk.background())) {
  score(chunk.tokenized, chunk.chunk, rest.read, std::move(embedding));
}

GradientRun::GradientRun(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Batch& whole,
                         const Interventions& interventions, const Compute& compute)
    : recorder_(tokenized.model().config(), whole.sequences(), {Hook::z}),
      pass_{*tokenized.model().transformer, whole, interventions, recorder_, compute} {
  require_memory_for_gradients(tokenized.model().config(), whole);
  score(tokenized, chunk, TokenizedPrompts::rows_read(chunk), {});
}

void GradientRun::score(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                        std::span<const Index> read, Matrix embedding) {
  const Matrix stream = run_layers(pass_, 0, embedding.size() > 0 ? std::move(embedding) : embed(pass_));
  Matrix at_rows_read;
  std::tie(at_rows_read, scores) =
      tokenized.gradient_of(chunk, Matrix(stream(read, Eigen::placeholders::all)), pass_.compute.pool);
  gradient.setZero(stream.rows(), stream.cols());
  gradient(read, Eigen::placeholders::all) = at_rows_read;
}

}  // namespace llmx::lab
