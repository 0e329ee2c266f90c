// Splitting an experiment into shards, and joining them.
#include <charconv>
#include "core/base/error.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::lab {

Shard parse_shard(std::string_view text) {
  Shard shard{-1, 0};
  const char* end = text.data() + text.size();
  const char* slash = std::from_chars(std::to_address(text.begin()), end, shard.index).ptr;
  if (slash == end || *slash != '/' || std::from_chars(slash + 1, end, shard.count).ptr != end || shard.count < 1 ||
      shard.index < 0 || shard.index > shard.count) {
    throw Error("\"{:.40}\" is not a shard. Write I/N, with I from 0 to N − 1, or from 1 to N.", text);
  }
  return {shard.index % shard.count, shard.count};
}

void check_shards(const std::vector<std::pair<std::string, Shard>>& shards, const std::vector<std::string>& names) {
  const auto& [id, first] = shards.front();
  std::map<int, std::string> seen;
  for (std::size_t at = 0; at < shards.size(); ++at) {
    const auto& [own_id, shard] = shards[at];
    if (own_id != id || shard.count != first.count)
      throw Error(
          "{} and {} are not shards of one sweep or scan: their weights, prompts, tokens, settings or counts differ. "
          "Run them with the same options.",
          names[0], names[at]);
    if (!seen.emplace(shard.index, names[at]).second)
      throw Error("{} and {} are the same shard. Give each once.", seen[shard.index], names[at]);
  }
  for (int index = 0; index < first.count; ++index) {
    if (!seen.contains(index))
      throw Error("Shard {}/{} is missing. Run it, and give its file too.", index, first.count);
  }
}

ExperimentResult merge_results(std::vector<ExperimentResult> shards, const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, Shard>> ids;
  for (const ExperimentResult& shard : shards) {
    if (!shard.finished())
      throw Error("{} is not finished. Run its sweep again, and it will resume.", names[ids.size()]);
    ids.emplace_back(results_id(shard), shard.shard);
  }
  check_shards(ids, names);
  ExperimentResult whole = std::move(shards.front());
  whole.shard = {};
  const Experiment experiment = whole.spec.experiment;
  kind_of(experiment).merge(whole, std::span(shards).subspan(1));
  return whole;
}

}  // namespace llmx::lab
