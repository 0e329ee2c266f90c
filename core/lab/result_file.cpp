#include "core/lab/result_file.hpp"

#include <fmt/format.h>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/circuit_graph.hpp"
#include "core/lab/result_fields.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/tokenized_prompts.hpp"

namespace llmx::lab {
namespace {

/// The count that an accuracy over the measured `values` stands for.
float read_correct(const Fields& fields, const std::vector<float>& values) {
  const auto measured = std::ranges::count_if(values, [](float value) { return !std::isnan(value); });
  return measured == 0 ? 0 : std::round(read_number(fields, "accuracy") * measured);
}

OrderedJson describe_line(const ExperimentResult& record, const ResultRow& line) {
  const Kind kind = record.plan.kind;
  OrderedJson json = {{"heads", describe_heads(line.heads)},
                      {"effect", number_or_null(line.effect.mean)},
                      {"ci_low", number_or_null(line.effect.low)},
                      {"ci_high", number_or_null(line.effect.high)},
                      {"done", line.done}};
  if (kind == Kind::dose) json["gain"] = line.gain;
  if (kind == Kind::sweep) {
    json.update({{"name", line.swept().name()},
                 {"site", name_of(record.plan.site, kSiteKindNames)},
                 {"exact", record.is_exact(line)}});
    if (line.position) json["position"] = *line.position;
    if (record.plan.estimates) json["estimate"] = number_or_null(line.first_order);
    if (line.is_to_confirm) json["confirmed_prompts"] = line.confirmed_prompts;
  }
  if (has_levels(kind)) {
    json.update({{"control", line.control},
                 {"mean_low", number_or_null(line.level.low)},
                 {"mean_high", number_or_null(line.level.high)}});
  }
  if (kind != Kind::heads) json["accuracy"] = number_or_null(line.accuracy());
  if (kind == Kind::heads) {
    json.update({{"previous_token", json_number(line.behaviour.previous)},
                 {"duplicate_token", json_number(line.behaviour.duplicate)},
                 {"induction", json_number(line.behaviour.induction)},
                 {"duplicate_on_prompts", json_number(line.on_prompts.duplicate)},
                 {"induction_on_prompts", json_number(line.on_prompts.induction)},
                 {"promotes", line.promotes}});
  }
  json["values"] = describe_values(line.values);
  return json;
}

void read_sweep_fields(const Fields& fields, const ExperimentResult& record, ResultRow& line) {
  const Hook hook = hook_of(record.plan.site);
  if (is_split_by_head(hook)) {
    if (line.heads.size() != 1) fields.reject("heads", "one head");
    line.site = Site::of(line.heads[0], hook);
  } else {
    line.site = read_site(fields, "name", fields.get("name"));
    if (line.site->hook != hook || !record.subject.grid.has(line.site->layer) ||
        line.site->unit.has_value() != is_split_by_neuron(hook))
      fields.reject("name", "one of the sites that the run sweeps");
  }
  if (record.plan.goes_by_position())
    line.position = fields.integer("position", 0, static_cast<int>(record.tokens.size()) - 1);
  line.first_order = read_number(fields, "estimate");
  line.is_to_confirm = fields.has("confirmed_prompts");
  line.confirmed_prompts = fields.integer("confirmed_prompts", 0, static_cast<int>(line.values.size()), 0);
}

OrderedJson describe_edge_scores(const EdgeScores& scores) {
  return {{"heads_per_key", scores.heads_per_key},
          {"parallel", scores.parallel},
          {"prompts", scores.prompts},
          {"next_prompt", scores.next_prompt},
          {"sums", describe_values(scores.sums)},
          {"squares", describe_values(scores.squares)}};
}

EdgeScores read_edge_scores(const Fields& fields, const ExperimentResult& record) {
  const HeadGrid& grid = record.subject.grid;
  const auto prompts = static_cast<int>(record.baseline.size());
  EdgeScores scores{.heads_per_key = fields.integer("heads_per_key", 1, grid.heads),
                    .parallel = fields.flag("parallel")};
  if (grid.heads % scores.heads_per_key != 0) fields.reject("heads_per_key", "a divisor of the number of heads");
  const Index edges = CircuitGraph(grid, scores.heads_per_key, scores.parallel).edges();
  scores.sums = read_values(fields, "sums", edges);
  scores.squares = read_values(fields, "squares", edges);
  if (std::ranges::any_of(scores.sums, [](float sum) { return std::isnan(sum); }))
    fields.reject("sums", "a list of numbers");
  scores.prompts = fields.integer("prompts", 0, prompts);
  scores.next_prompt = fields.integer("next_prompt", 0, prompts);
  return scores;
}

void read_faithfulness(const Fields& fields, ExperimentResult& record) {
  const std::size_t fewest = record.plan.kind == Kind::circuit ? 2 : record.shard.count == 1;
  if (record.lines.size() > 2 || record.lines.size() < fewest) fields.reject("results", "a line, and its control");
  record.recovered = {read_number(fields, "recovered"), read_number(fields, "recovered_low"),
                      read_number(fields, "recovered_high")};
  record.faithfulness = {read_number(fields, "faithfulness"), read_number(fields, "faithfulness_low"),
                         read_number(fields, "faithfulness_high")};
  if (record.plan.kind != Kind::circuit) return;
  record.edge_scores = std::make_shared<const EdgeScores>(read_edge_scores(fields.object("edge_scores"), record));
  record.edges = choose_edges(record.plan, record.subject.grid, *record.edge_scores);
  const auto stored = fields.has("edges") ? fields.objects("edges", "edge", kLargestInt) : std::vector<Fields>();
  for (std::size_t at = 0; stored.size() == record.edges.size() && at < stored.size(); ++at) {
    record.edges[at].score.low = read_number(stored[at], "ci_low");
    record.edges[at].score.high = read_number(stored[at], "ci_high");
  }
}

/// Where "baseline" is one number, each prompt's has another name.
const char* baseline_key(Kind kind) { return has_faithfulness(kind) ? "baseline_values" : "baseline"; }

ResultRow read_line(const Fields& fields, const ExperimentResult& record) {
  const auto share = [&](const char* key, double highest) {
    return static_cast<float>(fields.number(key, 0, highest, 0));
  };
  ResultRow line{read_own_heads(fields, record.subject),
                 share("gain", kMaxGain),
                 fields.integer("control", 0, 100, 0),
                 read_values(fields, "values", record.baseline.size()),
                 {read_number(fields, "effect"), read_number(fields, "ci_low"), read_number(fields, "ci_high")},
                 fields.flag("done"),
                 {share("previous_token", 1.01), share("duplicate_token", 1.01), share("induction", 1.01)},
                 {0, share("duplicate_on_prompts", 1.01), share("induction_on_prompts", 1.01)}};
  line.correct = read_correct(fields, line.values);
  if (has_levels(record.plan.kind) && line.done) {
    line.level = fields.has("mean_low")
                     ? Estimate{mean_of(line.values), read_number(fields, "mean_low"), read_number(fields, "mean_high")}
                     : bootstrap(line.values, groups_of(record.plan.prompts->table), record.plan.seed);
  }
  if (fields.has("promotes")) line.promotes = fields.texts("promotes");
  if (record.plan.kind == Kind::sweep) read_sweep_fields(fields, record, line);
  if (record.plan.kind == Kind::heads && line.heads.size() != 1) fields.reject("heads", "one head");
  return line;
}

std::string compact(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

OrderedJson describe_heading(const ExperimentResult& record) {
  OrderedJson json = {{"format", kRunFormat},
                      {"format_version", kRunFormatVersion},
                      {"app_version", record.version},
                      {"model", describe_subject(record.subject)},
                      {"method", record.method},
                      {"warnings", record.warnings},
                      {"progress", json_number(record.progress)},
                      {"shard", fmt::format("{}/{}", record.shard.index, record.shard.count)},
                      {"experiment", describe_plan(record.plan)},
                      {"begin_token", record.begin_token ? OrderedJson(*record.begin_token) : OrderedJson()},
                      {"tokens_hash", record.tokens_hash},
                      {"accuracy", number_or_null(record.baseline_accuracy())},
                      {baseline_key(record.plan.kind), describe_values(record.baseline)}};
  if (!record.tokens.empty()) json["tokens"] = record.tokens;
  for (const std::optional<Join>& join : record.joins)
    json["joins"].push_back(join ? OrderedJson(name_of(*join, kJoinNames)) : OrderedJson());
  if (has_faithfulness(record.plan.kind)) json.update(describe_faithfulness(record));
  if (record.edge_scores) json["edge_scores"] = describe_edge_scores(*record.edge_scores);
  return json;
}

}  // namespace

OrderedJson describe_prompts(const PromptSet& prompts) {
  OrderedJson json = {{"name", prompts.name}, {"columns", prompts.table.columns}, {"rows", prompts.table.rows}};
  if (prompts.join != Join::automatic) json["join"] = name_of(prompts.join, kJoinNames);
  if (!prompts.table.notes.empty()) json["notes"] = prompts.table.notes;
  return json;
}

PromptsPtr read_prompts(const Fields& fields) {
  PromptSet prompts{fields.text("name"), {fields.texts("columns"), {}}};
  prompts.join = static_cast<Join>(fields.choice("join", kJoinNames, 0));
  if (fields.has("notes")) prompts.table.notes = fields.texts("notes");
  for (const Json& row : fields.array("rows")) {
    if (!row.is_array() || row.size() != prompts.table.columns.size() || !std::ranges::all_of(row, &Json::is_string))
      fields.reject("rows", "lists with a text for each column");
    prompts.table.rows.push_back(row);
  }
  return std::make_shared<const PromptSet>(std::move(prompts));
}

OrderedJson describe_results(const ExperimentResult& record) {
  OrderedJson results = OrderedJson::array();
  for (const ResultRow& line : record.lines) results.push_back(describe_line(record, line));
  return results;
}

OrderedJson describe_faithfulness(const ExperimentResult& record) {
  OrderedJson json = {{"baseline", number_or_null(record.mean_baseline())},
                      {"value", nullptr},
                      {"empty", nullptr},
                      {"faithfulness", number_or_null(record.faithfulness.mean)},
                      {"faithfulness_low", number_or_null(record.faithfulness.low)},
                      {"faithfulness_high", number_or_null(record.faithfulness.high)}};
  for (const ResultRow& line : record.lines) json[line.name_in_score()] = number_or_null(line.level.mean);
  if (json.contains("clean")) {
    json.update({{"recovered", number_or_null(record.recovered.mean)},
                 {"recovered_low", number_or_null(record.recovered.low)},
                 {"recovered_high", number_or_null(record.recovered.high)}});
  }
  if (record.plan.kind != Kind::circuit) return json;
  json["edges"] = OrderedJson::array();
  for (const Edge& edge : record.edges) {
    json["edges"].push_back({{"from", node_name(edge.from, record.subject.grid)},
                             {"to", node_name(edge.to, record.subject.grid)},
                             {"score", json_number(edge.score.mean)},
                             {"ci_low", number_or_null(edge.score.low)},
                             {"ci_high", number_or_null(edge.score.high)}});
  }
  return json;
}

OrderedJson describe_record(const ExperimentResult& record) {
  OrderedJson json = describe_heading(record);
  json["results"] = describe_results(record);
  return json;
}

ExperimentResult read_record(const Fields& fields) {
  check_format(fields, kRunFormat, kRunFormatVersion);
  ExperimentResult record{read_subject(fields.object("model"))};
  record.plan = read_plan(fields.object("experiment"), record.subject);
  record.shard = parse_shard(fields.text("shard"));
  record.baseline = read_values(fields, baseline_key(record.plan.kind), record.plan.prompts->table.rows.size());
  record.correct = read_correct(fields, record.baseline);
  if (fields.has("begin_token")) record.begin_token = fields.text("begin_token");
  record.tokens_hash = fields.text("tokens_hash", "");
  if (fields.has("tokens")) record.tokens = fields.texts("tokens");
  for (const Json& join : fields.has("joins") ? fields.array("joins") : Json::array())
    record.joins.push_back(join.is_null() ? std::nullopt : std::optional(join == "space" ? Join::space : Join::exact));
  for (const Fields& line : fields.objects("results", "result", 1'000'000))
    record.lines.push_back(read_line(line, record));
  if (record.plan.kind == Kind::prune && record.lines.size() % 4 != 0) fields.reject("results", "whole rounds");
  if (has_faithfulness(record.plan.kind)) read_faithfulness(fields, record);
  record.method = fields.text("method");
  record.warnings = fields.texts("warnings");
  record.progress = static_cast<float>(fields.number("progress", 0, 1));
  record.version = fields.text("app_version");
  return record;
}

void write_record(const fs::path& path, const ExperimentResult& record, Durability durability) {
  // A field a line, and a result a line.
  std::string text = "{\n";
  const OrderedJson heading = describe_heading(record);
  for (const auto& field : heading.items()) text += fmt::format(" \"{}\": {},\n", field.key(), compact(field.value()));
  text += " \"results\": [";
  for (const ResultRow& line : record.lines)
    text += (&line == record.lines.data() ? "\n  " : ",\n  ") + compact(describe_line(record, line));
  write_atomically(path, text + "\n ]\n}\n", durability);
}

ExperimentResult read_record(const fs::path& path, const std::string& encoding) {
  const Json json = parse_json(read_text(path, {kJsonFileLimit, encoding, "JSON"}), path.string());
  return read_record(Fields(json, path.string()));
}

void Autosave::offer(const ExperimentResult& record) {
  if (std::chrono::steady_clock::now() >= due_) save(record);
}

void Autosave::save(const ExperimentResult& record) {
  if (path_.empty() || record.lines.empty()) return;
  const auto start = std::chrono::steady_clock::now();
  write_record(path_, record, Durability::process);
  const auto end = std::chrono::steady_clock::now();
  due_ = end + std::max<std::chrono::nanoseconds>(20 * (end - start), std::chrono::seconds(1));
}

std::string experiment_id(const ExperimentResult& record) {
  OrderedJson plan = describe_plan(record.plan);
  for (const char* set : {"prompts", "reference"}) {
    if (!plan.contains(set)) continue;
    plan[set].erase("name");
    plan[set].erase("notes");
  }
  return sha256(record.subject.fingerprint + record.subject.weights_hash + compact(plan)).substr(0, 16);
}

std::string results_id(const ExperimentResult& record) {
  return sha256(experiment_id(record) + record.tokens_hash).substr(0, 16);
}

}  // namespace llmx::lab
