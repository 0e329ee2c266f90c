#include "core/lab/prompts/places.hpp"

#include "core/base/error.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kMostSpans = 16;

/// In the order of span_columns(). The spans may overlap, and each prompt may have them in an order of its own.
std::vector<TokenSpan> with_gaps(const std::vector<TokenSpan>& spans, Index length) {
  const auto gap_from = [&](Index first) {
    Index end = length;
    for (const TokenSpan& span : spans) {
      if (span.end() > first) end = std::min(end, std::max(first, span.first));
    }
    return TokenSpan{first, end - first};
  };
  std::vector<TokenSpan> all = {gap_from(0)};
  for (std::size_t at = 0; at < spans.size(); ++at) {
    const Index end = spans[at].end();
    const bool ends_with_later = contains(std::span(spans).subspan(at + 1), end, &TokenSpan::end);
    append(all, {spans[at], ends_with_later ? TokenSpan{end, 0} : gap_from(end)});
  }
  return all;
}

}  // namespace

void Places::widen(Index mask, Index more) {
  const auto move = [&](TokenSpan& span) {
    if (span.first > mask) {
      span.first += more;
    } else if (span.count > 1 && span.contains(mask)) {
      span.count += more;
    }
  };
  std::ranges::for_each(spans, move);
  move(noised);
  if (blocked) move(*blocked);
}

std::vector<std::string> Places::texts(const Vocabulary& vocabulary, std::span<const TokenId> ids) const {
  const auto text_of = [&](const TokenSpan& span) { return vocabulary.decode(ids.subspan(span.first, span.count)); };
  return mapped(spans, [&](const TokenSpan& span) {
    return blocked && span.count > 0 ? text_of(*blocked) + " → " + text_of(span) : text_of(span);
  });
}

std::vector<std::string> span_columns(const Setup& setup) {
  std::vector<std::string> columns = {"before"};
  for (const std::string& span : setup.spans) append(columns, {span, "after " + span});
  return columns;
}

PlaceFinder::PlaceFinder(const Vocabulary& vocabulary, const Setup& setup, const PromptSet& set)
    : goes_by_spans_(setup.goes_by_spans()) {
  if (setup.names_one_position()) spans_.emplace_back(vocabulary, set, setup.position);
  for (const std::string& span : first_few(setup.spans, goes_by_spans_ ? SIZE_MAX : 0))
    spans_.emplace_back(vocabulary, set, span != "last" && set.table.has(span) ? span + ".all" : span);
  if (&set != setup.prompts.get()) return;
  if (setup.takes_noise() && setup.noise != "all") noised_.emplace(vocabulary, set, setup.noise);
  if (!setup.knockout.empty() && setup.knockout != "all") blocked_.emplace(vocabulary, set, setup.knockout);
}

void PlaceFinder::check(const Setup& setup) {
  const PromptSet& set = *setup.prompts;
  if (setup.names_one_position()) NamedPosition::require(setup.position, set);
  if (setup.goes_by_spans()) {
    if (setup.spans.empty() || setup.spans.size() > kMostSpans)
      throw Error("A map by spans takes from 1 to {} of them. Name their columns, as in --spans subject,relation.",
                  kMostSpans);
    for (const std::string& span : setup.spans) NamedPosition::require(span, set);
  }
  if (!setup.knockout.empty() && setup.knockout != "all") NamedPosition::require(setup.knockout, set);
  if (!setup.takes_noise() || setup.noise == "all") return;
  if (setup.noise == "subject.all")
    require_column(set, "subject", "Noise goes on the subject. Mark one, or name other tokens with --noise.");
  NamedPosition::require(setup.noise, set);
}

Places PlaceFinder::find(std::size_t row, std::span<const TokenId> ids) const {
  Places places{mapped(spans_, [&](const NamedPosition& span) { return span.find(row, ids); })};
  if (goes_by_spans_) places.spans = with_gaps(places.spans, std::ssize(ids));
  places.noised = noised_ ? noised_->find(row, ids) : TokenSpan{0, std::ssize(ids)};
  if (blocked_) places.blocked = blocked_->find(row, ids);
  return places;
}

}  // namespace llmx::lab
