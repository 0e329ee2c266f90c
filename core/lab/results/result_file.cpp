#include "core/lab/results/result_file.hpp"

#include "core/base/checksum.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/sites.hpp"

namespace llmx::lab {
namespace {

/// The count that an accuracy over the measured `values` stands for.
float read_correct(const Fields& fields, const std::vector<float>& values) {
  const auto measured = count_measured(values);
  return measured == 0 ? 0 : std::round(read_number(fields, "accuracy") * measured);
}

OrderedJson describe_spec(const ExperimentSpec& spec) {
  OrderedJson json = {{"kind", spec.name()},
                      {"ablation", name_of(spec.ablation, kAblationNames)},
                      {"metric", name_of(spec.metric_used(), kMetricNames)},
                      {"position", spec.position},
                      {"heads", describe_heads(spec.kind().heads)},
                      {"seed", spec.seed},
                      {"bos", spec.bos},
                      {"gains", describe_gains(spec.interventions.gains())},
                      {"switches", describe_switches(spec.interventions.switches)},
                      {"join", name_of(spec.prompts->join, kJoinNames)},
                      {"mean", name_of(spec.mean, kMeanNames)},
                      {"prompts", describe_prompts(*spec.prompts)}};
  if (spec.reference) json["reference"] = describe_prompts(*spec.reference);
  // Each of the rest stands only where it is used, so that a plain sweep has the id that it always had.
  if (!spec.interventions.edits.empty()) json["edits"] = describe_site_edits(spec.interventions.edits);
  if (!spec.ablated.empty()) json["ablated"] = describe_sites(spec.ablated);
  describe_places(spec, json);
  spec.kind().describe_settings(json);
  return json;
}

ExperimentSpec read_spec(const Fields& fields, const HeadGrid& grid) {
  PromptSet prompts = *read_prompts(fields.object("prompts"));
  prompts.join = static_cast<Join>(fields.choice("join", kJoinNames, 0));
  ExperimentSpec spec{Setup{.prompts = share(std::move(prompts)),
                            .reference = fields.has("reference") ? read_prompts(fields.object("reference")) : nullptr,
                            .bos = fields.flag("bos"),
                            .ablation = static_cast<Ablation>(fields.choice("ablation", kAblationNames)),
                            .metric = static_cast<Metric>(fields.choice("metric", kMetricNames)),
                            .position = fields.text("position"),
                            .seed = fields.integer("seed", 0, kLargestInt)},
                      all_experiments().at(fields.choice("kind", experiment_names()))};
  fields.choose("mean", kMeanNames, spec.mean);
  read_places(fields, spec);
  spec.interventions = read_interventions(fields);
  if (spec.kind().info().takes_background) spec.ablated = read_own_sites(fields, "ablated", grid);
  kind_of(spec.experiment).heads = read_own_heads(fields, grid);
  kind_of(spec.experiment).read_settings(fields, grid);
  return spec;
}

OrderedJson describe_row(const ExperimentResult& result, const ResultRow& row) {
  const KindInfo info = result.spec.kind().info();
  OrderedJson json = {{"heads", describe_heads(heads_of(row.sites))}};
  json.update(describe_estimate(row.effect, "effect", "ci_low", "ci_high"));
  json["done"] = row.done;
  result.spec.kind().describe_row(result, row, json);
  if (info.has_levels)
    json.update({{"control", row.control},
                 {"mean_low", number_or_null(row.level.low)},
                 {"mean_high", number_or_null(row.level.high)}});
  if (info.measures_metric) json["accuracy"] = number_or_null(row.accuracy());
  json["values"] = describe_values(row.values);
  return json;
}

ResultRow read_row(const Fields& fields, const ExperimentResult& result) {
  ResultRow row{.sites = sites_of(read_own_heads(fields, result.identity.grid)),
                .gain = fields.real("gain", 0, kMaxGain, 0),
                .control = fields.integer("control", 0, 100, 0),
                .values = read_values(fields, "values", result.baseline.size()),
                .done = fields.flag("done"),
                .effect = read_estimate(fields, "effect", "ci_low", "ci_high")};
  row.correct = read_correct(fields, row.values);
  if (result.spec.kind().info().has_levels && row.done) {
    row.level = fields.has("mean_low")
                    ? Estimate{mean_of(row.values), read_number(fields, "mean_low"), read_number(fields, "mean_high")}
                    : bootstrap(row.values, groups_of(result.spec.prompts->table), result.spec.seed);
  }
  result.spec.kind().read_row(fields, result, row);
  return row;
}

OrderedJson describe_heading(const ExperimentResult& result) {
  OrderedJson json = {{"format", kRunFormat},
                      {"format_version", kRunFormatVersion},
                      {"app_version", result.version},
                      {"model", describe_identity(result.identity)},
                      {"method", result.method},
                      {"warnings", result.warnings},
                      {"progress", json_number(result.progress)},
                      {"shard", fmt::format("{}/{}", result.shard.index, result.shard.count)},
                      {"experiment", describe_spec(result.spec)},
                      {"begin_token", result.begin_token ? OrderedJson(*result.begin_token) : OrderedJson()},
                      {"tokens_hash", result.tokens_hash},
                      {"accuracy", number_or_null(result.baseline_accuracy())},
                      {"baseline", describe_values(result.baseline)}};
  for (const std::optional<Join>& join : result.joins)
    json["joins"].push_back(join ? OrderedJson(name_of(*join, kJoinNames)) : OrderedJson());
  if (!result.changed_tokens.empty()) json["changed_tokens"] = result.changed_tokens;
  result.spec.kind().describe_findings(result, json, /*is_for_file=*/true);
  return json;
}

}  // namespace

void describe_places(const Setup& setup, OrderedJson& json) {
  if (!setup.spans.empty()) json["spans"] = setup.spans;
  if (!setup.knockout.empty()) json["knockout"] = setup.knockout;
  if (!setup.noise.empty()) json.update({{"noise", setup.noise}, {"noise_level", json_number(setup.noise_level)}});
}

void read_places(const Fields& fields, Setup& setup) {
  if (fields.has("spans")) setup.spans = fields.texts("spans");
  setup.knockout = fields.text("knockout", "");
  setup.noise = fields.text("noise", "");
  setup.noise_level = fields.real("noise_level", 0, kLoudestNoise, setup.noise_level);
}

OrderedJson describe_prompts(const PromptSet& prompts) {
  OrderedJson json = {{"name", prompts.name}, {"columns", prompts.table.columns}, {"rows", prompts.table.rows}};
  if (prompts.join != Join::automatic) json["join"] = name_of(prompts.join, kJoinNames);
  if (!prompts.table.notes.empty()) json["notes"] = prompts.table.notes;
  return json;
}

PromptsPtr read_prompts(const Fields& fields) {
  PromptSet prompts{fields.text("name"), Table{fields.texts("columns"), {}}};
  fields.choose("join", kJoinNames, prompts.join);
  if (fields.has("notes")) prompts.table.notes = fields.texts("notes");
  for (const Json& row : fields.array("rows")) {
    if (!row.is_array() || row.size() != prompts.table.columns.size() || !std::ranges::all_of(row, &Json::is_string))
      fields.reject("rows", "lists with a text for each column");
    prompts.table.rows.push_back(row);
  }
  return share(std::move(prompts));
}

OrderedJson describe_rows(const ExperimentResult& result) {
  return mapped(result.rows, [&](const ResultRow& row) { return describe_row(result, row); });
}

OrderedJson describe_result(const ExperimentResult& result) {
  OrderedJson json = describe_heading(result);
  json["results"] = describe_rows(result);
  return json;
}

ExperimentResult read_result(const Fields& fields) {
  check_format(fields, kRunFormat, kRunFormatVersion);
  ExperimentResult result{read_identity(fields.object("model"))};
  result.spec = read_spec(fields.object("experiment"), result.identity.grid);
  result.shard = parse_shard(fields.text("shard"));
  // Where "baseline" is one number, each prompt's has another name.
  result.baseline = read_values(fields, fields.has("baseline_values") ? "baseline_values" : "baseline",
                                result.spec.prompts->table.rows.size());
  result.correct = read_correct(fields, result.baseline);
  if (fields.has("begin_token")) result.begin_token = fields.text("begin_token");
  result.tokens_hash = fields.text("tokens_hash", "");
  for (const Json& join : fields.has("joins") ? fields.array("joins") : Json::array())
    result.joins.push_back(join.is_null() ? std::nullopt : std::optional(join == "space" ? Join::space : Join::exact));
  for (const Json& texts : fields.has("changed_tokens") ? fields.array("changed_tokens") : Json::array()) {
    if (!texts.is_array() || !std::ranges::all_of(texts, &Json::is_string))
      fields.reject("changed_tokens", "a list of texts for each prompt");
    result.changed_tokens.push_back(texts);
  }
  for (const Fields& row : fields.objects("results", "result", 1'000'000)) result.rows.push_back(read_row(row, result));
  result.spec.kind().read_findings(fields, result);
  result.method = fields.text("method");
  result.warnings = fields.texts("warnings");
  result.progress = fields.real("progress", 0, 1);
  result.version = fields.text("app_version");
  return result;
}

void write_result(const fs::path& path, const ExperimentResult& result, Durability durability) {
  // A field a line, and a result a line.
  std::string text = "{\n";
  const OrderedJson heading = describe_heading(result);
  for (const auto& field : heading.items())
    text += fmt::format(" \"{}\": {},\n", field.key(), compact_json(field.value()));
  text += " \"results\": [";
  for (const ResultRow& row : result.rows)
    text += (&row == result.rows.data() ? "\n  " : ",\n  ") + compact_json(describe_row(result, row));
  write_atomically(path, text + "\n ]\n}\n", durability);
}

ExperimentResult read_result(const fs::path& path, const std::string& encoding) {
  const Json json = read_json_file(path, encoding);
  return read_result(Fields(json, path.string()));
}

Autosave autosave_of(const ExperimentResult& result, const fs::path& path) {
  return {path, [&result](const fs::path& own) {
            if (!result.rows.empty()) write_result(own, result, Durability::process);
          }};
}

std::string experiment_id(const ExperimentResult& result) {
  OrderedJson spec = describe_spec(result.spec);
  for (const char* set : {"prompts", "reference"}) {
    if (!spec.contains(set)) continue;
    spec[set].erase("name");
    spec[set].erase("notes");
  }
  return sha256(result.identity.fingerprint + result.identity.weights_hash + compact_json(spec)).substr(0, 16);
}

std::string results_id(const ExperimentResult& result) {
  return sha256(experiment_id(result) + result.tokens_hash).substr(0, 16);
}

}  // namespace llmx::lab
