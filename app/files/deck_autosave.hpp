#pragma once

#include "app/files/draft_folder.hpp"
#include "app/jobs/preload.hpp"
#include "app/jobs/session.hpp"

namespace llmx {

/// Looks after the open deck in the background: makes its models ready, and keeps a draft of unsaved changes.
class DeckAutosave {
 public:
  DeckAutosave(const Host& host, Executor& executor);

  void update(Session& session);
  /// Writes the draft now, for when the window closes.
  void finish(const AppState& state);

  /// Those that the File menu lists.
  void delete_drafts(const AppState& state);

  bool busy() const;
  const std::optional<TaskProgress>& progress() const { return progress_; }
  void cancel(Session& session);
  /// Whether a model has been downloaded since the last update, which the deck may lack.
  bool lags_behind(const Results& results) const {
    return preload_.wanted() && preload_.wanted()->downloaded != results.loading.downloaded;
  }

 private:
  struct PreloadKey {
    PreloadList list;
    std::shared_ptr<const ModelBundle> carried;
    bool may_fetch;
    std::vector<CachedModel> downloaded;
    bool operator==(const PreloadKey&) const = default;
  };
  struct PreloadStatus {
    std::optional<Preloaded> preloaded;
    Progress progress = {};
  };
  struct DraftKey {
    std::shared_ptr<const Deck> deck;
    std::shared_ptr<const ModelBundle> bundle;
    bool is_unsaved;
    std::string checksum;  // of the deck's file
    int closings;
    bool operator==(const DraftKey&) const = default;
  };

  void update_preload(Session& session);
  void update_draft(Session& session);
  DraftKey want_draft(const AppState& state);

  Storage storage_;
  DraftFolder drafts_;  // used by its job alone
  JobGroup jobs_;
  std::optional<TaskProgress> progress_;
  std::optional<PreloadKey> cancelled_;
  std::shared_ptr<const PreloadStatus> delivered_;
  std::string reported_error_;
  std::string examined_deck_;  // the draft name of the last deck for which earlier drafts were looked for
  int closings_ = 0;
  Computed<PreloadKey, PreloadStatus> preload_;
  Computed<DraftKey, DraftFolder::Contents> draft_;
};

}  // namespace llmx
