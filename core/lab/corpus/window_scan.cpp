// One window of a corpus, as a scan of its own.
#include "core/base/utf8.hpp"
#include "core/lab/corpus/scan.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"

namespace llmx::lab {
namespace {

struct Window {
  std::vector<TokenId> ids;
  TokenSpan text;       // without the frame
  std::int64_t offset;  // in the corpus, of the token that would be ids[0]
  std::vector<std::string> texts = {};
};

std::vector<std::string> texts_of_tokens(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
  constexpr std::size_t kMostPieces = 8;
  std::vector<std::string> texts(ids.size());
  for (std::size_t first = 0, count = 0; first < ids.size(); first += count) {
    const auto is_whole = [&] { return utf8::is_valid(vocabulary.tokenizer->decode(ids.subspan(first, count))); };
    const std::size_t most = std::min(kMostPieces, ids.size() - first);
    for (count = 1; count < most && !is_whole();) ++count;
    if (!is_whole()) count = 1;
    texts[first] = vocabulary.decode(ids.subspan(first, count));
  }
  return texts;
}

class HeadScorer : public Observer {
 public:
  HeadScorer(const Config& config, const ScanSettings& settings, const Window& window, std::vector<HeadScan>& heads)
      : config_(config), settings_(settings), window_(window), heads_(heads), followers_(window.ids.size()) {
    std::map<TokenId, std::vector<Index>> seen;
    for (Index at = 0; at < std::ssize(window.ids); ++at) {
      followers_[at] = seen[window.ids[at]];
      seen[window.ids[at]].push_back(at + 1);
    }
  }

  void on_pattern(int layer, int head, Index /*sequence*/, const Matrix& pattern) override {
    if (!reads_text(layer)) return;
    const Index length = pattern.rows();
    const bool is_masked = settings_.interventions.switches.masks(config_, layer);
    const Eigen::ArrayXf places = Eigen::ArrayXf::LinSpaced(length, 0, static_cast<float>(length - 1));
    double sink = 0, previous = 0, induction = 0, entropy = 0, distance = 0;
    std::int64_t repeats = 0;
    for (Index query = 1; query < length; ++query) {
      const Eigen::Map<const Eigen::ArrayXf> shares(pattern.row(query).data(), is_masked ? query + 1 : length);
      sink += shares[0];
      previous += shares[query - 1];
      for (const Index key : followers_[query]) induction += shares[key];
      repeats += followers_[query].empty() ? 0 : 1;
      const auto seen = shares.max(1e-20F);  // which has a logarithm, and is no slow denormal
      entropy -= (seen * seen.log()).sum();
      distance += (seen * (places.head(shares.size()) - static_cast<float>(query)).abs()).sum();
    }
    heads_[layer * config_.heads + head] = {
        {Total::of(sink, length - 1), Total::of(previous, length - 1), Total::of(induction, repeats),
         Total::of(entropy, length - 1), Total::of(distance, length - 1)},
        strongest_links(pattern)};
  }

  void on_activation(int layer, Hook hook, const Matrix& values) override {
    const bool writes_words = config_.output == Output::next_token || config_.output == Output::masked_token;
    if (hook != Hook::z || !writes_words || config_.has_encoder()) return;
    for (int head = 0; head < config_.heads; ++head) {
      const float gain = settings_.interventions.gain(config_.head(layer, head));
      for (Example& example : heads_[layer * config_.heads + head].examples) {
        const Matrix z = gain * values.block(example.token - window_.offset, config_.head_offset(head), 1, config_.d_k);
        if (!z.isZero(0)) example.z.assign(z.data(), z.data() + z.size());
      }
    }
  }

 private:
  struct Link {
    Index query = 0, key = 0;
    float share = 0;
  };

  bool reads_text(int layer) const { return !config_.has_encoder() || config_.in_encoder(layer); }

  /// At most one in each passage. A window's first few tokens have so little to look at that any share is large.
  std::vector<Example> strongest_links(const Matrix& pattern) const {
    const Index first_key = std::max<Index>(1, window_.text.first), end = window_.text.end();
    std::vector<Link> links(ceil_div(end, kPassageTokens));
    for (Index query = std::max(first_key, std::min<Index>(8, end / 2)); query < end; ++query) {
      Link& best = links[query / kPassageTokens];
      for (const auto& [from, to] : {std::pair(first_key, query), std::pair(query + 1, end)}) {
        if (from >= to || pattern.row(query).segment(from, to - from).maxCoeff() <= best.share) continue;
        best.share = pattern.row(query).segment(from, to - from).maxCoeff(&best.key);
        best.key += from;
        best.query = query;
      }
    }
    std::erase_if(links, [](const Link& link) { return link.share == 0; });
    std::ranges::stable_sort(links, std::greater(), &Link::share);
    return mapped(first_few(links, settings_.examples), [&](const Link& link) { return example_of(link, pattern); });
  }

  Example example_of(const Link& link, const Matrix& pattern) const {
    constexpr Index kBefore = 7, kAfter = 2, kShortestGap = 3;
    const auto [earlier, later] = std::minmax(link.query, link.key);
    Example example{{window_.offset + link.query, link.share}};
    const Index end = std::min(window_.text.end(), later + kAfter + 1);
    for (Index at = std::max(window_.text.first, earlier - kBefore); at < end; ++at) {
      if (at == earlier + kAfter + 1 && later - kBefore - at >= kShortestGap) {
        example.tokens.emplace_back(" … ");
        example.values.push_back(0);
        at = later - kBefore;
      }
      if (at == link.query) example.query = static_cast<int>(example.tokens.size());
      example.tokens.push_back(window_.texts[at]);
      example.values.push_back(pattern(link.query, at));
    }
    return example;
  }

  const Config& config_;
  const ScanSettings& settings_;
  const Window& window_;
  std::vector<HeadScan>& heads_;
  std::vector<std::vector<Index>> followers_;  // for each token, those after its earlier copies
};

std::vector<Passage> passages_of(const Window& window, const std::vector<float>& now, const std::vector<float>& plain) {
  std::vector<Passage> passages;
  for (Index at = window.text.first; at < window.text.end(); ++at) {
    if ((at - window.text.first) % kPassageTokens == 0) passages.push_back({window.offset + at});
    passages.back().tokens.push_back(window.texts[at]);
    passages.back().values.push_back(at == 0 ? NAN : now[at - 1] - plain[at - 1]);
    if (at > 0) passages.back().score += passages.back().values.back();
  }
  return passages;
}

}  // namespace

std::array<std::vector<TokenId>, 2> frame_of_window(const Vocabulary& vocabulary, bool bos) {
  if (!vocabulary.tokenizer)
    throw Error("This model has no tokenizer.json, so it cannot read a text. Add one to its folder.");
  const std::vector<TokenId> opening = vocabulary.tokenizer->opening_tokens();
  return {bos ? vocabulary.with_begin_token(opening) : opening, vocabulary.tokenizer->closing_tokens()};
}

Scan scan_window(const Model& model, const ScanSettings& settings, std::span<const TokenId> text, std::int64_t offset,
                 const Compute& compute) {
  const Transformer& transformer = *model.transformer;
  const Config& config = model.config();
  const auto [opening, closing] = frame_of_window(model.vocabulary, settings.bos);
  Window window{opening, {std::ssize(opening), std::ssize(text)}, offset - std::ssize(opening)};
  append(window.ids, text);
  append(window.ids, closing);
  window.texts = texts_of_tokens(model.vocabulary, window.ids);

  Scan scan{.tokens = std::ssize(text), .heads = std::vector<HeadScan>(config.grid().all().size())};
  const Batch batch(model.prompt_for(window.ids));
  HeadScorer scorer(config, settings, window, scan.heads);
  const Matrix stream = forward({transformer, batch, settings.interventions, scorer, compute});
  check_finite(stream);
  if (!has_next_token_loss(config)) return scan;

  const auto totals_of = [](const std::vector<float>& losses) {
    return mapped(losses, [](float loss) { return Total::of(loss, 1); });
  };
  const std::vector<float> now = next_token_losses(transformer, window.ids, stream, compute);
  scan.losses = totals_of(now);
  if (settings.interventions == Interventions()) return scan;
  const std::vector<float> plain =
      next_token_losses(transformer, window.ids, forward(transformer, batch, {}, compute), compute);
  scan.plain_losses = totals_of(plain);
  scan.changes = passages_of(window, now, plain);
  return scan;
}

}  // namespace llmx::lab
