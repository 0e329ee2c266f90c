#include "core/analysis/vote_table.hpp"

#include "core/sandbox/corpus.hpp"

namespace llmx {
namespace {

using VoterKind = VotingPart::Kind;
constexpr std::size_t kWordsShown = 4;
constexpr std::size_t kHeadsShown = 5;

/// The likeliest first. The sandbox's top word is set beside the words of its own class, such as "is", "are" and "was".
std::vector<TokenId> likely_words(const Run& run) {
  std::vector<TokenId> words;
  if (run.model->speaks_language()) {
    const sandbox::Corpus corpus(run.model->vocabulary);
    for (const sandbox::WordClass& word_class : sandbox::word_classes()) {
      std::vector<TokenId> ids = mapped(word_class.words, [&](const std::string_view word) { return corpus.id(word); });
      if (ids.size() > 1 && contains(ids, run.plain_prediction.top[0].id)) words = ids;
    }
  }
  if (words.empty()) std::ranges::transform(run.plain_prediction.top, std::back_inserter(words), &Candidate::id);
  std::ranges::stable_sort(words, std::greater(), [&](TokenId id) { return run.plain_trace.logits(0, id); });
  return words;
}

void choose_words(VoteTable& table, const Run& run, const std::optional<WordPair>& versus) {
  const std::vector<TokenId> likely = likely_words(run);
  const bool is_valid = versus && std::max(versus->first, versus->second) < run.config().logits();
  table.pair = is_valid ? *versus : WordPair{likely.front(), likely.at(std::min<std::size_t>(1, likely.size() - 1))};
  table.words = {table.pair.first};
  const auto offer = [&](TokenId id) {
    if (table.words.size() < kWordsShown && !contains(table.words, id)) table.words.push_back(id);
  };
  offer(table.pair.second);
  std::ranges::for_each(likely, offer);
}

Eigen::VectorXf pushes_of(const Transformer& model, const Votes& votes, const WordPair& pair) {
  return votes.for_word(model, pair.first) - votes.for_word(model, pair.second);
}

/// All of a few heads. Of many, the loudest, and then the chosen one.
std::vector<Index> heads_with_rows(const Votes& votes, const Eigen::VectorXf& pushes, const HeadId& chosen) {
  std::vector<Index> heads;
  for (Index part = 0; part < pushes.size(); ++part) {
    if (votes.parts()[part].kind == VoterKind::head) heads.push_back(part);
  }
  if (heads.size() <= kHeadsShown) return heads;
  std::ranges::stable_sort(heads, std::greater(), [&](Index part) { return std::abs(pushes[part]); });
  std::ranges::stable_partition(std::span(heads).subspan(kHeadsShown - 1),
                                [&](Index part) { return votes.parts()[part].head == chosen; });
  heads.resize(kHeadsShown);
  return heads;
}

}  // namespace

VoteTable measure_votes(const Run& run, const std::optional<WordPair>& versus, const Compute& compute) {
  const Transformer& model = *run.model->transformer;
  const Flow flow = measure_output_flow(model, run.trace, compute);
  const Votes now(model, run.interventions, flow, compute.pool);
  const Votes plain = run.interventions == Interventions()
                          ? now
                          : Votes(model, {}, measure_output_flow(model, run.plain_trace, compute), compute.pool);

  VoteTable table;
  choose_words(table, run, versus);
  table.lead = run.trace.logits(0, table.pair.first) - run.trace.logits(0, table.pair.second);
  const Eigen::VectorXf pushes = pushes_of(model, now, table.pair);
  const Eigen::VectorXf plain_pushes = pushes_of(model, plain, table.pair);
  Matrix votes(pushes.size(), table.words.size());  // [parts, words]
  for (Index word = 0; word < votes.cols(); ++word) votes.col(word) = now.for_word(model, table.words[word]);

  const auto add_row = [&](const VotingPart& first, const std::function<bool(Index)>& holds) -> VoteRow* {
    VoteRow row{.part = first, .votes = Eigen::VectorXf::Zero(votes.cols())};
    for (Index part = 0; part < pushes.size(); ++part) {
      if (!holds(part)) continue;
      ++row.parts;
      row.votes.array() += votes.row(part).transpose().array() - votes.row(part).mean();
      row.push += pushes[part];
      // The plain run has no edits, and so one part fewer before the cap.
      if (first.kind != VoterKind::edits)
        row.plain_push += plain_pushes[first.kind == VoterKind::cap ? plain_pushes.size() - 1 : part];
    }
    return row.parts > 0 ? &table.rows.emplace_back(row) : nullptr;
  };
  const std::vector<Index> heads = heads_with_rows(now, plain_pushes, run.head_id(run.head));
  for (const Index own : heads) {
    const HeadId& head = now.parts()[own].head;
    VoteRow& row = *add_row(now.parts()[own], [own](Index part) { return part == own; });
    row.is_one_head = true;
    row.attention = flow[model.config.layer_of(head)]->attention.row(head.index).maxCoeff(&row.key);
  }
  for (const VoterKind kind : {VoterKind::head, VoterKind::feed_forward, VoterKind::embedding, VoterKind::dense,
                               VoterKind::edits, VoterKind::cap}) {
    add_row({kind}, [&](Index part) {
      const VoterKind own = now.parts()[part].kind;
      return (own == VoterKind::biases ? VoterKind::embedding : own) == kind && !contains(heads, part);
    });
  }
  return table;
}

MutingRequest MutingRequest::of(const VoteTable& table) {
  MutingRequest request{.pair = table.pair};
  for (const VoteRow& row : table.rows) {
    if (row.is_one_head) request.heads.push_back(row.part.head);
  }
  return request;
}

MutingCosts measure_muting_costs(const Run& run, const MutingRequest& request, const Compute& compute) {
  const auto lead = [&](const Matrix& logits) {
    return logits(0, request.pair.first) - logits(0, request.pair.second);
  };
  MutingCosts costs;
  for (const HeadId& head : request.heads)
    costs[head] = lead(run.trace.logits) - lead(logits_without(*run.model->transformer, run.trace, head, compute));
  return costs;
}

std::optional<HeadId> find_active_head(const Run& run, const Compute& compute) {
  const Transformer& model = *run.model->transformer;
  const Flow flow = measure_output_flow(model, run.trace, compute);
  const Votes votes(model, run.interventions, flow, compute.pool);
  const Eigen::VectorXf for_top = votes.for_word(model, run.prediction.top[0].id);
  std::optional<Index> best;
  for (Index part = 0; part < for_top.size(); ++part) {
    const auto& [kind, head] = votes.parts()[part];
    if (kind != VoterKind::head) continue;
    Index key = 0;
    const float attention = flow[model.config.layer_of(head)]->attention.row(head.index).maxCoeff(&key);
    const bool is_active = key != 0 && key != run.output_row && attention >= 0.25F;
    if (is_active && (!best || for_top[part] > for_top[*best])) best = part;
  }
  return best ? std::optional(votes.parts()[*best].head) : std::nullopt;
}

}  // namespace llmx
