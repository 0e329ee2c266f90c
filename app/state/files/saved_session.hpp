#pragma once

#include "app/state/app_state.hpp"
#include "core/base/file.hpp"

namespace llmx {

/// Where the learner left off, and their settings. docs/formats.md describes the file.
class SavedSession {
 public:
  /// A file that cannot be read is reported by restore(). It is kept: under another name if damaged, and untouched
  /// if a newer version wrote it.
  explicit SavedSession(fs::path path) : path_(std::move(path)) {}

  /// Always takes the settings; with `place`, also the step, the model, the text and the gains.
  void restore(AppState& state, bool place);
  /// Writes only when something has changed. A disk that cannot be written loses only the saved place.
  void keep(const AppState& state);

 private:
  fs::path path_;
  std::string kept_;
  bool writable_ = true;
};

}  // namespace llmx
