#pragma once

#include "core/analysis/probes.hpp"
#include "core/analysis/run.hpp"

/// Measurements on a run that only one step shows.
namespace llmx {

/// For the display of attention only.
struct PatternOptions {
  bool merges_words = false;
  bool hides_first = false;
  bool shows_template = false;  // of a chat

  /// The last token, which predicts, is never folded away.
  bool folds(const std::vector<Token>& tokens, Index at) const {
    return !shows_template && at >= 0 && at + 1 < std::ssize(tokens) && tokens[at].source == TokenSource::chat_template;
  }

  bool operator==(const PatternOptions&) const = default;
};

/// A run's tokens as a pattern shows them: pieces merged into words, a chat's template folded, or the first token
/// hidden.
struct ShownTokens {
  static constexpr const char* kFolded = "⋯";

  PatternDisplay display;
  std::vector<std::string> labels;
  std::vector<Index> last_tokens;  // for each label, its last piece

  static ShownTokens of(const Model& model, const std::vector<Token>& tokens, const PatternOptions& options);
  bool alters() const { return labels.size() != display.groups.size(); }
  /// The row of a token; the first row for one that is hidden.
  Index row_of(Index token) const { return std::max(0, display.groups[token]); }
};

/// Every head's pattern, [layer·h + head], shrunk to at most 64 a side with its peaks kept.
std::vector<Matrix> measure_overview(const Run& run, const PatternOptions& options, const Compute& compute);

std::vector<Neighbour> measure_neighbours(const Run& run, Index token, const Compute& compute);

/// Some words' rows, seen from the side that spreads them out most.
struct WordPlane {
  struct Word {
    TokenId id = 0;
    std::size_t anchor = 0;  // the word of the text whose neighbour it is; itself, if it is no neighbour
    float x = 0, y = 0;
  };
  std::vector<Word> words;
  float share = 0;  // of their variance that the plane keeps
};
WordPlane measure_plane(const Run& run, Index followed, const Compute& compute);

/// For each of worked::sentences(), the word that wins; none where the best two tie.
using SentenceAnswers = std::vector<std::optional<TokenId>>;
SentenceAnswers answer_worked_sentences(const Model& model, const Interventions& interventions, const Compute& compute);
int count_right(const SentenceAnswers& answers);

/// What muting each head would do to the log-probability of the word that the model predicts as trained.
struct HeadEffects {
  TokenId word = 0;
  float probability = 0;         // as it is now
  Matrix effects;                // [layers, heads]; until a head is measured, estimated by gradient
  std::vector<HeadId> measured;  // the largest first
};
/// Measures every head, since the estimate is poor for muting. It starts with the largest estimates, and publishes
/// after each few.
HeadEffects measure_head_effects(const Run& run, int heads_at_once, const Compute& compute,
                                 const std::function<void(HeadEffects)>& publish);

/// The token that links go to: the learner's choice, or else the earlier word that the chosen head looks at most.
Index linked_token(const Run& run, Index from, const std::optional<int>& chosen);

/// The prediction before and after two tokens trade places.
struct SwapResult {
  std::pair<Index, Index> swapped;
  struct Case {
    Candidate before, after;  // the top word before the swap, and the same word after it
    TokenId top_after;
    float moved;  // the share of the probability that went to other words
  };
  std::array<Case, 2> cases;  // with position, and without
};

/// The learner's choice, or else the token that the chosen head looks at and one far from it.
std::pair<Index, Index> tokens_to_swap(const Run& run, const std::optional<std::pair<int, int>>& chosen);
SwapResult measure_swap(const Run& run, std::pair<Index, Index> swapped, const Compute& compute);

}  // namespace llmx
