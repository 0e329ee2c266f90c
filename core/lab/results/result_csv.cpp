#include "core/lab/results/result_csv.hpp"

#include <ranges>
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx::lab {
namespace {

std::string other_interventions(const Interventions& interventions) {
  std::vector<std::string> parts;
  for (const auto& [head, gain] : interventions.gains()) parts.push_back(fmt::format("{}={}", head.name(), gain));
  for (const Edit& edit : interventions.edits)
    parts.push_back(fmt::format("{}{}={}", edit.site.name(), edit.is_steering() ? "+" : "", edit.scale));
  for (const SwitchInfo& info : kSwitches) {
    if (!(interventions.switches.*info.field)) parts.push_back(fmt::format("no-{}", info.name));
  }
  if (const auto activation = interventions.switches.activation)
    parts.emplace_back(name_of(*activation, kActivationNames));
  return joined(parts, " ");
}

/// A token's index is a number, and any other position a text.
std::string position_cell(std::string_view position) {
  return position.find_first_not_of("0123456789") == std::string_view::npos ? std::string(position)
                                                                            : csv_text(position);
}

Column position_column_of(const ExperimentSpec& spec) {
  return {"position",
          [&spec](const ResultRow& row) { return row.position ? std::to_string(*row.position) : spec.position; },
          position_cell};
}

/// Users' scripts may count them, so they keep their places.
Columns origin_columns(const ExperimentResult& result) {
  const ExperimentSpec& spec = result.spec;
  const ModelIdentity& identity = result.identity;
  const bool ablates = !spec.kind().info().sets_gains || spec.ablation != Ablation::zero || !spec.ablated.empty();
  const auto measured = count_measured(result.baseline);
  const auto plain = [](const char* name, const auto& value) {
    return constant_column(name, fmt::format("{}", value));
  };
  const auto text = [](const char* name, const std::string& value) { return constant_column(name, value, csv_text); };
  return {plain("baseline", number_cell(result.mean_baseline())),
          plain("metric", name_of(spec.metric_used(), kMetricNames)),
          plain("ablation", ablates ? name_of(spec.ablation, kAblationNames) : ""),
          position_column_of(spec),
          plain("prompts", measured),
          plain("seed", spec.seed),
          plain("bos", spec.bos),
          text("interventions", other_interventions(spec.interventions)),
          text("model", identity.source),
          text("revision", identity.revision),
          plain("sandbox", identity.recipe ? identity.recipe->key() : ""),
          text("prompt_set", spec.prompts->name),
          text("reference_set", spec.reference ? spec.reference->name : ""),
          text("method", result.method),
          text("app_version", result.version),
          plain("experiment", "x" + results_id(result)),
          plain("shard", fmt::format("{} of {}", result.shard.index, result.shard.count)),
          text("weights_hash", identity.weights_hash),
          text("begin_token", result.begin_token.value_or("")),
          plain("join", name_of(spec.prompts->join, kJoinNames)),
          plain("mean_over", spec.ablation == Ablation::mean ? name_of(spec.mean, kMeanNames) : ""),
          plain("baseline_accuracy", number_cell(result.baseline_accuracy())),
          {"accuracy", [](const ResultRow& row) { return number_cell(row.accuracy()); }}};
}

/// The set's other columns, and the header that ends with them. One that has the name of ours gets another.
std::vector<std::size_t> add_own_columns(const Table& table, std::string& header) {
  const std::string ours = fmt::format(",{},", header);
  std::vector<std::size_t> places;
  for (std::size_t at = 0; at < table.columns.size(); ++at) {
    const std::string name = table.columns[at].empty() ? fmt::format("column_{}", at + 1) : table.columns[at];
    if (name == "prompt" || name == "answer") continue;
    places.push_back(at);
    header += ',' + csv_text(ours.find(fmt::format(",{},", name)) == std::string::npos ? name : name + "_in_set");
  }
  return places;
}

}  // namespace

Column constant_column(std::string name, std::string value, Column::Writer write) {
  return {std::move(name), [value = std::move(value)](const ResultRow&) { return value; }, write};
}

Columns site_columns() {
  const auto column = [](const char* name, std::size_t at) {
    return Column{name, [at](const ResultRow& row) { return site_cells(row.site()).at(at); }};
  };
  return {column("stack", 0), column("layer", 1), column("head", 2)};
}

Columns all_columns(const ExperimentResult& result) {
  const KindColumns own = result.spec.kind().columns(result);
  Columns all;
  for (const Columns& part : {own.key, own.numbers, origin_columns(result), own.last}) append(all, part);
  return all;
}

std::string csv_header(const Columns& columns) { return joined(columns | std::views::transform(&Column::name), ","); }

std::string csv_cells(const Columns& columns, const ResultRow& row) {
  const auto cell = [&](const Column& column) { return column.written(column.value(row)); };
  return joined(columns | std::views::transform(cell), ",");
}

void write_results(const fs::path& path, const ExperimentResult& result) {
  extension_of(path) == "json" ? write_result(path, result) : write_atomically(path, results_csv(result));
}

void stream_per_prompt_csv(const ExperimentResult& result, const std::function<void(const std::string&)>& write) {
  const ExperimentSpec& spec = result.spec;
  const Table& table = spec.prompts->table;
  const KindColumns own = spec.kind().columns(result);
  Columns conditions = {constant_column("metric", std::string(name_of(spec.metric_used(), kMetricNames))),
                        constant_column("begin_token", result.begin_token.value_or(""), csv_text),
                        constant_column("interventions", other_interventions(spec.interventions), csv_text)};
  const Columns all = all_columns(result);
  for (const char* name : own.per_prompt) conditions.push_back(*std::ranges::find(all, name, &Column::name));
  std::string header =
      fmt::format("{},row,effect,value,baseline,prompt,answer,{}", csv_header(own.key), csv_header(conditions));
  const std::vector<std::size_t> own_columns = add_own_columns(table, header);
  const bool names_tokens = !result.changed_tokens.empty();
  write(header + (names_tokens ? ",changed_tokens\n" : "\n"));
  for (const ResultRow& row : result.rows) {
    const std::vector<float> effects = result.effects(row);
    const std::array shared = {csv_cells(own.key, row), csv_cells(conditions, row)};
    std::string csv;
    for (std::size_t prompt = 0; prompt < effects.size(); ++prompt) {
      if (std::isnan(row.values[prompt])) continue;
      csv += fmt::format("{},{},{},{},{},{},{},{}", shared[0], prompt + 1, number_cell(effects[prompt]),
                         number_cell(row.values[prompt]), number_cell(result.baseline[prompt]),
                         csv_text(table.cell(prompt, "prompt")), csv_text(table.cell(prompt, "answer")), shared[1]);
      for (const std::size_t column : own_columns) csv += ',' + csv_text(table.rows[prompt][column]);
      if (names_tokens) csv += ',' + csv_text(result.tokens_changed_by(row, prompt));
      csv += '\n';
    }
    write(csv);
  }
}

void write_per_prompt_csv(const fs::path& path, const ExperimentResult& result) {
  AtomicFile file(path);
  std::uint64_t written = 0;
  stream_per_prompt_csv(result, [&](const std::string& piece) {
    file.write(written, std::as_bytes(std::span(piece)));
    written += piece.size();
  });
  file.commit();
}

}  // namespace llmx::lab
