#include "app/desk/deck_keeper.hpp"

#include <fstream>
#include "app/state/files/scene_file.hpp"
#include "core/io/json.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostDraftsListed = 4;

/// From the top of a draft, without reading its models.
std::string title_in(const fs::path& path) {
  std::ifstream file(path);
  std::string line;
  for (int number = 0; number < 4; ++number) std::getline(file, line);
  const Json json = Json::parse("{" + line + "\"\":0}", nullptr, false);
  return json.is_object() && json.contains("title") && json["title"].is_string() ? json["title"].get<std::string>()
                                                                                 : path.filename().string();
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

void DeckKeeper::update_draft(Session& session) {
  const Scene& scene = session.scene();
  const std::shared_ptr<const Deck>& deck = scene.lecture.deck;
  const bool unsaved = scene.lecture.has_unsaved_changes();
  const bool forgets = scene.paperwork.forgets_drafts;
  for (std::error_code ignored; const auto& draft : forgets ? scene.paperwork.drafts : Drafts())
    fs::remove(draft.first, ignored);
  if (forgets) draft_.forget();

  const DraftKey key{deck, scene.luggage, unsaved};
  draft_.want(key, [this, key](const Compute&, const auto&) { return keep_draft(key); }, /*interrupt=*/false);
  const auto result = draft_.latest();
  session.dispatch([&](Scene& edited) {
    edited.paperwork.forgets_drafts = false;
    if (result.value) edited.paperwork.drafts = *result.value;
    if (result.key && std::exchange(reported_error_, result.error) != result.error && !result.error.empty())
      edited.notice = {"No draft of the deck can be kept, so save it soon. " + result.error, true};
    edited.lecture.kept_in =
        !deck ? ""
              : (unsaved && is_file(drafts_ / deck->draft_name) ? (drafts_ / deck->draft_name).string() : deck->source);
  });
}

DeckKeeper::Drafts DeckKeeper::keep_draft(const DraftKey& key) const {
  const auto& [deck, luggage, unsaved] = key;
  std::error_code ignored;
  if (deck && !unsaved) fs::remove(drafts_ / deck->draft_name, ignored);
  if (deck && unsaved) {
    make_folders(drafts_);
    write_deck(drafts_ / deck->draft_name, *deck, luggage ? *luggage : Luggage(), /*as_draft=*/true);
  }

  std::set<fs::path, std::greater<>> newest_first;
  for (const auto& item : fs::directory_iterator(drafts_, ignored)) {
    if (extension_of(item.path()) == "json" && (!deck || item.path().filename() != deck->draft_name))
      newest_first.insert(item.path());
  }
  Drafts others;
  for (const fs::path& path : newest_first) {
    if (others.size() < kMostDraftsListed) others.emplace_back(path.string(), title_in(path));
  }
  return others;
}

void DeckKeeper::finish(const Scene& scene) {
  const DraftKey key{scene.lecture.deck, scene.luggage, scene.lecture.has_unsaved_changes()};
  draft_.want(key, [this, key](const Compute&, const auto&) { return keep_draft(key); }, /*interrupt=*/false);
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
