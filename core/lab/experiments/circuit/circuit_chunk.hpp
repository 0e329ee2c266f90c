#pragma once

#include "core/lab/engine/continuation.hpp"
#include "core/lab/experiments/circuit/circuit_graph.hpp"

namespace llmx::lab {

class GradientRun;

/// One chunk of prompts and their corrupted twins, from the first token in which they differ.
class CircuitChunk {
 public:
  CircuitChunk(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Compute& compute);

  static constexpr int kSteps = 5;
  /// Attribution patching with integrated gradients: [the chunk's prompts, the graph's edges]. Calls `on_step` after
  /// each of its kSteps.
  Matrix score_edges(const CircuitGraph& graph, const std::function<void()>& on_step) const;

  Scores run_whole_model() const;
  /// Along these edges the receivers hear this run, and along all others the corrupted one. If `edits` is given, it
  /// gets those that make an ordinary run of the chunk the same.
  Scores run_circuit(std::span<const Edge> edges, std::vector<Edit>* edits = nullptr) const;

 private:
  Matrix corrupted(int layer, Hook hook) const { return rest_.rows_of(layer, chunk_.donors()[hook][layer]); }
  /// What a sender writes to the stream beyond what it wrote in the corrupted run, given its layer's activation.
  Matrix change_of(const Site& sender, const Matrix& activation) const;
  /// [senders, tokens · d_model]
  Matrix changes_of(const CircuitGraph& graph, const GradientRun& clean) const;
  /// The gradient at a receiver's own copy of the stream, from that at its activation.
  Matrix gradient_at_stream(const GradientRun& run, const Site& receiver, const Matrix& gradient) const;
  const Linear& projection_of(const Site& receiver) const;

  const Transformer& model_;
  const Compute& compute_;
  Ablator ablator_;
  Replacements chunk_;
  Continuation rest_;
};

}  // namespace llmx::lab
