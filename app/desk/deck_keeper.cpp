#include "app/desk/deck_keeper.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostDraftsListed = 4;

void offer_earlier_draft(Scene& scene, const std::vector<DraftFolder::Draft>& drafts) {
  const std::string& path = scene.lecture.deck->path;
  const auto draft = std::ranges::find(drafts, path, &DraftFolder::Draft::deck_path);
  if (path.empty() || draft == drafts.end() || scene.lecture.has_unsaved_changes()) return;
  scene.notice = {.text = "This deck has a draft with changes that were never saved.", .offered_draft = draft->path};
}

}  // namespace

DeckKeeper::DeckKeeper(Storage storage, fs::path drafts, ThreadPool& pool, const std::function<void()>& wake)
    : storage_(std::move(storage)),
      drafts_(std::move(drafts)),
      background_{pool, wake},
      packing_(background_),
      draft_(background_) {}

void DeckKeeper::update(Session& session) {
  update_packing(session);
  update_draft(session);
}

void DeckKeeper::update_packing(Session& session) {
  const Scene& scene = session.scene();
  const std::shared_ptr<const Deck> deck = scene.lecture.deck;
  const Order order{deck ? PackingList::of(deck->slides) : PackingList(), deck ? deck->carried : nullptr,
                    scene.lecture.may_fetch, session.results().downloaded};
  toil_.reset();
  if (!deck || order == cancelled_) {
    session.dispatch([](Scene& edited) { edited.lecture.awaited.clear(); });
    return packing_.forget();
  }

  const std::vector at_hand = {deck->carried, scene.luggage,
                               std::make_shared<const Luggage>(Luggage::shown_in(session.results()))};
  packing_.want(order, [order, at_hand, storage = storage_](const Compute& compute, const auto& publish) {
    Throttle throttle;
    const auto report = [&](const Progress& progress) {
      if (throttle.due()) publish({std::nullopt, progress});
    };
    return Packing{pack(order.list, at_hand, storage, order.may_fetch ? HubModels::download : HubModels::from_cache,
                        compute, report)};
  });

  const auto result = packing_.current();
  if (result.value && !result.value->packed) {
    const Progress& progress = result.value->progress;
    toil_ = {"Getting the deck ready. " + progress.task,
             progress.total > 0 ? std::optional(static_cast<float>(progress.done / progress.total)) : std::nullopt};
  }
  const bool is_new = result.value && std::exchange(delivered_, result.value) != result.value;
  if (!result.error.empty()) cancelled_ = order;
  session.dispatch([&](Scene& edited) {
    for (const ModelChoice& choice : order.list.models) {
      if (!choice.is_sandbox()) edited.lecture.awaited.insert(choice.source);
    }
    std::erase_if(edited.lecture.awaited, [&](const std::string& source) {
      return std::ranges::count(order.list.models, source, &ModelChoice::source) == 0;
    });
    if (!result.error.empty()) edited.notice = {result.error, true};
    if (!is_new || !result.value->packed) return;
    const Packed& packed = *result.value->packed;
    edited.luggage = std::make_shared<const Luggage>(packed.luggage.followed_by(deck->carried.get()));
    edited.lecture.missing = packed.missing;
    if (packed.complaint.empty()) return;
    edited.notice = {packed.complaint, true};
    edited.lecture.may_fetch = false;
  });
}

DeckKeeper::DraftKey DeckKeeper::want_draft(const Scene& scene) {
  const std::shared_ptr<const Deck>& deck = scene.lecture.deck;
  const auto& checksums = scene.paperwork.deck_checksums;
  DraftKey key{deck, scene.luggage, scene.lecture.has_unsaved_changes(),
               deck && checksums.contains(deck->path) ? checksums.at(deck->path) : "", closings_};
  const auto keep = [this, key](const Compute&, const auto&) {
    if (key.deck && !key.is_unsaved) drafts_.remove(*key.deck);
    if (key.deck && key.is_unsaved) {
      Deck draft = *key.deck;
      draft.checksum = key.checksum;
      drafts_.write(draft, key.luggage ? *key.luggage : Luggage());
    }
    return drafts_.list(key.deck.get());
  };
  draft_.want(key, keep, /*interrupt=*/false);
  return key;
}

void DeckKeeper::update_draft(Session& session) {
  const Scene& scene = session.scene();
  const std::shared_ptr<const Deck> deck = scene.lecture.deck;
  if (scene.paperwork.forgets_drafts) {
    for (std::error_code ignored; const auto& draft : scene.paperwork.drafts) fs::remove(draft.first, ignored);
    draft_.forget();
  }
  want_draft(scene);

  const auto result = draft_.latest();
  const bool is_of_this_deck =
      deck && result.key && result.key->deck && result.key->deck->draft_name == deck->draft_name;
  session.dispatch([&](Scene& edited) {
    Lecture& lecture = edited.lecture;
    edited.paperwork.forgets_drafts = false;
    if (result.key && std::exchange(reported_error_, result.error) != result.error && !result.error.empty())
      edited.notice = {"No draft of the deck can be kept, so save it soon. " + result.error, true};
    lecture.lacks_draft = is_of_this_deck && !result.error.empty();
    if (!lecture.has_unsaved_changes() || lecture.kept_in.empty()) lecture.kept_in = deck ? deck->source : "";
    if (!result.value) return;

    edited.paperwork.drafts.clear();
    for (const DraftFolder::Draft& draft : result.value->others) {
      if (edited.paperwork.drafts.size() < kMostDraftsListed)
        edited.paperwork.drafts.emplace_back(draft.path, draft.title);
    }
    if (!is_of_this_deck) return;
    if (lecture.has_unsaved_changes() && !result.value->own.empty()) lecture.kept_in = result.value->own;
    if (std::exchange(examined_deck_, deck->draft_name) != deck->draft_name)
      offer_earlier_draft(edited, result.value->others);
  });
}

void DeckKeeper::finish(const Scene& scene) {
  ++closings_;  // so that it is written even if nothing has changed, since another window may have removed it
  const DraftKey key = want_draft(scene);
  packing_.forget();
  while (draft_.current().key != key) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

bool DeckKeeper::busy() const {
  return std::ranges::any_of(background_.workers, &Worker::busy) ||
         (packing_.current().value && packing_.current().value != delivered_);
}

void DeckKeeper::cancel(Session& session) {
  if (!session.scene().lecture.may_fetch) cancelled_ = packing_.wanted();
  session.dispatch([](Scene& scene) { scene.lecture.may_fetch = false; });
}

}  // namespace llmx
