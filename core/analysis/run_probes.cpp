#include "core/analysis/run_probes.hpp"

#include <Eigen/Eigenvalues>
#include "core/analysis/deciding_heads.hpp"
#include "core/analysis/votes.hpp"
#include "core/families/worked_model.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx {
namespace {

class ThumbnailRecorder : public Observer {
 public:
  ThumbnailRecorder(const Run& run, const PatternOptions& options)
      : thumbnails(run.config().grid().all().size()),
        config_(run.config()),
        text_(ShownTokens::of(*run.model, run.text, options).display),
        written_(ShownTokens::of(*run.model, run.tokens_at(config_.depth() - 1), options).display) {}

  void on_pattern(int layer, int head, Index /*sequence*/, const Matrix& pattern) override {
    constexpr Index kLargest = 64;
    const PatternDisplay& queries = config_.in_encoder(layer) ? text_ : written_;
    const Matrix shown = queries.apply(pattern, config_.is_cross(layer) ? text_ : queries);
    Matrix& thumbnail = thumbnails[layer * config_.heads + head];
    thumbnail.setZero(std::min(kLargest, shown.rows()), std::min(kLargest, shown.cols()));
    for (Index row = 0; row < shown.rows(); ++row) {
      for (Index col = 0; col < shown.cols(); ++col) {
        float& peak = thumbnail(row * thumbnail.rows() / shown.rows(), col * thumbnail.cols() / shown.cols());
        peak = std::max(peak, shown(row, col));
      }
    }
  }

  std::vector<Matrix> thumbnails;

 private:
  const Config& config_;
  PatternDisplay text_, written_;
};

/// The sandbox's rows keep much of their random start, so it takes whole classes of words to see what they share.
std::vector<WordPlane::Word> names_and_things(const Vocabulary& vocabulary) {
  const sandbox::Corpus corpus(vocabulary);
  std::vector<WordPlane::Word> words;
  for (const sandbox::WordClass& word_class : sandbox::word_classes()) {
    if (word_class.name != "names" && word_class.name != "things") continue;
    for (const std::string_view word : word_class.words) words.push_back({corpus.id(word), words.size()});
  }
  return words;
}

/// The followed word and other long ones, each with its near neighbours. A word that has none is left out.
std::vector<WordPlane::Word> choose_plane_words(const Run& run, Index followed, const Compute& compute) {
  constexpr std::size_t kTried = 10, kAnchors = 4, kNeighbours = 5;
  constexpr float kNear = 0.35F;  // a cosine; below it, words have little to do with each other
  std::vector<Index> order =
      ranked<Index>(run.length(), [&](Index at) { return at == followed ? SIZE_MAX : run.tokens[at].label.size(); });

  std::vector<WordPlane::Word> words;
  const auto is_new = [&](TokenId id) { return !contains(words, id, &WordPlane::Word::id); };
  std::size_t anchors = 0;
  for (const Index at : first_few(order, kTried)) {
    if (anchors == kAnchors || (run.tokens[at].special && at != followed) || !is_new(run.tokens[at].id)) continue;
    const std::size_t anchor = words.size();
    words.push_back({run.tokens[at].id, anchor});
    for (const Neighbour& near : measure_neighbours(run, at, compute)) {
      if (words.size() - anchor <= kNeighbours && near.similarity >= kNear && is_new(near.id))
        words.push_back({near.id, anchor});
    }
    if (words.size() == anchor + 1 && at != followed) {
      words.pop_back();
    } else {
      ++anchors;
    }
  }
  return words;
}

}  // namespace

ShownTokens ShownTokens::of(const Model& model, const std::vector<Token>& tokens, const PatternOptions& options) {
  ShownTokens shown;
  std::vector<TokenId> pieces;
  for (Index at = 0; at < std::ssize(tokens); ++at) {
    const Token& token = tokens[at];
    if (at == 0 && options.hides_first && tokens.size() > 1) {
      shown.display.groups.push_back(-1);
      continue;
    }
    const bool follows_fold = options.folds(tokens, at - 1);
    if (options.folds(tokens, at) && follows_fold && !shown.labels.empty()) {
      shown.last_tokens.back() = at;
    } else if (options.merges_words && token.continues_word() && !shown.labels.empty() && !follows_fold) {
      // Decoded together, pieces of one character make that character.
      pieces.push_back(token.id);
      const std::string word = model.vocabulary.decode(pieces);
      shown.labels.back() = word.substr(word.starts_with(' ') ? 1 : 0);
      shown.last_tokens.back() = at;
    } else {
      pieces = {token.id};
      shown.labels.push_back(options.folds(tokens, at) ? kFolded : token.label);
      shown.last_tokens.push_back(at);
    }
    shown.display.groups.push_back(static_cast<int>(shown.labels.size()) - 1);
  }
  return shown;
}

std::vector<Matrix> measure_overview(const Run& run, const PatternOptions& options, const Compute& compute) {
  ThumbnailRecorder recorder(run, options);
  if (contains(run.trace.layers, nullptr)) {
    forward({*run.model->transformer, Batch(run.trace.prompt), run.interventions, recorder, compute});
    return std::move(recorder.thumbnails);
  }
  compute.pool.for_each(std::ssize(recorder.thumbnails), [&](Index index) {
    const auto layer = static_cast<int>(index / run.config().heads);
    const auto head = static_cast<int>(index % run.config().heads);
    recorder.on_pattern(layer, head, 0, run.trace.layers[layer]->patterns[head]);
  });
  return std::move(recorder.thumbnails);
}

std::vector<Neighbour> measure_neighbours(const Run& run, Index token, const Compute& compute) {
  std::vector<TokenId> among;
  if (run.model->speaks_language()) {  // its other tokens were never trained
    const sandbox::Corpus corpus(run.model->vocabulary);
    for (const sandbox::WordClass& word_class : sandbox::word_classes()) {
      for (const std::string_view word : word_class.words) among.push_back(corpus.id(word));
    }
  }
  return nearest_tokens(*run.model->transformer, run.tokens[token].id, 12, among, compute);
}

WordPlane measure_plane(const Run& run, Index followed, const Compute& compute) {
  const bool speaks_sandbox = run.model->speaks_language();
  WordPlane plane{speaks_sandbox ? names_and_things(run.model->vocabulary)
                                 : choose_plane_words(run, followed, compute)};
  std::vector<TokenId> ids = mapped(plane.words, &WordPlane::Word::id);
  if (ids.size() < 2) return plane;

  // The two principal components of their directions, from the words' products with one another.
  Eigen::MatrixXf rows = token_vectors(*run.model->transformer, ids);
  for (auto row : rows.rowwise()) row.normalize();
  rows.rowwise() -= rows.colwise().mean().eval();
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf> solver(rows.lazyProduct(rows.transpose()).eval());
  const Eigen::VectorXf variances = solver.eigenvalues().cwiseMax(0);  // rising
  const Index last = variances.size() - 1;
  for (Index word = 0; word <= last; ++word) {
    plane.words[word].x = solver.eigenvectors()(word, last) * std::sqrt(variances[last]);
    plane.words[word].y = solver.eigenvectors()(word, last - 1) * std::sqrt(variances[last - 1]);
  }
  plane.share = variances.tail(2).sum() / std::max(1e-9F, variances.sum());
  return plane;
}

SentenceAnswers answer_worked_sentences(const Model& model, const Interventions& interventions,
                                        const Compute& compute) {
  SentenceAnswers answers;
  for (const worked::Sentence& sentence : worked::sentences()) {
    const Trace trace =
        make_trace(*model.transformer, {model.vocabulary.encode(sentence.text, false), interventions}, compute);
    const std::vector<Candidate> top = top_candidates(trace.logits, 2);
    answers.push_back(top[0].logit - top[1].logit > 1e-4F ? std::optional(top[0].id) : std::nullopt);
  }
  return answers;
}

int count_right(const SentenceAnswers& answers) {
  const std::vector<worked::Sentence> sentences = worked::sentences();
  int right = 0;
  for (std::size_t at = 0; at < answers.size(); ++at) right += static_cast<int>(answers[at] == sentences[at].answer);
  return right;
}

HeadEffects measure_head_effects(const Run& run, int heads_at_once, const Compute& compute,
                                 const std::function<void(HeadEffects)>& publish) {
  const Transformer& model = *run.model->transformer;
  const TokenId word = run.plain_prediction.top[0].id;
  const auto log_probability = [&](const Matrix& logits) {
    return logits(0, word) - logits.maxCoeff() - std::log((logits.array() - logits.maxCoeff()).exp().sum());
  };
  HeadEffects result{word,
                     run.prediction.probabilities(0, word),
                     estimate_muting(model, run.trace.prompt, run.interventions, word, compute),
                     {}};
  const auto effect = [&](const HeadId& head) -> float& {
    return result.effects(model.config.layer_of(head), head.index);
  };
  const auto sort = [&](std::vector<HeadId>& heads) {
    std::ranges::stable_sort(heads, std::greater(), [&](const HeadId& head) { return std::abs(effect(head)); });
  };
  std::vector<HeadId> by_estimate = model.config.grid().all();
  sort(by_estimate);
  for (const HeadId& head : by_estimate) {
    effect(head) = log_probability(logits_without(model, run.trace, head, compute)) - log_probability(run.trace.logits);
    result.measured.push_back(head);
    sort(result.measured);
    if (result.measured.size() % heads_at_once == 0) publish(result);
  }
  return result;
}

Index linked_token(const Run& run, Index from, const std::optional<int>& chosen) {
  if (chosen && *chosen < run.key_count()) return *chosen;
  Eigen::RowVectorXf attention = run.shown_layer().patterns[run.head].row(from);
  if (run.keys[0].special || run.config().depth() > 1) attention[0] = 0;  // where idle heads look
  if (!run.is_cross()) attention[from] = 0;
  Index key = 0;
  attention.maxCoeff(&key);
  return key;
}

std::pair<Index, Index> tokens_to_swap(const Run& run, const std::optional<std::pair<int, int>>& chosen) {
  const Index last = run.length() - 1;
  if (chosen && chosen->first <= last && chosen->second <= last) return *chosen;
  if (last < 3 || run.is_cross()) return {0, std::min<Index>(1, last)};
  // The token that predicts stays where it is, and so do those at the two ends.
  const Index reader = run.followed({});
  Eigen::RowVectorXf weights = run.plain_trace.layers[run.layer]->patterns[run.head].row(reader);
  weights[0] = weights[reader] = weights[last] = -1;
  Index looked_at = 0;
  weights.maxCoeff(&looked_at);
  const Index far = looked_at > last / 2 ? 1 : last - 1;
  return {looked_at, far != reader ? far : far + (far == 1 ? 1 : -1)};
}

SwapResult measure_swap(const Run& run, std::pair<Index, Index> swapped, const Compute& compute) {
  const Transformer& model = *run.model->transformer;
  Prompt other = run.trace.prompt;
  std::vector<TokenId>& ids = run.config().in_encoder(run.layer) ? other.source : other.ids;
  std::swap(ids[swapped.first], ids[swapped.second]);
  SwapResult result{swapped, {}};
  Interventions interventions = run.interventions;
  for (std::size_t i = 0; i < 2; ++i) {
    interventions.switches.position = i == 0;
    const auto logits_for = [&](const Prompt& prompt) {
      return logits_of(model,
                       forward(model, Batch(prompt), interventions, compute).row(output_row(model.config, prompt.ids)),
                       compute.pool);
    };
    const Matrix before = logits_for(run.trace.prompt);
    const Matrix after = logits_for(other);
    const Candidate top = top_candidates(before, 1).front();
    result.cases.at(i) = {top,
                          {top.id, after(0, top.id), softmax_rows(after)(0, top.id)},
                          top_candidates(after, 1).front().id,
                          (softmax_rows(before) - softmax_rows(after)).cwiseAbs().sum() / 2};
  }
  return result;
}

}  // namespace llmx
