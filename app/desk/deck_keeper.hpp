#pragma once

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
  using DraftKey = std::tuple<std::shared_ptr<const Deck>, std::shared_ptr<const Luggage>, bool>;
  using Drafts = std::vector<std::pair<std::string, std::string>>;

  void update_packing(Session& session);
  void update_draft(Session& session);
  Drafts keep_draft(const DraftKey& key) const;

  Storage storage_;
  fs::path drafts_;
  Background background_;
  std::optional<Toil> toil_;
  std::optional<Order> cancelled_;
  std::shared_ptr<const Packing> delivered_;
  std::string reported_error_;
  Computed<Order, Packing> packing_;
  Computed<DraftKey, Drafts> draft_;
};

}  // namespace llmx
