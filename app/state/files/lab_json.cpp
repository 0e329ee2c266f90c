#include "app/state/files/lab_json.hpp"

#include "core/families/descriptions.hpp"
#include "core/lab/result_file.hpp"

namespace llmx {

OrderedJson describe_lab(const Scene& scene) {
  const LabView& view = scene.lab;
  const lab::HeadEdit& operation = view.operation;
  OrderedJson json = {{"page", lab::name_of(view.page, kLabPageNames)},
                      {"ablation", lab::name_of(view.ablation, lab::kAblationNames)},
                      {"metric", lab::name_of(view.metric, lab::kMetricNames)},
                      {"position", view.position},
                      {"seed", view.seed},
                      {"group", describe_heads(view.group)},
                      {"measure", lab::name_of(view.measure, kHeadMeasureNames)},
                      {"gain", json_number(operation.gain)},
                      {"penalty", json_number(operation.penalty)},
                      {"scroll", json_number(view.scroll)}};
  if (view.mean != lab::Mean::automatic) json["mean"] = lab::name_of(view.mean, lab::kMeanNames);
  if (operation.cap) json["cap"] = json_number(*operation.cap);
  if (view.operates) json["acts_on"] = operation.head.name();
  if (scene.inputs.prompts) json["prompts"] = lab::describe_prompts(*scene.inputs.prompts);
  if (view.reference) json["reference"] = lab::describe_prompts(*view.reference);
  for (const auto& [kind, record] : view.shown) json["runs"].push_back(lab::describe_record(*record));
  if (view.compared) json["compared"] = lab::describe_record(*view.compared);
  return json;
}

void read_lab(const Fields& fields, Scene& scene) {
  fields.allow_only({"page", "ablation", "metric", "position", "mean", "seed", "group", "measure", "gain", "penalty",
                     "scroll", "cap", "acts_on", "prompts", "reference", "runs", "compared"});
  LabView& view = scene.lab;
  view = {true, static_cast<LabPage>(fields.choice("page", kLabPageNames)),
          static_cast<lab::Ablation>(fields.choice("ablation", lab::kAblationNames, 0)),
          static_cast<lab::Metric>(fields.choice("metric", lab::kMetricNames, 0)), fields.text("position", "all")};
  view.mean = static_cast<lab::Mean>(fields.choice("mean", lab::kMeanNames, 0));
  view.seed = fields.integer("seed", 0, kLargestInt, 0);
  view.measure = static_cast<HeadMeasure>(fields.choice("measure", kHeadMeasureNames, 0));
  view.scroll = static_cast<float>(fields.number("scroll", 0, 1e9, 0));
  view.operation.gain = static_cast<float>(fields.number("gain", 0, kMaxGain, view.operation.gain));
  view.operation.penalty = static_cast<float>(fields.number("penalty", 0, 100, view.operation.penalty));
  view.operates = fields.has("acts_on");
  if (view.operates) view.operation.head = read_head(fields, "acts_on", fields.get("acts_on"));
  if (fields.has("cap")) view.operation.cap = static_cast<float>(fields.number("cap", 0, 1e9));
  if (fields.has("group")) view.group = read_heads(fields, "group");
  if (fields.has("prompts")) scene.inputs.prompts = lab::read_prompts(fields.object("prompts"));
  if (fields.has("reference")) view.reference = lab::read_prompts(fields.object("reference"));
  if (fields.has("compared"))
    view.compared = std::make_shared<const lab::ExperimentResult>(lab::read_record(fields.object("compared")));
  for (const Fields& run :
       fields.has("runs") ? fields.objects("runs", "run", lab::kKindNames.size()) : std::vector<Fields>()) {
    const auto record = std::make_shared<const lab::ExperimentResult>(lab::read_record(run));
    view.shown[record->plan.kind] = record;
  }
}

}  // namespace llmx
