
#include <cfloat>
#include "app/formats/scene_json.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/result_file.hpp"

namespace llmx {
namespace {

/// Each stands only where it is not as usual. Those of the sweep and of pruning have the names that they have in a run.
void describe_experiments(const LabView& view, OrderedJson& json) {
  for (const char* kind : {"sweep", "prune"}) lab::kind_of(view.experiments.at(kind)).describe_settings(json);
  json.erase("confirm");
  const SweepMethod method = method_of(view.sweep());
  if (method != SweepMethod::estimate_then_all) json["method"] = name_of(method, kSweepMethodNames);
  if (!view.sweep().heads.empty()) json["heads"] = describe_heads(view.sweep().heads);
  if (!view.setup.ablated.empty()) json["ablated"] = describe_sites(view.setup.ablated);
  if (view.group_test != GroupTest::dose) json["test"] = name_of(view.group_test, kGroupTestNames);
  for (const Site& site : view.group()) {
    if (site.hook != Hook::z) json["group_layers"].push_back(site.name());
  }
  lab::describe_places(view.setup, json);
  if (view.chosen_site) json["chosen"] = view.chosen_site->name();
  if (view.chosen_position) json["chosen_position"] = *view.chosen_position;
  if (view.shows_difference) json["difference"] = true;
}

void read_experiments(const Fields& fields, LabView& view) {
  // The scene's model is not open yet, so any site will do.
  for (const char* kind : {"sweep", "prune"}) lab::kind_of(view.experiments.at(kind)).read_settings(fields, {0, 0});
  set_method(view.sweep(), static_cast<SweepMethod>(fields.choice("method", kSweepMethodNames, 0)));
  if (fields.has("heads")) view.sweep().heads = read_heads(fields, "heads");
  view.setup.ablated = read_sites(fields, "ablated");
  fields.choose("test", kGroupTestNames, view.group_test);
  view.group() = read_sites(fields, "group");
  append(view.group(), read_sites(fields, "group_layers"));
  std::ranges::sort(view.group());
  lab::read_places(fields, view.setup);
  if (fields.has("chosen")) view.chosen_site = read_site(fields, "chosen", fields.get("chosen"));
  if (fields.has("chosen_position")) view.chosen_position = fields.integer("chosen_position", 0, kLargestInt);
  view.shows_difference = fields.flag("difference", false);
}

/// A run names its model's folder as its scene does.
OrderedJson describe_run(lab::ExperimentResult result, const fs::path& folder) {
  result.identity.source = portable_source(result.identity.source, folder);
  return lab::describe_result(result);
}

lab::ResultPtr read_run(const Fields& fields, const fs::path& folder) {
  lab::ExperimentResult result = lab::read_result(fields);
  result.identity.source = resolve_source(result.identity.source, folder);
  return share(std::move(result));
}

OrderedJson describe_scores(const HeadScores& scores) {
  OrderedJson json = {{"model", scores.model},
                      {"text", scores.text},
                      {"prompts", scores.prompts},
                      {"layers", scores.grid.layers},
                      {"heads", scores.grid.heads},
                      {"encoder_layers", scores.grid.encoder_layers},
                      {"losses", lab::describe_values(scores.losses)}};
  for (const HeadMeasure measure : all_head_measures()) {
    if (!scores.has(measure)) continue;
    json[std::string(name_of(measure, kHeadMeasureNames))] =
        lab::describe_values(mapped(scores.grid.all(), [&](const HeadId& head) { return scores.at(head, measure); }));
  }
  return json;
}

HeadScores read_scores(const Fields& fields) {
  HeadScores scores = HeadScores::of({fields.text("model"), lab::read_grid(fields)});
  scores.text = fields.text("text");
  scores.prompts = fields.text("prompts");
  scores.losses = lab::read_values(fields, "losses", fields.array("losses").size());
  for (Index column = 0; const std::string_view measure : kHeadMeasureNames) {
    if (const std::string name(measure); fields.has(name.c_str()))
      std::ranges::copy(lab::read_values(fields, name.c_str(), scores.values.rows()),
                        scores.values.col(column).begin());
    ++column;
  }
  return scores;
}

/// A corpus's file is never named: a scene holds what was found in it.
void describe_heads_pages(const LabView& view, const fs::path& folder, OrderedJson& json) {
  if (view.shows_table) json["table"] = true;
  if (view.lowest_first) json["lowest_first"] = true;
  for (const auto& [measure, filter] : view.filters) {
    OrderedJson& each = json["filters"].emplace_back(OrderedJson{{"measure", name_of(measure, kHeadMeasureNames)}});
    if (std::isfinite(filter.least)) each["least"] = json_number(filter.least);
    if (std::isfinite(filter.most)) each["most"] = json_number(filter.most);
  }
  if (view.scan_window > 0) json["scan_window"] = view.scan_window;
  if (view.marked_column != LabView().marked_column) json["marked"] = view.marked_column;
  if (view.pinned) json["pinned"] = describe_scores(*view.pinned);
  if (!view.scan) return;
  json["scan"] = lab::describe_scan(*view.scan);
  json["scan"]["model"]["source"] = portable_source(view.scan->identity.source, folder);
}

void read_heads_pages(const Fields& fields, const fs::path& folder, LabView& view) {
  // Up to scene 2, the weights had a page and a measure of their own.
  const std::string page(lab_page_names().at(fields.choice("page", lab_page_names())));
  fields.choose(page == "weights" ? "weight_measure" : "measure", kHeadMeasureNames, view.measure);
  view.turn_to(page);
  view.shows_table = fields.flag("table", false);
  view.lowest_first = fields.flag("lowest_first", false);
  for (const Fields& each : fields.any_objects("filters", "filter", kHeadMeasureNames.size())) {
    ScoreFilter& filter = view.filters[static_cast<HeadMeasure>(each.choice("measure", kHeadMeasureNames))];
    if (each.has("least")) filter.least = each.real("least", -FLT_MAX, FLT_MAX);
    if (each.has("most")) filter.most = each.real("most", -FLT_MAX, FLT_MAX);
  }
  view.scan_window = fields.integer("scan_window", 0, kLargestInt, 0);
  view.marked_column = fields.text("marked", view.marked_column);
  if (fields.has("pinned")) view.pinned = share(read_scores(fields.object("pinned")));
  if (!fields.has("scan")) return;
  lab::Scan scan = lab::read_scan(fields.object("scan"));
  scan.identity.source = resolve_source(scan.identity.source, folder);
  view.scan = share(std::move(scan));
}

}  // namespace

OrderedJson describe_lab(const Scene& scene, const fs::path& folder) {
  const LabView& view = scene.lab;
  const lab::HeadEdit& head_edit = view.head_edit;
  OrderedJson json = {{"page", view.page},
                      {"ablation", name_of(view.setup.ablation, lab::kAblationNames)},
                      {"metric", name_of(view.setup.metric, lab::kMetricNames)},
                      {"position", view.setup.position},
                      {"seed", view.setup.seed},
                      {"group", describe_heads(view.group_heads())},
                      {"measure", name_of(view.measure, kHeadMeasureNames)},
                      {"gain", json_number(head_edit.gain)},
                      {"penalty", json_number(head_edit.penalty)},
                      {"scroll", json_number(view.scroll)}};
  if (view.setup.mean != lab::Mean::automatic) json["mean"] = name_of(view.setup.mean, lab::kMeanNames);
  describe_experiments(view, json);
  describe_heads_pages(view, folder, json);
  if (head_edit.cap) json["cap"] = json_number(*head_edit.cap);
  if (view.acts) json["acts_on"] = head_edit.head.name();
  if (scene.inputs.prompts) json["prompts"] = lab::describe_prompts(*scene.inputs.prompts);
  if (view.setup.reference) json["reference"] = lab::describe_prompts(*view.setup.reference);
  for (const auto& [kind, result] : view.shown) json["runs"].push_back(describe_run(*result, folder));
  if (view.compared) json["compared"] = describe_run(*view.compared, folder);
  return json;
}

void read_lab(const Fields& fields, const fs::path& folder, Scene& scene) {
  fields.allow_only({"page",
                     "ablation",
                     "metric",
                     "position",
                     "mean",
                     "seed",
                     "group",
                     "measure",
                     "gain",
                     "penalty",
                     "scroll",
                     "cap",
                     "acts_on",
                     "prompts",
                     "reference",
                     "runs",
                     "compared",
                     "site",
                     "heads",
                     "neurons",
                     "to",
                     "ablated",
                     "order",
                     "method",
                     "test",
                     "group_layers",
                     "weight_measure",
                     "chosen",
                     "chosen_position",
                     "difference",
                     "directions",
                     "window",
                     "spans",
                     "knockout",
                     "noise",
                     "noise_level",
                     "table",
                     "lowest_first",
                     "filters",
                     "scan_window",
                     "marked",
                     "pinned",
                     "scan"});
  LabView& view = scene.lab;
  view = {};
  read_heads_pages(fields, folder, view);
  fields.choose("ablation", lab::kAblationNames, view.setup.ablation);
  fields.choose("metric", lab::kMetricNames, view.setup.metric);
  view.setup.position = fields.text("position", "all");
  fields.choose("mean", lab::kMeanNames, view.setup.mean);
  read_experiments(fields, view);
  view.setup.seed = fields.integer("seed", 0, kLargestInt, 0);
  view.scroll = fields.real("scroll", 0, 1e9, 0);
  view.head_edit.gain = fields.real("gain", 0, kMaxGain, view.head_edit.gain);
  view.head_edit.penalty = fields.real("penalty", 0, 100, view.head_edit.penalty);
  view.acts = fields.has("acts_on");
  if (view.acts) view.head_edit.head = read_head(fields, "acts_on", fields.get("acts_on"));
  if (fields.has("cap")) view.head_edit.cap = fields.real("cap", 0, 1e9);
  if (fields.has("prompts")) scene.inputs.prompts = lab::read_prompts(fields.object("prompts"));
  if (fields.has("reference")) view.setup.reference = lab::read_prompts(fields.object("reference"));
  if (fields.has("compared")) view.compared = read_run(fields.object("compared"), folder);
  for (const Fields& run : fields.any_objects("runs", "run", view.experiments.size())) {
    const lab::ResultPtr result = read_run(run, folder);
    view.shown[result->spec.name()] = result;
  }
}

}  // namespace llmx
