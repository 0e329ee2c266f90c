#include "core/lab/engine/gradient_run.hpp"

#include "core/model/forward.hpp"

namespace llmx::lab {

GradientRun::GradientRun(const Replacements& chunk, const Continuation& rest, std::set<Hook> more, Matrix embedding)
    : recorder_(chunk.tokenized.model().config(), rest.batch.sequences(), std::move(more)),
      pass_(rest.pass(recorder_, chunk.background())) {
  const Matrix stream = run_layers(pass_, 0, embedding.size() > 0 ? std::move(embedding) : embed(pass_));
  Matrix at_rows_read;
  std::tie(at_rows_read, scores) =
      chunk.tokenized.gradient_of(chunk.chunk, Matrix(stream(rest.read, Eigen::placeholders::all)), chunk.compute.pool);
  gradient.setZero(stream.rows(), stream.cols());
  gradient(rest.read, Eigen::placeholders::all) = at_rows_read;
}

}  // namespace llmx::lab
