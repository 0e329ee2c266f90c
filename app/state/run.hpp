#pragma once

#include <map>
#include <memory>

#include "app/state/scene.hpp"
#include "core/families/model.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"

namespace llmx {

using ModelPtr = std::shared_ptr<const Model>;

struct Token {
  TokenId id = 0;
  std::string label;  // as it is shown
  bool starts_word = true;
  bool unknown = false;  // to the sandbox

  /// Punctuation after a word does not.
  bool continues_word() const {
    return !starts_word && (unknown || label.starts_with("·") || label.starts_with("\\x"));
  }
};

/// A token as people read it: no leading space, a dot before a piece that continues a word, and visible white space.
std::string token_label(const Vocabulary& vocabulary, TokenId id);

/// How one layer's heads add up to its output.
struct Mixing {
  /// A head's contribution at gain 1, as its root-mean-square length for a token.
  std::vector<float> sizes;
  /// [head, d_model]: how much of each output column comes from each head, with its gain.
  Matrix shares;
  /// With their gains. Every head of up to four; otherwise the chosen one and the two largest others.
  std::map<int, Matrix> contributions;
  Matrix other_contributions;  // the sum of the rest; empty if there are none
  float sum_error = 0;         // between Σ contributions + bias and the layer's output
};

Mixing measure_mixing(const Transformer& model, const Trace& trace, int layer, int chosen_head, ThreadPool& pool);

struct Prediction {
  Matrix probabilities;  // [1, vocabulary]
  std::vector<Candidate> top;
};

struct RunRequest {
  ModelPtr model;
  Input input;
  Interventions interventions;
  int layer = 0, head = 0;

  /// Whatever the model does not have is clamped or left out.
  static RunRequest of(const ModelPtr& model, const Setup& setup);
  bool operator==(const RunRequest&) const = default;
};

/// One input through one model: as the user has set it, and plain, with no interventions.
struct Run : RunRequest {
  std::vector<Token> tokens;
  Trace trace, plain_trace;
  Prediction prediction, plain_prediction;
  Mixing mixing;
  Matrix output_change;  // the layer's attention output minus the plain one

  Matrix token_vectors;  // [tokens, d_model], before the positions are added
  Matrix dots, scores;   // [queries, keys] of the chosen head: Q·Kᵀ, and the same scaled and masked
  Matrix final_vector;   // [1, d_model]: the last token after the final norm

  const Switches& switches() const { return interventions.switches; }
  /// The last token, unless another is chosen.
  Index followed(std::optional<int> token) const {
    return std::clamp<Index>(token.value_or(length() - 1), 0, length() - 1);
  }
  const Config& config() const { return model->config(); }
  Index length() const { return std::ssize(tokens); }
  const LayerTrace& shown_layer() const { return *trace.layers[layer]; }
  float gain(int of_head) const { return interventions.gain({layer, of_head}); }
};

std::vector<TokenId> encode(const Model& model, const Input& input);

/// Reuses what it can of `previous`, which may be null.
Run make_run(const RunRequest& request, const Compute& compute, const Run* previous);

}  // namespace llmx
