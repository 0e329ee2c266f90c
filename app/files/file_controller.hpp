#pragma once

#include "app/files/deck_preloader.hpp"
#include "app/files/draft_keeper.hpp"
#include "app/files/file_tasks.hpp"
#include "app/files/opening.hpp"

namespace llmx {

/// Carries out the effects that actions queue: asks for files, opens, saves, exports and deletes. The window's thread
/// never waits for them.
class FileController {
 public:
  FileController(Session& session, Executor& executor);

  /// Call it before Session::update.
  void update();
  bool busy() const {
    return tasks_.busy() || preloader_.busy() || drafts_.busy() || session_.has_effects() || lags_behind();
  }
  /// Whether the session has results that the next update must see.
  bool lags_behind() const { return preloader_.lags_behind(session_.results()); }
  /// Quits or, if that would lose changes, asks the user.
  void ask_to_quit();
  bool has_quit() const { return has_quit_; }
  /// For when the window closes.
  void finish() { drafts_.finish(session_); }

 private:
  void carry_out(const FileRequest& request);
  void carry_out(const CancelFileTask& /*effect*/);
  void carry_out(const DeleteDrafts& effect) { drafts_.remove(session_, effect.paths); }
  void carry_out(const CheckDeck& effect);
  void carry_out(const CopyLink& /*effect*/);
  void carry_out(const RemoveModels& /*effect*/);
  void carry_out(const DeleteRun& effect);
  void carry_out(const Quit& /*effect*/) { has_quit_ = true; }

  void ask_for_path(const FileRequest& request);
  void write(const FileRequest& request);
  void save_scene(const fs::path& path);
  void save_deck(const fs::path& path);
  void save_for_students(const fs::path& path);
  void export_to(const fs::path& path);

  Session& session_;
  const Host& host_;
  bool has_quit_ = false;
  fs::path folder_;  // of the last file
  std::mutex saving_;
  std::string last_saved_;  // the checksum of the deck that was written last
  DeckPreloader preloader_;
  DraftKeeper drafts_;
  FileTasks tasks_;
};

}  // namespace llmx
