#include "app/state/probes.hpp"

#include "core/model/forward.hpp"
#include "core/sandbox/corpus.hpp"

namespace llmx {
namespace {

class ThumbnailKeeper : public Observer {
 public:
  ThumbnailKeeper(const Config& config, lab::PatternDisplay display)
      : thumbnails(static_cast<std::size_t>(config.layers) * config.heads),
        heads_(config.heads),
        display_(std::move(display)) {}

  void on_pattern(const HeadId& head, Index /*sequence*/, const Matrix& pattern) override {
    constexpr Index kLargest = 64;
    const Matrix shown = display_.apply(pattern);
    const Index side = std::min(kLargest, shown.rows());
    Matrix& thumbnail = thumbnails[head.layer * heads_ + head.index];
    thumbnail.setZero(side, side);
    for (Index row = 0; row < shown.rows(); ++row) {
      for (Index col = 0; col < shown.cols(); ++col) {
        float& peak = thumbnail(row * side / shown.rows(), col * side / shown.cols());
        peak = std::max(peak, shown(row, col));
      }
    }
  }

  std::vector<Matrix> thumbnails;

 private:
  int heads_;
  lab::PatternDisplay display_;
};

}  // namespace

ShownTokens ShownTokens::of(const Run& run, const PatternOptions& options) {
  ShownTokens shown;
  Index word_start = 0;
  for (Index at = 0; at < run.length(); ++at) {
    const Token& token = run.tokens[at];
    if (at == 0 && options.hides_first && run.length() > 1) {
      shown.display.groups.push_back(-1);
      continue;
    }
    if (options.merges_words && token.continues_word() && !shown.labels.empty()) {
      // Decoded together, pieces of one character make that character.
      const std::string word =
          run.model->vocabulary.decode(std::span(run.trace.ids).subspan(word_start, at + 1 - word_start));
      shown.labels.back() = word.substr(word.starts_with(' ') ? 1 : 0);
      shown.last_tokens.back() = at;
    } else {
      word_start = at;
      shown.labels.push_back(token.label);
      shown.last_tokens.push_back(at);
    }
    shown.display.groups.push_back(static_cast<int>(shown.labels.size()) - 1);
  }
  return shown;
}

std::vector<Matrix> measure_overview(const Run& run, const PatternOptions& options, const Compute& compute) {
  ThumbnailKeeper keeper(run.config(), ShownTokens::of(run, options).display);
  if (std::ranges::count(run.trace.layers, nullptr) > 0) {
    forward({*run.model->transformer, Batch(run.trace.ids), run.interventions, keeper, compute});
    return std::move(keeper.thumbnails);
  }
  compute.pool.for_each(std::ssize(keeper.thumbnails), [&](Index index) {
    const HeadId head{static_cast<int>(index / run.config().heads), static_cast<int>(index % run.config().heads)};
    keeper.on_pattern(head, 0, run.trace.layers[head.layer]->patterns[head.index]);
  });
  return std::move(keeper.thumbnails);
}

std::vector<lab::Neighbour> measure_neighbours(const Run& run, Index token, const Compute& compute) {
  std::vector<TokenId> among;
  if (run.model->sandbox && run.model->vocabulary.tokenizer) {  // its other tokens were never trained
    const sandbox::Corpus corpus(run.model->vocabulary);
    for (const sandbox::WordClass& word_class : sandbox::word_classes()) {
      for (const std::string_view word : word_class.words) among.push_back(corpus.id(word));
    }
  }
  return lab::nearest_tokens(*run.model->transformer, run.tokens[token].id, 12, among, compute);
}

std::pair<Index, Index> tokens_to_swap(const Run& run, const std::optional<std::pair<int, int>>& chosen) {
  const Index last = run.length() - 1;
  if (chosen && chosen->first <= last && chosen->second <= last) return *chosen;
  if (last < 3) return {0, std::min<Index>(1, last)};
  Index looked_at = 0;
  run.plain_trace.layers[run.layer]->patterns[run.head].row(last).segment(1, last - 1).maxCoeff(&looked_at);
  return {looked_at + 1, looked_at >= last / 2 ? 1 : last - 1};
}

SwapResult measure_swap(const Run& run, std::pair<Index, Index> swapped, const Compute& compute) {
  const Transformer& model = *run.model->transformer;
  std::vector<TokenId> other = run.trace.ids;
  std::swap(other[swapped.first], other[swapped.second]);
  SwapResult result{swapped, {}};
  Interventions interventions = run.interventions;
  for (std::size_t i = 0; i < 2; ++i) {
    interventions.switches.position = i == 0;
    const auto logits_for = [&](const std::vector<TokenId>& ids) {
      return logits_of(model, forward(model, Batch(ids), interventions, compute).bottomRows(1), compute.pool);
    };
    const Matrix before = logits_for(run.trace.ids);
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
