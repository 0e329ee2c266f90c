#pragma once

#include "core/lab/prompts/tokenized_prompts.hpp"

namespace llmx::lab {

struct CheckedRow {
  TokenizedPrompts::Row tokens;
  TokenizedPrompts::Score score;
};

/// What would be scored in each row, with no head changed. `on_progress` is shown the rows that are done.
std::vector<CheckedRow> check_rows(const TokenizedPrompts& tokenized, const Compute& compute,
                                   const std::function<void(const std::vector<CheckedRow>&)>& on_progress = {});
/// NaN if no row has one.
float mean_over(const std::vector<CheckedRow>& rows, float TokenizedPrompts::Score::* field);

/// The tokenized set's own warnings, and those that a run of some of its rows gives: answers that are very unlikely.
std::vector<std::string> warnings_for(const TokenizedPrompts& tokenized, const Compute& compute);

/// Some rows of a setup's prompts, as a setup of their own.
Setup part_of(Setup setup, const std::vector<std::size_t>& rows);

/// The prompts as they are scored: where a row leaves its join open, and so has a space in `spaced`, the unchanged
/// model settles it. That takes one run of those rows.
TokenizedPrompts settle_joins(TokenizedPrompts spaced, const Compute& compute);

}  // namespace llmx::lab
