#include "core/lab/engine/continuation.hpp"

#include <numeric>

namespace llmx::lab {
namespace {

bool can_skip(const TokenizedPrompts& tokenized) {
  return tokenized.setup().interventions.switches.masks(tokenized.model().config(), 0);
}

std::vector<std::vector<Index>> first_rows(const Batch& whole, std::span<const Index> counts) {
  std::vector<std::vector<Index>> rows;
  for (Index sequence = 0; sequence < whole.sequences(); ++sequence) {
    std::vector<Index>& own = rows.emplace_back(counts[sequence]);
    std::iota(own.begin(), own.end(), whole.start(sequence));
  }
  return rows;
}

}  // namespace

Index unchanged_tokens(const TokenizedPrompts& tokenized, const TokenizedPrompts::Sequence& sequence,
                       std::optional<Index> position) {
  if (!can_skip(tokenized)) return 0;
  const std::vector<TokenId>& ids = sequence.tokens.ids;
  const Index shared = tokenized.setup().takes_noise()
                           ? sequence.places.noised.first
                           : std::ranges::mismatch(ids, sequence.donor.ids).in1 - ids.begin();
  return std::min(std::max(shared, position.value_or(0)), sequence.first_read());
}

std::optional<Index> first_changed(const TokenizedPrompts& tokenized, const TokenizedPrompts::Sequence& sequence,
                                   const Target& target) {
  if (target.site.hook == Hook::scores) return sequence.places.blocked.value_or(TokenSpan()).first;
  const std::optional<TokenSpan> span = tokenized.span_in(sequence, target.position);
  return span ? std::optional(span->first) : std::nullopt;
}

Continuation::Continuation(const Replacements& chunk, const std::vector<std::vector<Index>>& earlier,
                           KeyValueCache cache, Index copies)
    : past(std::move(cache)), chunk_(chunk), copies_(copies) {
  std::vector<Index> skipped = mapped(earlier, [](const std::vector<Index>& rows) { return std::ssize(rows); });
  const std::vector<Index> read_in_one = TokenizedPrompts::rows_read(chunk.chunk, skipped);
  for (Index copy = 0; copy < copies; ++copy) {
    const Index origin = batch.rows(false).size();
    for (const Index row : read_in_one) read.push_back(origin + row);
    for (Index sequence = 0; sequence < chunk.whole.sequences(); ++sequence) {
      Prompt rest = chunk.whole.prompt(sequence);
      rest.ids.erase(rest.ids.begin(), rest.ids.begin() + skipped[sequence]);
      batch.add(std::move(rest));
      for (Index& row : past.rows.emplace_back(earlier[sequence])) row += past.keys == nullptr ? origin : 0;
      for (Index at = skipped[sequence]; at < chunk.whole.length(sequence); ++at)
        whole_rows_.push_back(chunk.whole.start(sequence) + at);
    }
  }
}

Continuation::Continuation(const Replacements& chunk, std::span<const Index> skipped, const HookRecorder& earlier,
                           Index copies)
    : Continuation(chunk, first_rows(chunk.whole, skipped), {{}, &earlier.keys, &earlier[Hook::v]}, copies) {}

Continuation Continuation::after_donors(const Replacements& chunk) {
  std::vector<Index> skipped = mapped(chunk.chunk.sequences, [&](const TokenizedPrompts::Sequence& sequence) {
    return unchanged_tokens(chunk.tokenized, sequence, std::nullopt);
  });
  return {chunk, skipped, chunk.donors()};
}

Continuation Continuation::sharing_starts(const Replacements& chunk, Index copies) {
  const auto& sequences = chunk.chunk.sequences;
  std::vector<std::vector<Index>> rows(sequences.size());  // of each sequence's tokens, shared or its own
  std::vector<std::vector<Index>> earlier;
  const auto is_long = [&](std::size_t at) {
    return chunk.tokenized.model().config().turns_as_long(std::ssize(sequences[at].tokens.ids));
  };
  Index next_row = 0;
  for (std::size_t own = 0; own < sequences.size(); ++own) {
    const std::span start =
        std::span(sequences[own].tokens.ids).first(can_skip(chunk.tokenized) ? sequences[own].first_read() : 0);
    for (std::size_t other = 0; other < own; ++other) {
      if (is_long(other) != is_long(own)) continue;
      const Index length = std::ranges::mismatch(start, sequences[other].tokens.ids).in1 - start.begin();
      if (length > std::ssize(rows[own])) rows[own].assign(rows[other].begin(), rows[other].begin() + length);
    }
    earlier.push_back(rows[own]);
    while (rows[own].size() < sequences[own].tokens.ids.size()) rows[own].push_back(next_row++);
  }
  return {chunk, earlier, KeyValueCache(), copies};
}

Pass Continuation::pass(Observer& observer, std::span<const Edit> edits) const {
  return {.model = *chunk_.tokenized.model().transformer,
          .batch = batch,
          .interventions = chunk_.tokenized.setup().interventions,
          .observer = observer,
          .compute = chunk_.compute,
          .past = &past,
          .edits = edits};
}

Matrix Continuation::rows_of(int layer, const Matrix& whole) const {
  if (chunk_.tokenized.model().config().in_encoder(layer)) return whole.replicate(copies_, 1);
  return whole(whole_rows_, Eigen::placeholders::all);
}

void Continuation::add_to_copy(std::vector<Edit>& all, std::span<const Edit> edits, Index copy) const {
  for (Edit edit : edits) {
    edit.sequence = edit.sequence.value_or(0) + copy * chunk_.whole.sequences();
    all.push_back(std::move(edit));
  }
}

void Continuation::add_values(std::vector<Edit>& all, const Site& site, const Matrix& activation) const {
  const Config& config = chunk_.tokenized.model().config();
  const Rows& rows = batch.rows(config.has_encoder() && has_tokens_of_text(config, site));
  const auto [column, width] = site.columns(config);
  for (Index sequence = 0; sequence < batch.sequences(); ++sequence) {
    all.push_back({.site = site,
                   .values = std::make_shared<const Matrix>(
                       activation.block(rows.start(sequence), column, rows.length(sequence), width)),
                   .first = std::ssize(past.rows[sequence]),
                   .sequence = sequence});
  }
}

}  // namespace llmx::lab
