#pragma once

#include "core/lab/results/result.hpp"

namespace llmx::lab {

Column constant_column(std::string name, std::string value, Column::Writer write = nullptr);
/// "stack", "layer" and "head".
Columns site_columns();
/// The kind's own, around those that say which model, prompts and settings a row came from.
Columns all_columns(const ExperimentResult& result);
std::string csv_header(const Columns& columns);
std::string csv_cells(const Columns& columns, const ResultRow& row);

inline std::string results_csv(const ExperimentResult& result) { return result.spec.kind().csv(result); }
/// As the whole run in JSON if the name ends in .json, and otherwise as that CSV.
void write_results(const fs::path& path, const ExperimentResult& result);

/// A line for each row and prompt, with all the columns of the prompt set.
void write_per_prompt_csv(const fs::path& path, const ExperimentResult& result);
/// The same, in pieces.
void stream_per_prompt_csv(const ExperimentResult& result, const std::function<void(const std::string&)>& write);

}  // namespace llmx::lab
