#include "core/lab/experiments/sweep/chunk_sweep.hpp"

#include "core/lab/sites.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {

ChunkSweep::ChunkSweep(const Sweep& sweep, const Ablator& ablator, const TokenizedPrompts::Chunk& chunk)
    : receivers_(sweep.receivers),
      config_(ablator.tokenized.model().config()),
      compute_(ablator.compute),
      chunk_(ablator, chunk),
      base_(config_, {Hook::resid_pre, Hook::v, Hook::z}) {
  const TokenizedPrompts& tokenized = ablator.tokenized;
  const Matrix stream = chunk_.run(chunk_.whole, chunk_.background(), &base_);
  distribution_ = tokenized.baseline_of(chunk, stream, compute_.pool);
  baseline = tokenized.scores_of(chunk, Matrix(stream(TokenizedPrompts::rows_read(chunk), Eigen::placeholders::all)),
                                 distribution_, compute_.pool);
}

std::span<const Site> ChunkSweep::receivers_after(const Site& site) const {
  return {std::ranges::upper_bound(receivers_, site), receivers_.end()};
}

bool ChunkSweep::leads_to_logits() const { return contains(receivers_, logits_receiver(config_.grid())); }

Continuation ChunkSweep::continuation_for(const Target& target, Index copies) const {
  const auto& sequences = chunk_.chunk.sequences;
  if (!chunk_.has_donors() && !first_changed(chunk_.tokenized, sequences.front(), target) && !leads_to_logits())
    return Continuation::sharing_starts(chunk_, copies);
  std::vector<Index> skipped;
  for (const TokenizedPrompts::Sequence& sequence : sequences) {
    std::optional<Index> first_needed = first_changed(chunk_.tokenized, sequence, target);
    if (leads_to_logits()) first_needed = sequence.first_read();  // with every head held, no token hears of another
    skipped.push_back(unchanged_tokens(chunk_.tokenized, sequence, first_needed));
  }
  return {chunk_, skipped, base_, copies};
}

std::vector<Edit> ChunkSweep::edits_of(const Continuation& rest, std::span<const Target> targets, Index copies) const {
  std::vector<Edit> edits;
  for (Index copy = 0; copy < copies; ++copy) {
    rest.add_to_copy(edits, chunk_.background(), copy);
    if (!targets.empty()) rest.add_to_copy(edits, chunk_.edits(targets[copy]), copy);
  }
  return edits;
}

Matrix ChunkSweep::memory_of(const Continuation& rest) const {
  return config_.has_encoder() ? rest.rows_of(0, base_.memory) : Matrix();
}

Matrix ChunkSweep::run(const Continuation& rest, const Site& first, std::span<const Edit> edits) const {
  const int layer = config_.layer_of(first.layer);
  const Matrix memory = memory_of(rest);
  Observer keep_nothing;
  Pass pass = rest.pass(keep_nothing, edits);
  pass.memory = &memory;
  pass.wanted_rows = rest.read;
  return run_layers(pass, layer, rest.rows_of(layer, base_[Hook::resid_pre][layer]),
                    first.hook >= Hook::z ? rest.rows_of(layer, base_[Hook::z][layer]) : Matrix());
}

std::vector<Edit> ChunkSweep::follow_paths(const Continuation& rest, std::span<const Target> targets) const {
  const std::span<const Site> receivers = receivers_after(targets[0].site);
  std::set<Hook> hooks;
  std::set<int> attending;  // the layers whose Q, K and V are needed, and whose heads must so be held by an edit
  for (const Site& receiver : receivers) {
    hooks.insert(receiver.hook);
    if (is_split_by_head(receiver.hook)) attending.insert(config_.layer_of(receiver.layer));
  }
  const auto own_heads = [&](int layer) { return rest.rows_of(layer, base_[Hook::z][layer]); };
  std::vector<Edit> edits;
  for (const int layer : attending) rest.add_values(edits, {config_.head(layer, 0), Hook::z}, own_heads(layer));
  std::ranges::move(edits_of(rest, targets, std::ssize(targets)), std::back_inserter(edits));

  HookRecorder reached(config_, hooks);
  const Matrix memory = memory_of(rest);
  Pass pass = rest.pass(reached, edits);
  pass.memory = &memory;
  const int first = config_.layer_of(targets[0].site.layer);
  run_layers(pass, {first, config_.layer_of(receivers.back().layer) + 1},
             rest.rows_of(first, base_[Hook::resid_pre][first]),
             [&](int layer) { return attending.contains(layer) ? Matrix() : own_heads(layer); });

  std::vector<Edit> result;
  for (const Site& receiver : receivers)
    rest.add_values(result, receiver, reached[receiver.hook][config_.layer_of(receiver.layer)]);
  std::ranges::move(edits_of(rest, {}, std::ssize(targets)), std::back_inserter(result));
  return result;
}

std::vector<Scores> ChunkSweep::measure(std::span<const Target> targets) const {
  const Index copies = std::ssize(targets);
  const bool follows_paths = !receivers_.empty();
  const std::span<const Site> receivers = receivers_after(targets[0].site);
  if (follows_paths && receivers.empty()) return {targets.size(), baseline};

  const Continuation rest = continuation_for(targets[0], copies);
  const Matrix rows = follows_paths ? run(rest, receivers.front(), follow_paths(rest, targets))
                                    : run(rest, targets[0].site, edits_of(rest, targets, copies));
  const Index each = rows.rows() / copies;
  std::vector<Scores> scores;
  scores.reserve(copies);
  for (Index copy = 0; copy < copies; ++copy)
    scores.push_back(
        chunk_.tokenized.scores_of(chunk_.chunk, rows.middleRows(copy * each, each), distribution_, compute_.pool));
  return scores;
}

std::vector<Edit> ChunkSweep::edits_for(const Target& target) const {
  const Continuation all(chunk_, std::vector<Index>(chunk_.chunk.sequences.size()), base_);
  if (receivers_.empty()) return edits_of(all, {&target, 1}, 1);
  return receivers_after(target.site).empty() ? chunk_.background() : follow_paths(all, {&target, 1});
}

}  // namespace llmx::lab
