#pragma once

#include "app/state/app_state.hpp"
#include "app/state/file_ui.hpp"
#include "core/base/json.hpp"

namespace llmx {

/// Where the learner left off, and their settings. docs/formats.md describes the file.
class SavedSession {
 public:
  /// A file that cannot be read is reported by restore(). It is kept: under another name if damaged, and untouched
  /// if a newer version wrote it.
  explicit SavedSession(fs::path path) : path_(std::move(path)) {}

  /// Always takes the settings and the user's own text and weights; with `place`, also the step, the model, the text
  /// and the gains. Without, those are left to undo.
  void restore(AppState& state, bool place);
  /// Writes only when something has changed. Gives the reason if the file does not hold the state.
  std::string keep(const AppState& state);

 private:
  fs::path path_;
  std::string kept_, error_;
  bool writable_ = true;
};

// The file that keeps a typed prompt set, cell for cell. docs/formats.md describes it.
constexpr const char* kPromptDraftFormat = "llm-explorer-prompts";

/// Its first lines hold what a list of drafts needs: a `title` and the `count` of rows.
OrderedJson describe_prompt_draft(const lab::PromptSet& prompts);
TypedPrompts read_prompt_draft(const fs::path& path);

}  // namespace llmx
