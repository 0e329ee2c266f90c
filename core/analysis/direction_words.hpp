#pragma once

#include "core/families/model.hpp"
#include "core/model/directions.hpp"

namespace llmx {

/// What a direction says. The tokens at its two ends are those whose logits it raises and lowers most, when it is read
/// as the last layer's output would be.
struct DirectionWords {
  Site site;
  float strength = 0;
  struct End {
    std::vector<TokenId> tokens;  // the furthest first
    /// Their mean score, in standard deviations over the vocabulary. 0 if the direction has no path to a logit.
    float clarity = 0;
    /// Whether that is well above what random directions reach in this model. If not, the tokens mean nothing.
    bool is_clear = false;
  };
  End words = {}, opposite = {};  // the first is the clearer, unless a search has asked for the other
  float sign = 1;                 // −1 if `words` is the end that a negative amount writes
  /// A token's score is its column of the unembedding times `probe`, less `mean`.
  Eigen::RowVectorXf probe = {};
  float mean = 0;

  float clarity() const { return std::max(words.clarity, opposite.clarity); }
  bool is_clear() const { return words.is_clear || opposite.is_clear; }
  void swap_ends();
};

/// How many of each head's directions are read when a whole model is searched.
constexpr int kDirectionsSearched = 16;

/// The strongest `count` directions of each of the heads, in that order.
std::vector<DirectionWords> read_directions(const Transformer& model, std::span<const HeadId> heads, int count,
                                            const Compute& compute);

/// The same for any rows that are written to the stream. `words` is the end that a row itself raises.
std::vector<DirectionWords> read_writes(const Transformer& model, const Matrix& writes, const Compute& compute);

void sort_clearest_first(std::vector<DirectionWords>& directions);

/// The token of a word as it stands after a space, or else of a label. Throws an Error unless it is one token with a
/// logit.
TokenId token_of_word(const Model& model, const std::string& word);
/// Of words with commas or spaces between them.
std::vector<TokenId> tokens_of_words(const Model& model, std::string_view list);

struct DirectionMatch {
  DirectionWords direction;  // with the first list at the end of its `words`
  float separation;          // between the lists' mean scores, in standard deviations
};

/// The `count` directions that best tell the two lists apart. An empty `against` stands for the whole vocabulary.
std::vector<DirectionMatch> match_directions(const Transformer& model, std::span<const DirectionWords> directions,
                                             std::span<const TokenId> about, std::span<const TokenId> against,
                                             std::size_t count);

/// Tokens as each stands alone after the first block, or for that block's own heads, before it. After Wang et al.
class LoneTokens {
 public:
  LoneTokens(const Model& model, std::span<const TokenId> ids, const Compute& compute);
  /// What the head writes if it attends to one of them alone: [tokens, d_model].
  Matrix written_by(const HeadId& head, ThreadPool& pool) const;

 private:
  const Transformer& model_;
  Matrix embedded_, after_first_block_;  // [tokens, d_model]
};

struct Lookup {
  std::vector<TokenId> promotes, suppresses;  // the furthest first
};

/// Throws an Error for a model in which the head does not read and write one stream of words.
Lookup look_up(const Model& model, const HeadId& head, const std::string& word, int count, const Compute& compute);

}  // namespace llmx
