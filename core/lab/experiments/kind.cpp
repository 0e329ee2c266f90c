#include "core/lab/experiments/kind.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/workload.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/summary.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {

Setting count_setting(const char* name, const char* help, int& value) {
  const auto set = [&value](const std::string& text, const Config&) {
    const std::optional<Index> count = whole_number(text);
    if (!count || *count < 0 || *count > kLargestInt)
      throw Error("\"{:.40}\" is not a count. Write a whole number, from 0 up.", text);
    value = static_cast<int>(*count);
  };
  return {name, help, std::to_string(value), set, Setting::Type::count};
}

std::vector<Setting> ExperimentKind::all_settings() {
  std::vector<Setting> all = settings();
  if (const char* help = info().heads_help)
    all.insert(all.begin(), list_setting("heads", help, heads, parse_heads, names_of(sites_of(heads))));
  return all;
}

std::vector<HeadId> ExperimentKind::heads_to_block(const HeadGrid& grid) const {
  std::vector<HeadId> chosen = heads_or_all(grid);
  std::erase_if(chosen, [](const HeadId& head) { return head.stack == Stack::decoder; });
  if (chosen.empty()) throw Error("These heads do not attend to the text. Block enc or cross heads, as in cross.*.*.");
  return chosen;
}

Setting ExperimentKind::knockout_heads_setting() {
  return list_setting("in", "The heads that a knockout is in, as in 9.8 or 5-9.* (default: all)", heads, parse_heads,
                      "");
}

double ExperimentKind::seconds(const Workload& workload, int /*shards*/, const Compute& compute) const {
  return workload.seconds_for(4 * workload.pass(), compute);
}

void ExperimentKind::merge(ExperimentResult& whole, std::span<ExperimentResult> others) const {
  if (others.empty()) return;
  for (ExperimentResult& shard : others) std::ranges::move(shard.rows, std::back_inserter(whole.rows));
  std::ranges::sort(whole.rows, {},
                    [](const ResultRow& row) { return std::tie(row.control, row.sites, row.position); });
}

std::vector<Edit> ExperimentKind::edits_of(const ExperimentResult& /*result*/, const ResultRow& row,
                                           const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                           const Compute& compute) const {
  return Replacements(Ablator(tokenized, compute), chunk).with_background(row.sites, row.gain);
}

void ExperimentKind::read_row(const Fields& fields, const ExperimentResult& /*result*/, ResultRow& row) const {
  if (!info().has_levels && row.sites.size() != 1) fields.reject("heads", "one head");
}

std::string ExperimentKind::name_of_row(const ExperimentResult& /*result*/, const ResultRow& row) const {
  return row.site().name() + (row.position ? fmt::format(" at {}", *row.position) : "");
}

KindColumns ExperimentKind::columns(const ExperimentResult& result) const {
  const auto part = [](const char* name, Estimate ResultRow::* estimate, float Estimate::* field, float more = 0) {
    return Column{name, [=](const ResultRow& row) { return number_cell(more + row.*estimate.*field); }};
  };
  KindColumns all{
      site_columns(),
      {part("effect", &ResultRow::effect, &Estimate::mean), part("ci_low", &ResultRow::effect, &Estimate::low),
       part("ci_high", &ResultRow::effect, &Estimate::high),
       part("mean", &ResultRow::effect, &Estimate::mean, result.mean_baseline())},
      {}};
  if (info().has_levels)
    all.last = {part("mean_low", &ResultRow::level, &Estimate::low),
                part("mean_high", &ResultRow::level, &Estimate::high)};
  all.last.push_back(constant_column("ablated", names_of(result.spec.ablated), csv_text));
  if (const Setup& setup = result.spec; !setup.knockout.empty())
    all.last.push_back(constant_column("knockout", setup.knockout + ":" + setup.position, csv_text));
  return all;
}

std::string ExperimentKind::csv(const ExperimentResult& result) const {
  const Columns all = all_columns(result);
  std::string text = csv_header(all) + '\n';
  for (const ResultRow& row : result.rows) text += row.done ? csv_cells(all, row) + '\n' : "";
  return text;
}

std::string ExperimentKind::summary(const ExperimentResult& result) const {
  Summary table("head", "effect");
  for (const ResultRow* row : largest_rows(result)) table.add(name_of_row(result, *row), row->effect, *row);
  return table.text;
}

}  // namespace llmx::lab
