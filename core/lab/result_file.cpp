#include "core/lab/result_file.hpp"

#include <fmt/format.h>
#include <charconv>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/statistics.hpp"
#include "core/lab/tokenized_prompts.hpp"

namespace llmx::lab {
namespace {

constexpr const char* kFormat = "llm-explorer-run";
/// Version 1 means the rules of 0.1: see PromptSet::has_rules_of_0_1.
constexpr int kFormatVersion = 2;
constexpr int kMostHeads = 1024;

float read_number(const Fields& fields, const char* key) {
  return fields.has(key) ? static_cast<float>(fields.number(key, -3e38, 3e38)) : NAN;
}

OrderedJson describe_values(const std::vector<float>& values) {
  OrderedJson list = OrderedJson::array();
  for (const float value : values) list.push_back(number_or_null(value));
  return list;
}

std::vector<float> read_values(const Fields& fields, const char* key, std::size_t count) {
  std::vector<float> values;
  for (const Json& value : fields.array(key)) {
    if (!value.is_null() && (!value.is_number() || std::abs(value.get<double>()) > 3e38))
      fields.reject(key, "a list of numbers");
    values.push_back(value.is_null() ? NAN : value.get<float>());
  }
  if (values.size() != count) fields.reject(key, fmt::format("one number for each of the {} prompts", count));
  return values;
}

/// The count that an accuracy over the measured `values` stands for.
float read_correct(const Fields& fields, const std::vector<float>& values) {
  const auto measured = std::ranges::count_if(values, [](float value) { return !std::isnan(value); });
  return measured == 0 ? 0 : std::round(read_number(fields, "accuracy") * measured);
}

OrderedJson describe_subject(const ModelIdentity& subject) {
  OrderedJson json = {{"source", subject.source},
                      {"revision", subject.revision},
                      {"fingerprint", subject.fingerprint},
                      {"layers", subject.grid.layers},
                      {"heads", subject.grid.heads}};
  if (!subject.weights_hash.empty()) json["weights_hash"] = subject.weights_hash;
  if (subject.grid.encoder_layers > 0) json["encoder_layers"] = subject.grid.encoder_layers;
  if (subject.recipe) json["sandbox"] = describe_recipe(*subject.recipe);
  return json;
}

ModelIdentity read_subject(const Fields& fields) {
  const int layers = fields.integer("layers", 1, kMostHeads);
  const int encoder_layers = fields.integer("encoder_layers", 0, layers - 1, 0);
  if (encoder_layers > 0 && (layers - encoder_layers) % 2 != 0)
    fields.reject("layers", "the encoder's, and two for each decoder block");
  return {fields.text("source"),
          fields.text("revision", ""),
          fields.has("sandbox") ? std::optional(read_recipe(fields.object("sandbox"))) : std::nullopt,
          fields.text("fingerprint"),
          {layers, fields.integer("heads", 1, kMostHeads), encoder_layers},
          fields.text("weights_hash", "")};
}

std::vector<HeadId> read_own_heads(const Fields& fields, const ModelIdentity& subject) {
  std::vector<HeadId> heads = read_heads(fields, "heads");
  if (std::ranges::any_of(heads, [&](const HeadId& head) { return !subject.grid.has(head); }))
    fields.reject("heads", "heads of the run's model");
  return heads;
}

OrderedJson describe_plan(const ExperimentSpec& plan) {
  OrderedJson json = {{"kind", name_of(plan.kind, kKindNames)},
                      {"ablation", name_of(plan.ablation, kAblationNames)},
                      {"metric", name_of(metric_used(plan), kMetricNames)},
                      {"position", plan.position},
                      {"heads", describe_heads(plan.heads)},
                      {"seed", plan.seed},
                      {"bos", plan.bos},
                      {"gains", describe_gains(plan.interventions.gains())},
                      {"switches", describe_switches(plan.interventions.switches)},
                      {"join", name_of(plan.prompts->join, kJoinNames)},
                      {"mean", name_of(plan.mean, kMeanNames)},
                      {"prompts", describe_prompts(*plan.prompts)}};
  if (plan.reference) json["reference"] = describe_prompts(*plan.reference);
  return json;
}

ExperimentSpec read_plan(const Fields& fields, const ModelIdentity& subject, int version) {
  PromptSet prompts = *read_prompts(fields.object("prompts"));
  prompts.has_rules_of_0_1 = version == 1;
  prompts.join = version == 1 ? Join::space : static_cast<Join>(fields.choice("join", kJoinNames));
  ExperimentSpec plan{static_cast<Kind>(fields.choice("kind", kKindNames)),
                      std::make_shared<const PromptSet>(std::move(prompts)),
                      fields.has("reference") ? read_prompts(fields.object("reference")) : nullptr,
                      fields.flag("bos"),
                      {},
                      static_cast<Ablation>(fields.choice("ablation", kAblationNames)),
                      static_cast<Metric>(fields.choice("metric", kMetricNames)),
                      fields.text("position"),
                      read_own_heads(fields, subject),
                      fields.integer("seed", 0, kLargestInt),
                      static_cast<Mean>(fields.choice("mean", kMeanNames, 0))};
  for (const auto& [head, gain] : read_gains(fields, "gains")) plan.interventions.set_gain(head, gain);
  plan.interventions.switches = read_switches(fields.object("switches"));
  return plan;
}

OrderedJson describe_line(const ResultRow& line, Kind kind) {
  OrderedJson json = {{"heads", describe_heads(line.heads)},
                      {"effect", number_or_null(line.effect.mean)},
                      {"ci_low", number_or_null(line.effect.low)},
                      {"ci_high", number_or_null(line.effect.high)},
                      {"done", line.done}};
  if (kind == Kind::dose) json["gain"] = line.gain;
  if (is_curve(kind)) {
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
  if (is_curve(record.plan.kind)) {
    line.level = fields.has("mean_low")
                     ? Estimate{mean_of(line.values), read_number(fields, "mean_low"), read_number(fields, "mean_high")}
                     : bootstrap(line.values, groups_of(record.plan.prompts->table), record.plan.seed);
  }
  if (fields.has("promotes")) line.promotes = fields.texts("promotes");
  if ((record.plan.kind == Kind::sweep || record.plan.kind == Kind::heads) && line.heads.size() != 1)
    fields.reject("heads", "one head");
  return line;
}

std::string compact(const OrderedJson& json) {
  return json.dump(-1, ' ', false, OrderedJson::error_handler_t::replace);
}

OrderedJson describe_heading(const ExperimentResult& record) {
  return {{"format", kFormat},
          {"format_version", record.plan.prompts->has_rules_of_0_1 ? 1 : kFormatVersion},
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
          {"baseline", describe_values(record.baseline)}};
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
  for (const ResultRow& line : record.lines) results.push_back(describe_line(line, record.plan.kind));
  return results;
}

OrderedJson describe_record(const ExperimentResult& record) {
  OrderedJson json = describe_heading(record);
  json["results"] = describe_results(record);
  return json;
}

ExperimentResult read_record(const Fields& fields) {
  check_format(fields, kFormat, kFormatVersion);
  ExperimentResult record{read_subject(fields.object("model"))};
  record.plan =
      read_plan(fields.object("experiment"), record.subject, fields.integer("format_version", 1, kFormatVersion));
  record.shard = parse_shard(fields.text("shard"));
  record.baseline = read_values(fields, "baseline", record.plan.prompts->table.rows.size());
  record.correct = read_correct(fields, record.baseline);
  if (fields.has("begin_token")) record.begin_token = fields.text("begin_token");
  record.tokens_hash = fields.text("tokens_hash", "");
  for (const Fields& line : fields.objects("results", "result", 1'000'000))
    record.lines.push_back(read_line(line, record));
  if (record.plan.kind == Kind::prune && record.lines.size() % 4 != 0) fields.reject("results", "whole rounds");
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
    text += (&line == record.lines.data() ? "\n  " : ",\n  ") + compact(describe_line(line, record.plan.kind));
  write_atomically(path, text + "\n ]\n}\n", durability);
}

ExperimentResult read_record(const fs::path& path) {
  const Json json = read_json_file(path);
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
  if (record.plan.prompts->has_rules_of_0_1) plan["format_version"] = 1;
  return sha256(record.subject.fingerprint + record.subject.weights_hash + compact(plan)).substr(0, 16);
}

std::string results_id(const ExperimentResult& record) {
  return sha256(experiment_id(record) + record.tokens_hash).substr(0, 16);
}

Shard parse_shard(std::string_view text) {
  Shard shard{-1, 0};
  const char* slash = std::from_chars(text.begin(), text.end(), shard.index).ptr;
  if (slash == text.end() || *slash != '/' || std::from_chars(slash + 1, text.end(), shard.count).ptr != text.end() ||
      shard.count < 1 || shard.index < 0 || shard.index > shard.count) {
    throw Error("\"{:.40}\" is not a shard. Write I/N, with I from 0 to N − 1, or from 1 to N.", text);
  }
  return {shard.index % shard.count, shard.count};
}

void check_shards(const std::vector<std::pair<std::string, Shard>>& shards, const std::vector<std::string>& names) {
  const auto& [id, first] = shards.front();
  std::map<int, std::string> seen;
  for (std::size_t at = 0; at < shards.size(); ++at) {
    const auto& [own_id, shard] = shards[at];
    if (own_id != id || shard.count != first.count)
      throw Error(
          "{} and {} are not shards of one sweep: their weights, prompts, tokens, settings or counts differ. Run them "
          "with the "
          "same options.",
          names[0], names[at]);
    if (!seen.emplace(shard.index, names[at]).second)
      throw Error("{} and {} are the same shard. Give each once.", seen[shard.index], names[at]);
  }
  for (int index = 0; index < first.count; ++index) {
    if (!seen.contains(index))
      throw Error("Shard {}/{} is missing. Run it, and give its file too.", index, first.count);
  }
}

ExperimentResult merge_records(std::vector<ExperimentResult> shards, const std::vector<std::string>& names) {
  std::vector<std::pair<std::string, Shard>> ids;
  for (const ExperimentResult& shard : shards) {
    if (!shard.finished())
      throw Error("{} is not finished. Run its sweep again, and it will resume.", names[ids.size()]);
    ids.emplace_back(results_id(shard), shard.shard);
  }
  check_shards(ids, names);
  ExperimentResult whole = std::move(shards.front());
  whole.shard = {};
  for (ExperimentResult& shard : std::span(shards).subspan(1))
    std::ranges::move(shard.lines, std::back_inserter(whole.lines));
  if (whole.plan.kind == Kind::sweep) std::ranges::sort(whole.lines, {}, &ResultRow::heads);
  return whole;
}

}  // namespace llmx::lab
