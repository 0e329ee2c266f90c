#pragma once

#include "core/model/flow.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"

/// Small measurements that the lesson shows.
namespace llmx {

struct Neighbour {
  TokenId id;
  float similarity;  // the cosine between the two embeddings
};

float embedding_similarity(const Transformer& model, TokenId a, TokenId b);
/// Nearest first, without the token itself. `among` limits the search; empty means the whole vocabulary.
std::vector<Neighbour> nearest_tokens(const Transformer& model, TokenId id, int count,
                                      const std::vector<TokenId>& among, const Compute& compute);

/// Attention with fresh weights at one d_k. Index 0 is without the scale and 1 with it.
struct ScalePoint {
  int d_k;
  std::array<float, 2> variance;
  /// The trace of the softmax's Jacobian, Σ p(1 − p): near 0, no gradient gets through.
  std::array<float, 2> gradient;
};

std::vector<ScalePoint> measure_scale(const Compute& compute);

/// One random query against a few random keys, each of `d_k` numbers that are +1 or −1. A wider one has the same first
/// numbers. Row 0 of the shares is without the scale, and row 1 with it.
struct WidthTrial {
  Eigen::RowVectorXf dots;
  Matrix shares;                         // [2, keys]
  std::array<float, 2> largest_share{};  // on average, over many such draws
};

WidthTrial try_width(int d_k, Index keys);

/// What the model would predict if it stopped here.
struct LensReading {
  int layer;             // -1 before the first block
  bool after_attention;  // halfway through the block
  std::vector<Candidate> top;
  float final_probability;  // of the token that wins in the end
};

/// For the token that the prediction is read from. A model of up to four blocks is also read halfway through each.
std::vector<LensReading> logit_lens(const Transformer& model, const Trace& trace, int top, const Compute& compute);

/// How a pattern is shown. The model is not changed.
struct PatternDisplay {
  /// For each token, the row and column that it goes to, or -1 if it is hidden.
  std::vector<int> groups;

  /// Merged keys add up and merged queries average. Rows are scaled back to a sum of 1 when a key is hidden.
  Matrix apply(const Matrix& pattern, const PatternDisplay& keys) const;
};

struct HeadLink {
  HeadId head;
  float attention = 0;
};

/// Every head of `stack`, by how much token `from` attends to token `to`, strongest first. Both must exist there.
std::vector<HeadLink> find_links(const Transformer& model, const Trace& trace, Stack stack, Index from, Index to,
                                 const Compute& compute);

}  // namespace llmx
