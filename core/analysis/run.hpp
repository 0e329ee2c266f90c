#pragma once

#include <map>
#include <memory>

#include "core/families/model.hpp"
#include "core/model/flow.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"

namespace llmx {

using ModelPtr = std::shared_ptr<const Model>;

enum class TextOrigin : std::uint8_t {
  opening,   // stands in until an example has been measured for the model
  measured,  // chosen because muting certain heads changes its top word
  listed,    // from the list of examples
  user
};

struct Input {
  std::string text;
  std::optional<std::vector<TokenId>> ids;  // in place of the text
  bool bos = true;
  TextOrigin origin = TextOrigin::opening;
  /// What has been written so far: by an encoder-decoder, from its start token on, or of a chat's reply.
  std::vector<TokenId> decoder_ids = {};
  /// In a chat, the turns before the text, which is the user's. The template then decides about `bos`.
  std::optional<Conversation> chat = {};

  /// A text that is empty is left out, unless it is all that there is.
  Conversation conversation() const;

  bool operator==(const Input&) const = default;
};

/// Where a token of a chat comes from.
enum class TokenSource : std::uint8_t { text, earlier_turn, chat_template, reply };

struct Token {
  TokenId id = 0;
  std::string label;  // as it is shown
  bool starts_word = true;
  bool unknown = false;  // to the sandbox
  bool special = false;  // no part of the text, such as [CLS]
  TokenSource source = TokenSource::text;
  bool is_piece = false;  // of a character whose bytes are in several tokens

  /// Punctuation after a word does not.
  bool continues_word() const {
    return !starts_word && (unknown || is_piece || label.starts_with("·") || label.starts_with("\\x"));
  }
};

/// A token as people read it: no leading space, a dot before a piece that continues a word, and visible white space.
std::string token_label(const Vocabulary& vocabulary, TokenId id);

/// The same for a logit, which in a classifier is a label.
std::string output_label(const Vocabulary& vocabulary, TokenId id);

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

/// Empty for a model with no output head.
struct Prediction {
  Matrix probabilities;  // [1, vocabulary]
  std::vector<Candidate> top;
};

struct RunRequest {
  ModelPtr model;
  Input input;
  Interventions interventions;
  int layer = 0, head = 0;
  /// For the map, which follows one token through every layer.
  bool wants_flow = false;
  std::optional<int> flow_token = {};

  bool operator==(const RunRequest&) const = default;
};

/// One input through one model: as the user has set it, and plain, with no interventions.
struct Run : RunRequest {
  std::vector<Token> text, written;  // the second are a decoder's, after an encoder
  std::vector<Token> tokens, keys;   // of the shown layer; they differ only in cross-attention
  Trace trace, plain_trace;
  Prediction prediction, plain_prediction;
  Mixing mixing;
  Matrix output_change;  // what W^O gives, minus what it gives in the plain run

  // Each is empty in a model that has no such thing.
  Matrix token_vectors, position_vectors, sentence_vectors;  // [tokens, d_model]
  Matrix embedding_sum;                                      // those three, before a norm
  Matrix angles;                                             // [tokens, d_k / 2], within ±π
  Matrix dots, bias, scores;  // [queries, keys] of the chosen head: Q·Kᵀ, the bias for distance, and all together
  Matrix gate;                // [tokens, d_ff]: the activation's output, before it multiplies
  Matrix final_vector;        // [1, d_model]: what meets the unembedding
  Index output_row = 0;
  Flow flow, plain_flow;  // empty until they are added

  const Switches& switches() const { return interventions.switches; }
  /// Unless another is chosen, the token that predicts. With `as_word`, the last word in place of a special token.
  Index followed(std::optional<int> token, bool as_word = false) const;
  /// The same token in a layer of the shown stack. In the other stack of an encoder-decoder, its last.
  Index followed_at(int of_layer, std::optional<int> token) const;
  const std::vector<Token>& tokens_at(int of_layer) const {
    return written.empty() || config().in_encoder(of_layer) ? text : written;
  }
  const std::vector<Token>& keys_at(int of_layer) const {
    return config().is_cross(of_layer) ? text : tokens_at(of_layer);
  }
  Index key_count() const { return std::ssize(keys); }
  bool is_cross() const { return config().is_cross(layer); }
  bool normalizes() const { return switches().normalizes(config()); }
  bool masks() const { return switches().masks(config(), layer); }
  HeadId head_id(int index) const { return config().head(layer, index); }
  const Config& config() const { return model->config(); }
  const LayerConfig& layer_config() const { return config().layers[layer]; }
  Index length() const { return std::ssize(tokens); }
  const LayerTrace& shown_layer() const { return *trace.layers[layer]; }
  float gain(int of_head) const { return interventions.gain(head_id(of_head)); }
};

std::vector<std::string> labels_of(const std::vector<Token>& tokens);

/// A text that the user did not type gets the model's own mask token.
Prompt encode(const Model& model, const Input& input);

/// Reuses what it can of `previous`, which may be null.
Run make_run(const RunRequest& request, const Compute& compute, const Run* previous);
/// Likewise. It takes a moment, unless the trace has had to leave layers out: then as long as the run itself.
void add_flow(Run& run, const Compute& compute, const Run* previous);

}  // namespace llmx
