#include "core/lab/corpus/scan.hpp"

#include "core/analysis/direction_words.hpp"
#include "core/base/checksum.hpp"
#include "core/sandbox/curriculum.hpp"

namespace llmx::lab {
namespace {

template <class Item>
void keep_highest(std::vector<Item>& kept, std::vector<Item> more, std::size_t most) {
  const auto order = [](const Passage& passage) { return std::pair(-passage.score, passage.token); };
  std::ranges::sort(more, {}, order);
  const Index known = std::ssize(kept);
  std::ranges::move(more, std::back_inserter(kept));
  std::ranges::inplace_merge(kept, kept.begin() + known, {}, order);
  kept.resize(std::min(kept.size(), most));
}

void add_totals(std::vector<Total>& totals, const std::vector<Total>& more) {
  totals.resize(std::max(totals.size(), more.size()));
  for (std::size_t at = 0; at < more.size(); ++at) totals[at] += more[at];
}

std::size_t frame_size(const Model& model, bool bos) {
  const auto [opening, closing] = frame_of_window(model.vocabulary, bos);
  return opening.size() + closing.size();
}

/// Only the examples that have stayed are worth a product with the unembedding.
void put_writes_in_words(const Model& model, Scan& scan, const Compute& compute) {
  constexpr std::size_t kWords = 3;
  std::vector<std::pair<HeadId, Example*>> waiting;
  for (const HeadId& head : scan.identity.grid.all()) {
    for (Example& example : scan.heads[scan.identity.grid.place_of(head)].examples) {
      if (std::ssize(example.z) == model.config().d_k) waiting.emplace_back(head, &example);
    }
  }
  if (waiting.empty()) return;
  Matrix writes(waiting.size(), model.config().d_model);
  for (Index at = 0; const auto& [head, example] : waiting) {
    const Matrix z = Eigen::Map<const Matrix>(example->z.data(), 1, model.config().d_k);
    writes.row(at++) = product(z, band_into_stream(*model.transformer, head), compute.pool);
  }
  const auto words_of = [&](const DirectionWords::End& end) {
    return mapped(first_few(end.tokens, end.is_clear ? kWords : 0),
                  [&](TokenId id) { return model.vocabulary.token_text(id); });
  };
  for (std::size_t at = 0; const DirectionWords& write : read_writes(*model.transformer, writes, compute)) {
    Example& example = *waiting[at++].second;
    example.promotes = words_of(write.words);
    example.suppresses = words_of(write.opposite);
    example.z.clear();
  }
}

}  // namespace

void Scan::add(Scan other) {
  tokens += other.tokens;
  next_window = std::max(next_window, other.next_window);
  for (std::size_t at = 0; at < heads.size(); ++at) {
    for (std::size_t score = 0; score < kScanScoreNames.size(); ++score)
      heads[at].totals.at(score) += other.heads[at].totals.at(score);
    keep_highest(heads[at].examples, std::move(other.heads[at].examples), settings.examples);
  }
  add_totals(losses, other.losses);
  add_totals(plain_losses, other.plain_losses);
  keep_highest(changes, std::move(other.changes), settings.passages);
}

std::string Scan::method() const {
  const std::string changed = describe_interventions(settings.interventions);
  return fmt::format(
      "{} is read in windows of {} tokens that do not overlap{}. Each score is a mean over the tokens after a window's "
      "first; for induction, over those that have stood in the window before.{}",
      corpus.name, settings.window, settings.bos ? ", each after the beginning token" : "",
      changed.empty() ? "" : fmt::format(" Throughout: {}.", changed));
}

float mean_loss(std::span<const Total> losses) {
  Total all;
  for (const Total& position : losses) all += position;
  return all.mean();
}

Scan begin_scan(const Model& model, const Corpus& corpus, ScanSettings settings, const Compute& compute) {
  const Config& config = model.config();
  if (model.worked)
    throw Error("The worked model knows only its own few words. Choose the sandbox or a pretrained model.");
  settings.interventions.check(config);
  for (const Edit& edit : settings.interventions.edits) {
    if (!edit.suits_any_text())
      throw Error("The edit of {} was made for one text, so a scan cannot run under it. Take it out.",
                  edit.site.name());
  }
  settings.bos = settings.bos && model.vocabulary.begin_token;
  if (settings.window == 0)
    settings.window = std::min({kUsualWindow, config.context,
                                model.sandbox ? sandbox::sizes_of(model.sandbox->recipe.task).longest : kUsualWindow});
  if (const auto least = static_cast<int>(frame_size(model, settings.bos)) + 2;
      settings.window < least || settings.window > config.context)
    throw Error("A window of {} tokens does not suit this model. Choose from {} to {}.", settings.window, least,
                config.context);
  CorpusIdentity text = CorpusIdentity::of(corpus, compute.stop);
  std::string tokens_hash = quick_hash(fmt::format("{}{}", frame_of_window(model.vocabulary, settings.bos),
                                                   TokenReader(corpus, model.vocabulary).take(4096)));
  return {.identity = ModelIdentity::of(model, compute),
          .corpus = std::move(text),
          .settings = std::move(settings),
          .tokens_hash = std::move(tokens_hash),
          .heads = std::vector<HeadScan>(config.grid().all().size())};
}

void run_scan(const Model& model, const Corpus& corpus, Scan& scan, const Compute& compute,
              const std::function<void()>& on_progress) {
  if (scan.finished()) return;
  const std::size_t length = scan.settings.window - frame_size(model, scan.settings.bos);
  TokenReader reader(corpus, model.vocabulary);
  // To resume, the text is tokenized again, which is some thousand times as quick as reading it.
  std::int64_t offset = 0;
  for (std::int64_t window = 0;; ++window) {
    throw_if_cancelled(compute.stop);
    const std::vector<TokenId> text = reader.take(length);
    if (text.empty()) break;
    const std::int64_t first = std::exchange(offset, offset + std::ssize(text));
    if (window < scan.next_window || window % scan.shard.count != scan.shard.index) continue;
    scan.add(scan_window(model, scan.settings, text, first, compute));
    scan.next_window = window + 1;
    scan.progress = std::min(0.999F, static_cast<float>(reader.bytes_taken() / static_cast<double>(scan.corpus.bytes)));
    if (on_progress) on_progress();
  }
  if (offset < 2) throw Error("{} makes fewer than two tokens. Give a longer text.", corpus.source);
  put_writes_in_words(model, scan, compute);
  scan.next_window = 0;
  scan.progress = 1;
}

}  // namespace llmx::lab
