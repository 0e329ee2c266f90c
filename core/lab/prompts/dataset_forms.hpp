#pragma once

#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx::lab {

/// Public data sets often hold a prompt or its answer in parts: a template and its subject, a list of one sentence, two
/// sentences, or choices and an index. This writes those out as plain cells, in a table whose columns have our names.
/// `mapped` is what the user has named. Throws an Error that names the rows that can be read in two ways.
void write_out_cells(Table& table, const std::map<std::string, std::string>& mapped, const std::string& source);

}  // namespace llmx::lab
