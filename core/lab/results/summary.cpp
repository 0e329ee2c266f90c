#include "core/lab/results/summary.hpp"

#include <fmt/format.h>
#include <numeric>

namespace llmx::lab {

Summary::Summary(std::string_view name, std::string_view number, int width)
    : text(fmt::format("{:>{}} {:>8}   95% interval\n", name, width, number)), width_(width) {}

void Summary::add(std::string_view name, const Estimate& estimate, std::string_view remark) {
  const std::string interval =
      std::isnan(estimate.low) ? "none" : fmt::format("{:.3f} to {:.3f}", estimate.low, estimate.high);
  text += fmt::format("{:>{}} {:>8.3f}   {}  {}\n", name, width_, estimate.mean, interval, remark);
}

void Summary::add(std::string_view name, const Estimate& estimate, const ResultRow& row) {
  const std::string accuracy = std::isnan(row.accuracy()) ? "" : fmt::format("{:.1f}% correct", 100 * row.accuracy());
  add(name, estimate, row.is_estimated ? "estimated" : accuracy);
}

std::vector<const ResultRow*> largest_rows(const ExperimentResult& result, std::size_t count) {
  std::vector<const ResultRow*> rows(result.rows.size());
  std::iota(rows.begin(), rows.end(), result.rows.data());
  count = std::min(count, rows.size());
  std::ranges::partial_sort(rows, rows.begin() + static_cast<Index>(count), {}, [](const ResultRow* row) {
    return std::pair(std::isnan(row->effect.mean) ? 1 : -std::abs(row->effect.mean), row);
  });
  rows.resize(count);
  return rows;
}

}  // namespace llmx::lab
