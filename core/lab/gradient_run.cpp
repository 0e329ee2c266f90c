#include "core/lab/gradient_run.hpp"

#include "core/base/system.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {

void GradientRecorder::on_activation(int layer, Hook hook, const Matrix& values) {
  const bool is_kept = is_needed_for_gradients(config_, hook) || more_.contains(hook);
  // The base class makes room for the patterns when it is shown Q.
  if (is_kept || hook == Hook::q) LayerRecorder::on_activation(layer, hook, values);
}

void require_memory_for_gradients(const Config& config, const Batch& batch, double more_bytes) {
  double values = 0;
  for (Index sequence = 0; sequence < batch.sequences(); ++sequence) {
    const auto tokens = static_cast<double>(batch.length(sequence) + batch.rows(true).length(sequence));
    values += tokens * (3.0 * config.d_model + 5.0 * config.concat_width() + 3.0 * config.d_ff + config.heads * tokens);
  }
  require_memory(sizeof(float) * values * config.layers + more_bytes, "Following gradients through these prompts");
}

GradientRun::GradientRun(const Replacements& chunk, const Continuation& rest, std::set<Hook> more,
                         const Compute& compute, Matrix embedding)
    : recorder_(chunk.tokenized.model().config(), rest.batch.sequences(), std::move(more)),
      pass_(rest.pass(recorder_, chunk.background(), compute)) {
  const Matrix stream = run_layers(pass_, 0, embedding.size() > 0 ? std::move(embedding) : embed(pass_));
  Matrix at_rows_read;
  std::tie(at_rows_read, scores) =
      chunk.tokenized.gradient_of(chunk.chunk, Matrix(stream(rest.read, Eigen::placeholders::all)), compute.pool);
  gradient.setZero(stream.rows(), stream.cols());
  gradient(rest.read, Eigen::placeholders::all) = at_rows_read;
}

}  // namespace llmx::lab
