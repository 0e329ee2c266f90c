#pragma once

#include "app/desk/draft_folder.hpp"
#include "app/state/packing.hpp"
#include "app/state/session.hpp"

namespace llmx {

/// Looks after the open deck in the background: makes its models ready, and keeps a draft of unsaved changes.
class DeckKeeper {
 public:
  DeckKeeper(Storage storage, fs::path drafts, ThreadPool& pool, const std::function<void()>& wake);

  void update(Session& session);
  /// Writes the draft now, for when the window closes.
  void finish(const Scene& scene);

  bool busy() const;
  const std::optional<Toil>& toil() const { return toil_; }
  void cancel(Session& session);

 private:
  struct Order {
    PackingList list;
    std::shared_ptr<const Luggage> carried;
    bool may_fetch;
    std::vector<CachedModel> downloaded;
    bool operator==(const Order&) const = default;
  };
  struct Packing {
    std::optional<Packed> packed;
    Progress progress = {};
  };
  struct DraftKey {
    std::shared_ptr<const Deck> deck;
    std::shared_ptr<const Luggage> luggage;
    bool is_unsaved;
    std::string checksum;  // of the deck's file
    int closings;
    bool operator==(const DraftKey&) const = default;
  };

  void update_packing(Session& session);
  void update_draft(Session& session);
  DraftKey want_draft(const Scene& scene);

  Storage storage_;
  DraftFolder drafts_;  // used by its worker alone
  Background background_;
  std::optional<Toil> toil_;
  std::optional<Order> cancelled_;
  std::shared_ptr<const Packing> delivered_;
  std::string reported_error_;
  std::string examined_deck_;  // the draft name of the last deck for which earlier drafts were looked for
  int closings_ = 0;
  Computed<Order, Packing> packing_;
  Computed<DraftKey, DraftFolder::Contents> draft_;
};

}  // namespace llmx
