#include "app/files/opening.hpp"

#include "app/formats/edits_file.hpp"
#include "app/formats/saved_session.hpp"
#include "app/formats/scene_file.hpp"
#include "app/state/deck_editing.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/families/input_file.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/prompts/tasks.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/sandbox/own_task.hpp"

namespace llmx {
namespace {

Action show_prompts(const FileRequest& request, const lab::PromptsPtr& prompts) {
  if (request.kind == FileRequest::Kind::open_reference) {
    lab::require_prompts(*prompts);
    return [prompts](AppState& state) { state.scene.lab.setup.reference = prompts; };
  }
  return [request, prompts](AppState& state) {
    const bool stays = prompts->has_texts() && state.scene.shows_lab() && state.scene.lab.page != "runs";
    lab_actions::open_page(state, stays ? state.scene.lab.page : "prompts");
    lab_actions::use_prompts(state, prompts);
    note_recent(state, request.path);
  };
}

Action open_prompt_draft(const fs::path& path) {
  return [typed = read_prompt_draft(path)](AppState& state) {
    lab_actions::open_page(state, "prompts");
    lab_actions::use_prompts(state, typed.prompts);
    lab_actions::keep_typed(state, typed);
  };
}

Action open_text(const FileRequest& request) {
  return Action(actions::set_text, read_input_file(request.path, request.encoding), TextOrigin::user);
}

Action open_edits(const Fields& file) {
  return [edits = read_edits_file(file)](AppState& state) {
    add_edits(state.scene.inputs.interventions, edits);
    state.window.steered_by = nullptr;
    state.scene.view.shows_reply = true;
  };
}

Action open_run(const Json& json, const std::string& path) {
  return [path, result = share(lab::read_result(Fields(json, path)))](AppState& state) {
    lab_actions::show(state, result);
    note_recent(state, path);
  };
}

Action open_scene_or_deck(const FileRequest& request, const Lesson& lesson) {
  const auto file = share(read_scene_file(request.path, lesson, request.encoding));
  const auto show = [request, file](AppState& state) {
    adopt(state, *file, request.slide, request.cues);
    if (file->is_draft) state.notify("messages.deck_changes_were");
    if (!file->is_draft && !file->deck.path.empty()) note_recent(state, file->deck.path);
  };
  if (!file->is_deck) return show;
  return [show](AppState& state) { decks::leave_safely(state, show); };
}

/// Null for what may be JSON Lines, or a table.
Json read_single_value(const FileRequest& request) {
  const std::string text = read_text(request.path, {kJsonFileLimit, request.encoding});
  try {
    return parse_json(text, request.path);
  } catch (const Error&) {
    if (text.find("\"llm-explorer-") != std::string::npos) throw;  // one of ours, and damaged
    return {};
  }
}

/// No encoding makes text of it.
bool is_spreadsheet(const fs::path& path) {
  return std::set<std::string>{"xlsx", "xls", "ods"}.contains(extension_of(path));
}

/// On the page of training, a text or a table is something to learn from. So is a text that is too long for a sandbox
/// to read.
bool is_task(const FileRequest& request, const Scene& scene) {
  if (request.kind != FileRequest::Kind::open || request.prompt_options || !is_file(request.path))
    return request.kind == FileRequest::Kind::open_task;
  const std::string extension = extension_of(request.path);
  if (scene.shows_beat("training")) return extension != "json";
  const bool shows_small_model = !scene.inputs.model.is_pretrained() && !scene.shows_lab();
  return shows_small_model && extension == "txt" &&
         File(request.path, File::Mode::read).size() >= 2 * sandbox::kShortestText;
}

/// In the Lab, plain text is something to scan. So is a text that is too long for any model to read at once.
bool is_corpus(const FileRequest& request, const Scene& scene) {
  constexpr std::uint64_t kLongestInput = 1U << 16U;
  if (request.kind != FileRequest::Kind::open || request.prompt_options || !is_file(request.path))
    return request.kind == FileRequest::Kind::open_corpus;
  return (scene.shows_lab() || File(request.path, File::Mode::read).size() > kLongestInput) &&
         lab::holds_plain_text(request.path, request.encoding);
}

Action open_corpus(const FileRequest& request) {
  const lab::Corpus corpus{request.path, request.encoding};
  lab::CorpusIdentity::of(corpus, {});  // so that another encoding can still be offered
  return Action(lab_actions::read_corpus, corpus);
}

Action open_by_kind(const FileRequest& request, const Scene& scene, const Lesson& lesson) {
  const std::string extension = extension_of(request.path);
  if (request.kind == FileRequest::Kind::replace_picture)
    return Action(decks::replace_picture, read_picture(request.path));
  if (request.opens_picture() || contains(kPictureExtensions, extension))
    return Action(decks::add_picture, read_picture(request.path));
  if (is_task(request, scene)) return Action(actions::teach, lab::read_task(request.path, request.encoding));
  if (is_corpus(request, scene)) return open_corpus(request);
  const bool in_lab = scene.shows_lab();
  const auto read_prompts = [&] {
    lab::PromptOptions options = request.prompt_options.value_or(lab::PromptOptions());
    options.encoding = request.encoding;
    return lab::read_prompt_file(request.path, options);
  };
  if (request.prompt_options || request.kind == FileRequest::Kind::open_reference)
    return show_prompts(request, read_prompts());
  if (request.kind == FileRequest::Kind::open_text || (extension == "txt" && !in_lab)) return open_text(request);
  const std::set<std::string> tables = {"txt", "csv", "tsv", "jsonl"};
  if (tables.contains(extension) || is_spreadsheet(request.path)) return show_prompts(request, read_prompts());
  if (!is_file(request.path)) return open_scene_or_deck(request, lesson);

  const Json json = read_single_value(request);
  if (json.contains("format") && json["format"] == kPromptDraftFormat) return open_prompt_draft(request.path);
  if (json.contains("format") && json["format"] == kEditsFormat) return open_edits(Fields(json, request.path));
  if (json.contains("format") && json["format"] == lab::kScanFormat)
    return Action(lab_actions::show_scan, share(lab::read_scan(Fields(json, request.path))));
  if (json.contains("experiment") && json.contains("format")) return open_run(json, request.path);
  if (json.contains("format_version") || json.contains("scenes") || json.contains("scene"))
    return open_scene_or_deck(request, lesson);
  const lab::PromptsPtr prompts = read_prompts();
  return in_lab || json.is_array() || prompts->has_texts() ? show_prompts(request, prompts)
                                                           : open_scene_or_deck(request, lesson);
}

}  // namespace

Action open_any_file(const FileRequest& request, const Scene& scene, const Lesson& lesson) {
  try {
    if (!request.previews) return open_by_kind(request, scene, lesson);
  } catch (const EncodingError&) {
    if (is_spreadsheet(request.path)) throw;
  }
  return [dialog = preview_encoding(request)](AppState& state) { state.window.files.encoding = dialog; };
}

Action open_dropped(const fs::path& path) {
  const bool is_part_of_a_model = path.filename() == "config.json" || extension_of(path) == "safetensors";
  if (is_folder(path) || is_part_of_a_model)
    return Action(actions::open_source, (is_part_of_a_model ? path.parent_path() : path).string());
  return [path](AppState& state) { request_file(state, {FileRequest::Kind::open, path.string()}); };
}

void note_recent(AppState& state, const fs::path& path) {
  std::vector<std::string>& recent = state.window.files.recent;
  std::erase(recent, path.string());
  recent.insert(recent.begin(), path.string());
  recent.resize(std::min(recent.size(), kMostRecentFiles));
}

}  // namespace llmx
