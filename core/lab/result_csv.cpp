#include "core/lab/result_csv.hpp"

#include <fmt/ranges.h>
#include <set>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/result_file.hpp"
#include "core/math/matrix_file.hpp"

namespace llmx::lab {
namespace {

std::string field(float value) { return std::isnan(value) ? "" : fmt::format("{}", value); }

std::string names_of(const std::vector<HeadId>& heads) {
  std::string names;
  for (const HeadId& head : heads) names += (names.empty() ? "" : " ") + head.name();
  return csv_text(names);
}

/// The columns that say which line a row is about, and a line's cells in them.
std::string key_columns(Kind kind) {
  if (kind == Kind::dose) return "control,heads,gain";
  return kind == Kind::prune ? "control,heads_left,pruned" : "stack,layer,head";
}

std::string key_cells(const ExperimentResult& record, const ResultRow& line) {
  if (record.plan.kind == Kind::dose) return fmt::format("{},{},{}", line.control, names_of(line.heads), line.gain);
  if (record.plan.kind == Kind::prune)
    return fmt::format("{},{},{}", line.control, record.subject.heads_left(line.heads), names_of(line.heads));
  const HeadId& head = line.heads.front();
  return fmt::format("{},{},{}", std::array{"main", "enc", "dec", "cross"}.at(static_cast<std::size_t>(head.stack)),
                     head.block, head.index);
}

std::string other_interventions(const Interventions& interventions) {
  std::vector<std::string> parts;
  for (const auto& [head, gain] : interventions.gains()) parts.push_back(fmt::format("{}={}", head.name(), gain));
  for (const SwitchInfo& info : kSwitches) {
    if (!(interventions.switches.*info.field)) parts.push_back(fmt::format("no-{}", info.name));
  }
  if (const auto activation = interventions.switches.activation)
    parts.emplace_back(name_of(*activation, kActivationNames));
  return fmt::format("{}", fmt::join(parts, " "));
}

constexpr const char* kOriginColumns =
    "baseline,metric,ablation,position,prompts,seed,bos,interventions,model,revision,sandbox,prompt_set,reference_set,"
    "method,app_version,experiment,shard";

std::string origin_cells(const ExperimentResult& record) {
  const ExperimentSpec& plan = record.plan;
  const ModelIdentity& subject = record.subject;
  const std::vector<std::string> cells = {
      field(record.mean_baseline()),
      std::string(name_of(metric_used(plan), kMetricNames)),
      plan.kind == Kind::sweep ? std::string(name_of(plan.ablation, kAblationNames)) : "",
      csv_text(plan.position),
      std::to_string(std::ranges::count_if(record.baseline, [](float value) { return !std::isnan(value); })),
      std::to_string(plan.seed),
      plan.bos ? "true" : "false",
      csv_text(other_interventions(plan.interventions)),
      csv_text(subject.source),
      csv_text(subject.revision),
      subject.recipe ? subject.recipe->key() : "",
      csv_text(plan.prompts->name),
      csv_text(plan.reference ? plan.reference->name : ""),
      csv_text(record.method),
      csv_text(record.version),
      "x" + results_id(record),
      fmt::format("{} of {}", record.shard.index, record.shard.count)};
  return fmt::format("{}", fmt::join(cells, ","));
}

/// These came after 0.1, whose columns keep their places.
constexpr const char* kLaterColumns = "weights_hash,begin_token,join,mean_over,baseline_accuracy,accuracy";

std::string later_cells(const ExperimentResult& record, const ResultRow& line) {
  const ExperimentSpec& plan = record.plan;
  const bool takes_means = plan.kind == Kind::sweep && plan.ablation == Ablation::mean;
  return fmt::format("{},{},{},{},{},{}{}", csv_text(record.subject.weights_hash),
                     csv_text(record.begin_token.value_or("")), name_of(plan.prompts->join, kJoinNames),
                     takes_means ? name_of(plan.mean, kMeanNames) : "", field(record.baseline_accuracy()),
                     field(line.accuracy()),
                     is_curve(plan.kind) ? fmt::format(",{},{}", field(line.level.low), field(line.level.high)) : "");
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

std::string results_csv(const ExperimentResult& record) {
  const Kind kind = record.plan.kind;
  std::string csv = fmt::format(
      "{},{},ci_low,ci_high,{},{},{}{}\n", key_columns(kind), kind == Kind::heads ? "push" : "effect",
      kind == Kind::heads
          ? "previous_token,duplicate_token,induction,duplicate_on_prompts,induction_on_prompts,label,promotes"
          : "mean",
      kOriginColumns, kLaterColumns, is_curve(kind) ? ",mean_low,mean_high" : "");
  const std::string origin = origin_cells(record);
  for (const ResultRow& line : record.lines) {
    if (!line.done) continue;
    const Behaviour& scores = line.behaviour;
    const std::string more =
        kind != Kind::heads ? field(record.mean_baseline() + line.effect.mean)
                            : fmt::format("{},{},{},{},{},{},{}", scores.previous, scores.duplicate, scores.induction,
                                          line.on_prompts.duplicate, line.on_prompts.induction, scores.label(),
                                          csv_text(fmt::format("{}", fmt::join(line.promotes, "|"))));
    csv += fmt::format("{},{},{},{},{},{},{}\n", key_cells(record, line), field(line.effect.mean),
                       field(line.effect.low), field(line.effect.high), more, origin, later_cells(record, line));
  }
  return csv;
}

void write_results(const fs::path& path, const ExperimentResult& record) {
  extension_of(path) == "json" ? write_record(path, record) : write_atomically(path, results_csv(record));
}

void stream_per_prompt_csv(const ExperimentResult& record, const std::function<void(const std::string&)>& write) {
  const Table& table = record.plan.prompts->table;
  std::string header =
      key_columns(record.plan.kind) + ",row,effect,value,baseline,prompt,answer,metric,begin_token,interventions";
  const std::vector<std::size_t> own_columns = add_own_columns(table, header);
  const std::string conditions =
      fmt::format("{},{},{}", name_of(metric_used(record.plan), kMetricNames),
                  csv_text(record.begin_token.value_or("")), csv_text(other_interventions(record.plan.interventions)));
  write(header + '\n');
  for (const ResultRow& line : record.lines) {
    std::string csv;
    for (std::size_t row = 0; row < line.values.size(); ++row) {
      if (std::isnan(line.values[row])) continue;
      csv += fmt::format("{},{},{},{},{},{},{},{}", key_cells(record, line), row + 1, field(record.effect(line, row)),
                         field(line.values[row]), field(record.baseline[row]), csv_text(table.cell(row, "prompt")),
                         csv_text(table.cell(row, "answer")), conditions);
      for (const std::size_t column : own_columns) csv += ',' + csv_text(table.rows[row][column]);
      csv += '\n';
    }
    write(csv);
  }
}

void write_per_prompt_csv(const fs::path& path, const ExperimentResult& record) {
  AtomicFile file(path);
  std::uint64_t written = 0;
  stream_per_prompt_csv(record, [&](const std::string& piece) {
    file.write(written, std::as_bytes(std::span(piece)));
    written += piece.size();
  });
  file.commit();
}

std::string merge_csv(const std::vector<std::string>& paths) {
  const std::string first_columns =
      fmt::format("{},effect,ci_low,ci_high,mean,{}", key_columns(Kind::sweep), kOriginColumns);
  std::string header;
  std::vector<std::pair<std::string, Shard>> shards;
  std::vector<std::string> names;
  std::set<std::string> without_heads;
  std::map<HeadId, std::string> rows;
  for (const std::string& path : paths) {
    const std::string text = read_text_file(path, kTableFileLimit);
    const Table table = parse_table(text, path, "effect");
    header = text.substr(0, text.find('\n'));
    if (header != first_columns && header != first_columns + ',' + kLaterColumns)
      throw Error("{} is not a shard as sweep wrote it. Give the files unchanged.", path);
    if (table.rows.empty()) {
      without_heads.insert(path);
      continue;
    }
    names.push_back(path);
    std::string shard = table.cell(0, "shard");
    shards.emplace_back(table.cell(0, "experiment"),
                        parse_shard(shard.replace(std::min(shard.size(), shard.find(' ')), 4, "/")));
    // Each row is kept as it stands, but for its shard.
    const std::string id = fmt::format(",{},", table.cell(0, "experiment"));
    const std::string own_shard = id + table.cell(0, "shard");
    std::size_t start = header.size() + 1;
    for (std::size_t row = 0; row < table.rows.size(); ++row) {
      const std::size_t at = text.find(own_shard, start);
      const std::size_t end = text.find('\n', at);
      if (end == std::string::npos)
        throw Error("{}, {}: the row is cut short. Copy the file again.", path, table.place_of(row));
      const std::string stack = table.cell(row, "stack");
      const auto head = parse_head(fmt::format("{}{}.{}", stack == "main" ? "" : stack + ".", table.cell(row, "layer"),
                                               table.cell(row, "head")));
      if (!head) throw Error("{}, {}: the row names no head. Give the files unchanged.", path, table.place_of(row));
      rows[*head] = text.substr(start, end + 1 - start).replace(at - start, own_shard.size(), id + "0 of 1");
      start = end + 1;
    }
  }
  if (shards.empty()) throw Error("None of these shards has a head. Give all the sweep's files.");
  // With more shards than heads, the last ones are empty, and so cannot say which they are.
  for (int index = shards[0].second.count; const std::string& path : without_heads) {
    shards.emplace_back(shards[0].first, Shard{--index, shards[0].second.count});
    names.push_back(path);
  }
  check_shards(shards, names);
  std::string csv = header + '\n';
  for (const auto& [head, row] : rows) csv += row;
  return csv;
}

}  // namespace llmx::lab
