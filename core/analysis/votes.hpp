#pragma once

#include "core/model/flow.hpp"

namespace llmx {

/// One of the things that add to the row from which the prediction is read.
struct VotingPart {
  enum class Kind : std::uint8_t {
    embedding,  // the token's own vector, with its position
    head,       // with its share of the value bias
    feed_forward,
    biases,  // of W^O, the norms and the logits
    dense,   // what a dense layer before the logits makes of the parts together, and of none alone
    edits,   // what edits of the stream, or of a whole attention layer, change
    cap      // what a cap on the logits takes off their sum
  };

  Kind kind = Kind::embedding;
  HeadId head = {};  // for a feed-forward part, any head of its layer

  /// "9.6", "mlp.9", "embedding", "biases", "dense", "edits" or "cap"
  std::string name() const;
};

/// A part's vote for a word is what it writes, read through every later norm with its scale held, and then through the
/// unembedding. The votes add up to the word's logit. An encoder's parts have none, since only its decoder predicts.
class Votes {
 public:
  /// `flow` is that of measure_output_flow.
  Votes(const Transformer& model, const Interventions& interventions, const Flow& flow, ThreadPool& pool);

  const std::vector<VotingPart>& parts() const { return parts_; }
  /// One for each part.
  Eigen::VectorXf for_word(const Transformer& model, TokenId word) const;

 private:
  std::vector<VotingPart> parts_;
  Matrix writes_;  // [parts, d_model], as the unembedding gets them
};

/// The logits with that head muted too: [1, logits]. Unlike its votes, they show what later parts make of its absence.
Matrix logits_without(const Transformer& model, const Trace& trace, const HeadId& head, const Compute& compute);

}  // namespace llmx
