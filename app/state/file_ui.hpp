#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>
#include "app/drawing/picture_file.hpp"
#include "core/families/hub.hpp"
#include "core/lab/prompts/prompt_sets.hpp"
#include "core/math/thread_pool.hpp"

namespace llmx {

constexpr std::size_t kMostRecentFiles = 6;

struct AppState;

/// A file, or with no extension a folder, that only lacks a place.
struct FileWriter {
  std::string name, extension;
  std::function<void(const fs::path&, const HubSettings&, const Compute&)> write;
  std::function<void(AppState&)> on_written = {};
};

/// Work with a file, as an action asks for it.
struct FileRequest {
  enum class Kind : std::uint8_t {
    open,
    open_text,
    open_reference,
    open_task,
    open_corpus,
    open_picture,
    replace_picture,
    save_scene,
    save_deck,
    save_for_students,
    export_file,
    write
  };
  Kind kind = Kind::open;
  std::string path = {};    // the user is asked, if it is empty
  int slide = 0, cues = 0;  // where to open a deck
  std::shared_ptr<const FileWriter> writing = {};
  /// For a file that is opened as a prompt set, whatever its name.
  std::optional<lab::PromptOptions> prompt_options = {};
  std::string encoding = {};  // of a file to open; UTF-8, if empty
  bool previews = false;      // it is only shown in the EncodingDialog

  bool opens_picture() const { return kind == Kind::open_picture || kind == Kind::replace_picture; }
  bool opens() const { return kind <= Kind::replace_picture; }
  /// Of the files that it can open.
  std::vector<std::string_view> extensions() const {
    if (opens_picture()) return {kPictureExtensions.begin(), kPictureExtensions.end()};
    if (kind == Kind::open_corpus) return {"txt", "md"};
    if (kind == Kind::open_task) return {"txt", "md", "csv", "tsv", "json", "jsonl"};
    return {"json", "csv", "tsv", "jsonl", "txt"};
  }
  bool operator==(const FileRequest&) const = default;
};

/// The built-in file dialog.
struct FileDialog {
  FileRequest request;
  std::string folder, name, extension;
  std::vector<std::string> entries = {};  // folders first, each ending in a slash
  std::string error_text = {};
  bool may_replace = false;  // the user has been told that the file exists
  float scroll = 0;
  bool operator==(const FileDialog&) const = default;
};

/// Shows how a file reads in an encoding, before it is opened in that.
struct EncodingDialog {
  FileRequest request;
  std::vector<std::pair<int, std::string>> lines = {};  // by number: the first on which encodings differ
  std::string error_text = {};                          // if it cannot be read so
  bool operator==(const EncodingDialog&) const = default;
};

/// A deck or a prompt set that was changed, as the menus offer it.
struct ListedDraft {
  FileRequest request;  // opens it
  std::string title, detail;
  bool holds_prompts = false;
  std::string deck_path = {};  // the file that it is a draft of, if any
  bool operator==(const ListedDraft&) const = default;
};

/// A prompt set that the user has typed, pasted or edited. All its versions share a name, and so one draft.
struct TypedPrompts {
  std::string name;
  lab::PromptsPtr prompts;
  std::string opened_from = {};  // the draft that it goes on with, if any
  bool operator==(const TypedPrompts&) const = default;
};

/// What can be exported, apart from single figures.
constexpr const char* kWholeScreen = "screen";
constexpr const char* kStageAlone = "stage";
constexpr const char* kAsPresented = "presenter";
constexpr const char* kHandout = "handout";
constexpr const char* kStudentHandout = "student-handout";
constexpr const char* kSlides = "slides";
constexpr const char* kDeckFilm = "deck";
constexpr const char* kRevision = "revision";

inline bool is_whole_deck(const std::string& subject) {
  return subject == kHandout || subject == kStudentHandout || subject == kSlides || subject == kDeckFilm;
}

struct ExportChoice {
  std::string subject = kStageAlone;  // or a figure's id
  std::string format = "png";
  std::string size;            // "1920x1080"; the subject's own, if empty
  bool whole_step = false;     // in a film, in place of the beat
  bool editable_text = false;  // in an SVG
  // For a paper. Each is empty for the usual.
  std::string title = {}, width = {};
  std::optional<float> range = {};
  bool is_film() const { return format == "mp4" || format == "gif"; }
  bool is_data() const { return format == "csv" || format == "npy"; }
  bool operator==(const ExportChoice&) const = default;
};

struct TaskProgress {
  std::string task;
  std::optional<float> share = {};
  bool operator==(const TaskProgress&) const = default;
};

/// A dialog before work would be lost. Closing it does nothing.
struct Confirmation {
  struct Choice {
    std::string id, label;
    std::function<void(AppState&)> edit;
  };
  std::string title, text;      // plain
  std::vector<Choice> choices;  // the safe one first
};

/// Dialogs, file work under way, and the files that the menu offers.
struct FileUiState {
  std::optional<FileDialog> dialog;
  std::optional<EncodingDialog> encoding;
  bool shows_export = false, shows_site = false, shows_drafts = false;
  float drafts_scroll = 0;
  ExportChoice exporting;
  std::optional<TaskProgress> progress;
  std::vector<std::string> recent;
  /// The newest first, without those of the deck and the prompts that are open.
  std::vector<ListedDraft> drafts;
  /// By name: typed sets that no file holds yet. `prompts_error` says why, if writing them has failed.
  std::map<std::string, TypedPrompts> unkept_prompts;
  std::string prompts_error;
  std::string prompts_kept_in;  // the draft of the set that was typed last
  /// Where the user left off in a deck that a site has published.
  FileRequest published_place;

  /// For each deck's file, its checksum as this window last read or wrote it.
  std::map<std::string, std::string> deck_checksums;
  std::shared_ptr<const Confirmation> confirmation;

  void close_dialogs() {
    dialog.reset();
    confirmation.reset();
    encoding.reset();
    shows_export = shows_site = shows_drafts = false;
  }
  bool has_dialog() const { return dialog || encoding || shows_export || shows_site || shows_drafts || confirmation; }
  bool operator==(const FileUiState&) const = default;
};

}  // namespace llmx
