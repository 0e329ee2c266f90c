#pragma once

#include "core/lab/engine/continuation.hpp"
#include "core/model/gradient.hpp"

namespace llmx::lab {

/// A run of a chunk, with its background, from which the gradient of each prompt's metric can be followed back.
class GradientRun {
 public:
  /// `embedding` takes the place of the first layer's input, unless it is empty.
  GradientRun(const Replacements& chunk, const Continuation& rest, std::set<Hook> more, Matrix embedding = {});

  /// A plain run, with those interventions. `whole` is the chunk's batch.
  GradientRun(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Batch& whole,
              const Interventions& interventions, const Compute& compute);

  const Matrix& activation(int layer, Hook hook) const { return recorder_.layers[layer][hook]; }
  /// From `start`, a gradient at the stream after the last block, down to layer `first`.
  void backward(Matrix start, const GradientListener& listener, int first = 0) const {
    run_backward(pass_, recorder_.layers, std::move(start), listener, first);
  }

  Scores scores;
  Matrix gradient;  // of the metric, at the stream after the last block

 private:
  void score(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, std::span<const Index> read,
             Matrix embedding);

  GradientRecorder recorder_;
  Pass pass_;
};

}  // namespace llmx::lab
