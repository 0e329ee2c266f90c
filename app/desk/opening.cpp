#include "app/desk/opening.hpp"

#include "app/state/files/scene_file.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/io/text_file.hpp"
#include "core/lab/record_file.hpp"

namespace llmx {
namespace {

Action open_prompts(const Errand& errand) {
  return [errand, prompts = lab::read_prompts(errand.path)](Scene& scene) {
    if (errand.kind == Errand::Kind::open_reference) {
      scene.lab.reference = prompts;
      return;
    }
    scene.prompts = prompts;
    note_recent(scene, errand.path);
    lab_actions::open_page(scene,
                           scene.lab.open && scene.lab.page != LabPage::runs ? scene.lab.page : LabPage::prompts);
  };
}

Action open_text(const fs::path& path) {
  std::string text = read_text_file(path);
  if (text.ends_with('\n')) text.pop_back();
  return [text](Scene& scene) { actions::set_text(scene, text, TextOrigin::user); };
}

}  // namespace

Action open_any_file(const Errand& errand, bool in_lab) {
  const std::string extension = extension_of(errand.path);
  if (extension == "txt" && !in_lab) return open_text(errand.path);
  if (errand.kind == Errand::Kind::open_reference || extension == "txt" || extension == "csv" || extension == "tsv" ||
      extension == "jsonl")
    return open_prompts(errand);
  if (const Json json = is_file(errand.path) ? read_json_file(errand.path) : Json(); json.is_array()) {
    return open_prompts(errand);
  } else if (json.contains("experiment")) {
    return [errand,
            record = std::make_shared<const lab::Record>(lab::read_record(Fields(json, errand.path)))](Scene& scene) {
      lab_actions::show(scene, record);
      note_recent(scene, errand.path);
    };
  }
  return [errand, file = read_scene_file(errand.path)](Scene& scene) {
    adopt(scene, file, errand.slide, errand.cues);
    if (file.is_draft) scene.notice = {"This deck has changes that were never saved. They are all here."};
    if (!file.is_draft && !file.deck.path.empty()) note_recent(scene, file.deck.path);
  };
}

Action open_dropped(const fs::path& path) {
  const bool is_part_of_a_model = path.filename() == "config.json" || extension_of(path) == "safetensors";
  if (is_folder(path) || is_part_of_a_model)
    return [folder = is_part_of_a_model ? path.parent_path() : path](Scene& scene) { scene.opening = folder; };
  return [path](Scene& scene) { scene.paperwork.errand = {Errand::Kind::open, path}; };
}

void note_recent(Scene& scene, const fs::path& path) {
  std::vector<std::string>& recent = scene.paperwork.recent;
  std::erase(recent, path.string());
  recent.insert(recent.begin(), path.string());
  recent.resize(std::min(recent.size(), kMostRecentFiles));
}

}  // namespace llmx
