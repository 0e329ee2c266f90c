#include "app/formats/edits_file.hpp"

#include "app/formats/scene_file.hpp"
#include "core/families/descriptions.hpp"

namespace llmx {

OrderedJson describe_edits_file(const Interventions& interventions, const std::string& model) {
  return {{"format", kEditsFormat},
          {"format_version", 1},
          {"model", model},
          {"gains", describe_gains(interventions.gains())},
          {"edits", describe_site_edits(interventions.edits)}};
}

Interventions read_edits_file(const Fields& file) {
  check_format(file, kEditsFormat, 1);
  file.allow_only({"format", "format_version", "model", "gains", "edits"});
  Interventions interventions;
  for (const auto& [head, gain] : file.has("gains") ? read_gains(file, "gains") : Gains())
    interventions.set_gain(head, gain);
  interventions.edits = read_site_edits(file, "edits");
  return interventions;
}

Interventions read_edits_or_scene(const std::string& path, const std::string& encoding, const Lesson& lesson) {
  const Json json = read_json_file(path, encoding);
  if (json.contains("scenes")) throw Error("{} is a deck. Save one of its scenes, and give that.", path);
  if (!json.contains("scene")) return read_edits_file(Fields(json, path));
  return read_scene_file(path, lesson, encoding).deck.slides.at(0).scene.inputs.interventions;
}

void add_edits(Interventions& interventions, const Interventions& more) {
  for (const auto& [head, gain] : more.gains()) interventions.set_gain(head, gain);
  if (std::ranges::any_of(more.edits, &Edit::is_steering))
    std::erase_if(interventions.edits, std::mem_fn(&Edit::is_steering));
  for (const Edit& edit : more.edits)
    edit.is_gain() ? interventions.set_site_gain(edit.site, edit.scale) : interventions.edits.push_back(edit);
}

}  // namespace llmx
