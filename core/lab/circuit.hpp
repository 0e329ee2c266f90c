#pragma once

#include "core/lab/tokenized_prompts.hpp"

namespace llmx::lab {

/// Why no circuit can be found in this model with these interventions; empty if one can.
std::string why_no_circuit(const Config& config, const Interventions& interventions);

/// Scores every edge, unless the record has their scores, keeps the largest, and measures that circuit. A shard only
/// scores its share of the prompts.
void run_circuit(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
                 const std::function<void()>& report);

inline bool has_all_scores(const ExperimentResult& record) {
  return record.edge_scores && record.edge_scores->prompts == record.baseline.size();
}
/// The same scores with another number of edges, or other nodes left out. Its circuit is yet to be measured.
ExperimentResult with_other_edges(ExperimentResult record, int edges, std::vector<Site> left_out);

}  // namespace llmx::lab
