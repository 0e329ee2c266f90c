#include "app/desk/opening.hpp"

#include "app/state/deck_editing.hpp"
#include "app/state/files/scene_file.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/error.hpp"
#include "core/io/text_file.hpp"
#include "core/lab/record_file.hpp"

namespace llmx {
namespace {

Action show_prompts(const Errand& errand, const lab::PromptsPtr& prompts) {
  if (errand.kind == Errand::Kind::open_reference) {
    lab::require_prompts(*prompts);
    return [prompts](Scene& scene) { scene.lab.reference = prompts; };
  }
  return [errand, prompts](Scene& scene) {
    const bool stays = prompts->has_texts() && scene.lab.open && scene.lab.page != LabPage::runs;
    lab_actions::open_page(scene, stays ? scene.lab.page : LabPage::prompts);
    lab_actions::use_prompts(scene, prompts);
    note_recent(scene, errand.path);
  };
}

Action open_text(const fs::path& path) {
  TextFile file = read_text(path);
  if (file.text.ends_with('\n')) file.text.pop_back();
  return [file](Scene& scene) {
    actions::set_text(scene, file.text, TextOrigin::user);
    if (!file.note.empty()) scene.notice = {file.note};
  };
}

Action open_run(const Json& json, const std::string& path) {
  return [path, record = std::make_shared<const lab::Record>(lab::read_record(Fields(json, path)))](Scene& scene) {
    lab_actions::show(scene, record);
    note_recent(scene, path);
  };
}

Action open_scene_or_deck(const Errand& errand) {
  const auto file = std::make_shared<const SceneFile>(read_scene_file(errand.path));
  const auto show = [errand, file](Scene& scene) {
    adopt(scene, *file, errand.slide, errand.cues);
    if (!file->note.empty()) scene.notice = {file->note};
    if (file->is_draft) scene.notice = {"This deck has changes that were never saved. They are all here."};
    if (!file->is_draft && !file->deck.path.empty()) note_recent(scene, file->deck.path);
  };
  if (!file->is_deck) return show;
  return [show](Scene& scene) { decks::leave_safely(scene, show); };
}

/// Null for what may be JSON Lines, or a table.
Json read_single_value(const fs::path& path) {
  const std::string text = read_text_file(path, kJsonFileLimit);
  try {
    return parse_json(text, path.string());
  } catch (const Error&) {
    if (text.find("\"llm-explorer-") != std::string::npos) throw;  // one of ours, and damaged
    return {};
  }
}

}  // namespace

Action open_any_file(const Errand& errand, bool in_lab) {
  const std::string extension = extension_of(errand.path);
  const auto read_prompts = [&] {
    return lab::read_prompt_file(errand.path, errand.prompt_options.value_or(lab::PromptOptions()));
  };
  if (errand.prompt_options || errand.kind == Errand::Kind::open_reference) return show_prompts(errand, read_prompts());
  if (extension == "txt" && !in_lab) return open_text(errand.path);
  const std::set<std::string> tables = {"txt", "csv", "tsv", "jsonl", "xlsx", "xls", "ods"};
  if (tables.contains(extension)) return show_prompts(errand, read_prompts());
  if (!is_file(errand.path)) return open_scene_or_deck(errand);

  const Json json = read_single_value(errand.path);
  if (json.contains("experiment") && json.contains("format")) return open_run(json, errand.path);
  if (json.contains("format_version") || json.contains("scenes") || json.contains("scene"))
    return open_scene_or_deck(errand);
  const lab::PromptsPtr prompts = read_prompts();
  return in_lab || json.is_array() || prompts->has_texts() ? show_prompts(errand, prompts) : open_scene_or_deck(errand);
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
