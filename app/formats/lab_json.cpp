
#include "app/formats/scene_json.hpp"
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
  if (view.weight_measure != WeightMeasure::copy)
    json["weight_measure"] = name_of(view.weight_measure, kWeightMeasureNames);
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
  fields.choose("weight_measure", kWeightMeasureNames, view.weight_measure);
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
                     "directions"});
  LabView& view = scene.lab;
  view = {.page = std::string(lab_pages().at(fields.choice("page", lab_pages())))};
  fields.choose("ablation", lab::kAblationNames, view.setup.ablation);
  fields.choose("metric", lab::kMetricNames, view.setup.metric);
  view.setup.position = fields.text("position", "all");
  fields.choose("mean", lab::kMeanNames, view.setup.mean);
  read_experiments(fields, view);
  view.setup.seed = fields.integer("seed", 0, kLargestInt, 0);
  fields.choose("measure", kHeadMeasureNames, view.measure);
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
