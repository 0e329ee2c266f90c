#pragma once

#include "core/lab/chunk_sweep.hpp"

/// Several sites ablated together.
namespace llmx::lab {

/// The chunk with the plan's background, and with the sites at that gain from their replacements.
Scores score_group(const Replacements& chunk, std::span<const Site> sites, float gain, const Compute& compute);

/// What a score's line ablates: for control 0 the group, or every head but the group; for control 1 every head.
std::vector<Site> ablated_in_score(const ExperimentSpec& plan, const HeadGrid& grid, int control);
/// A score's or a circuit's lines, with nothing measured: those of `shard`.
void lay_out_faithfulness(ExperimentResult& record, std::size_t prompts, const Shard& shard);

void run_score(const TokenizedPrompts& tokenized, ExperimentResult& record, const Compute& compute,
               const std::function<void()>& report);

}  // namespace llmx::lab
