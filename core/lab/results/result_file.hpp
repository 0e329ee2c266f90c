#pragma once

#include "core/base/json.hpp"
#include "core/lab/results/autosave.hpp"
#include "core/lab/results/result.hpp"

namespace llmx::lab {

constexpr const char* kRunFormat = "llm-explorer-run";
constexpr int kRunFormatVersion = 3;

/// A run as JSON, whole: all that it takes to show it, resume it or repeat it.
OrderedJson describe_result(const ExperimentResult& result);
ExperimentResult read_result(const Fields& fields);
/// Its field "results" alone.
OrderedJson describe_rows(const ExperimentResult& result);
OrderedJson describe_prompts(const PromptSet& prompts);
PromptsPtr read_prompts(const Fields& fields);
/// Its spans, knockout and noise, as a run and a scene both hold them. Each stands only where it is used.
void describe_places(const Setup& setup, OrderedJson& json);
void read_places(const Fields& fields, Setup& setup);

void write_result(const fs::path& path, const ExperimentResult& result, Durability durability = Durability::power_cut);
ExperimentResult read_result(const fs::path& path, const std::string& encoding = {});

/// It refers to the result.
Autosave autosave_of(const ExperimentResult& result, const fs::path& path);

/// Equal for the shards of one experiment, and different if its weights, prompts or settings differ.
std::string experiment_id(const ExperimentResult& result);
/// For a result that has been run: it also differs if the prompts made other tokens.
std::string results_id(const ExperimentResult& result);

/// Throws an Error unless they are all the shards of one experiment, each finished. `names` are for messages. If the
/// result is not finished, run_experiment() does the rest.
ExperimentResult merge_results(std::vector<ExperimentResult> shards, const std::vector<std::string>& names);
/// The same check, for shards that are known by their experiment's id alone.
void check_shards(const std::vector<std::pair<std::string, Shard>>& shards, const std::vector<std::string>& names);
/// Reads "I/N". I may count from 0 or from 1, since N is taken as 0.
Shard parse_shard(std::string_view text);

/// Where a repeated run has other numbers than the stored one, beyond rounding; empty if it has none.
std::string describe_difference(const ExperimentResult& stored, const ExperimentResult& repeated);

}  // namespace llmx::lab
