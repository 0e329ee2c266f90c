#pragma once

#include "core/analysis/writing.hpp"
#include "core/lab/prompts/setup.hpp"

namespace llmx::lab {

/// What the model writes after each prompt of a set.
struct ReplySet {
  struct Row {
    std::string plain, now;              // as trained, and with the setup's interventions
    std::optional<std::size_t> parting;  // the first token in which they differ
  };

  std::string model;
  Setup setup;
  std::vector<Row> rows = {};  // as far as they are written

  bool finished() const { return rows.size() == setup.prompts->table.rows.size(); }
  std::int64_t changed() const {
    return std::ranges::count_if(rows, [](const Row& row) { return row.parting.has_value(); });
  }
  std::string csv() const;
};

/// It takes the setup's prompts, beginning token and interventions. `on_row` is shown the set as it grows.
ReplySet write_reply_set(const Model& model, const Setup& setup, const ReplyOptions& options, const Compute& compute,
                         const std::function<void(const ReplySet&)>& on_row);
/// Throws an Error for a model that does not predict the next token.
void require_writer(const Config& config);

}  // namespace llmx::lab
