#pragma once

#include "app/desk/chores.hpp"
#include "app/desk/deck_keeper.hpp"
#include "app/desk/opening.hpp"

namespace llmx {

struct DeskOptions {
  fs::path drafts;
  /// The program that exports, and what to tell it besides. Drawing text needs ImGui, which only one thread of a
  /// process may use.
  fs::path exporter;
  std::vector<std::string> exporter_arguments = {};
};

/// Runs the scene's errands: asks for files, opens, saves and exports. The window's thread never waits for them.
class Desk {
 public:
  Desk(Session& session, const Storage& storage, DeskOptions options, ThreadPool& pool,
       const std::function<void()>& wake);

  /// Call it before Session::update.
  void update();
  bool busy() const { return chores_.busy() || keeper_.busy() || session_.scene().paperwork.errand; }
  /// Sets `quits` or, if that would lose changes, asks the user.
  void ask_to_quit();
  /// For when the window closes.
  void finish();

 private:
  void ask_for_path(const Errand& errand);
  void run(const Errand& errand);
  void write(const Errand& errand);
  void save_scene(const fs::path& path);
  void save_deck(const fs::path& path);
  void export_to(const fs::path& path);

  Session& session_;
  Storage storage_;
  DeskOptions options_;
  ThreadPool& pool_;
  fs::path folder_;  // of the last file
  std::mutex saving_;
  std::string last_saved_;  // the checksum of the deck that was written last
  DeckKeeper keeper_;
  Chores chores_;
};

}  // namespace llmx
