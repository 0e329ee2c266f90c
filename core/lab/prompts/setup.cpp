#include "core/lab/prompts/setup.hpp"

#include "core/base/error.hpp"
#include "core/lab/prompts/named_position.hpp"

namespace llmx::lab {

Metric usual_metric(const PromptSet& set) {
  const ShippedSet* shipped = set.file ? nullptr : find_shipped_set(set.name);
  return shipped == nullptr ? Metric::logit_diff : named<Metric>(shipped->metric, kMetricNames);
}

Metric Setup::metric_used() const {
  const bool is_difference = metric == Metric::logit_diff || metric == Metric::prob_diff;
  if (!is_difference || !prompts || prompts->has_wrong_answers()) return metric;
  return metric == Metric::logit_diff ? Metric::log_prob : Metric::prob;
}

std::optional<std::size_t> Setup::row_without_rival() const {
  if (!prompts || (metric_used() != Metric::logit_diff && metric_used() != Metric::prob_diff)) return std::nullopt;
  for (std::size_t row = 0; row < prompts->table.rows.size(); ++row) {
    if (prompts->wrong_column(row).empty()) return row;
  }
  return std::nullopt;
}

std::string Setup::usual_noise() const {
  if (names_one_position() && (ablation == Ablation::noise || !prompts->table.has("subject"))) return position;
  const std::string column = spans.empty() ? "" : position_column(spans[0], prompts->table);
  return (column.empty() ? "subject" : column) + ".all";
}

void Setup::check(const Config& config) const {
  interventions.check(config);
  for (const Site& site : ablated) site.require(config);
  for (const Edit& edit : interventions.edits) {
    if (!edit.suits_any_text() || edit.site.hook == Hook::resid_pre)
      throw Error("An experiment cannot run under the edit of {}. Take it out.", edit.site.name());
  }
  if (!knockout.empty() && ablation > Ablation::mean)
    throw Error("A knockout only blocks attention, and takes nothing from another prompt. Leave the ablation at zero.");
  if (const std::optional<std::size_t> row = row_without_rival()) {
    throw Error(
        "{}, {}: it has no wrong answer and other rows have one, so the mean would mix differences with plain "
        "log-probabilities. Give every row one, or none: --columns wrong= leaves them all out.",
        prompts->name, prompts->table.place_of(*row));
  }
}

void Setup::require_gradient(std::string_view user) const {
  if (has_gradient(metric)) return;
  throw Error(
      "{} goes by the metric's gradient, and {} has no useful one. Choose another metric, such as logit-diff or "
      "log-prob.",
      user, name_of(metric, kMetricNames));
}

}  // namespace llmx::lab
