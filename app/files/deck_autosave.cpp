#include "app/files/deck_autosave.hpp"

namespace llmx {
namespace {

constexpr std::size_t kMostDraftsListed = 4;

void offer_earlier_draft(AppState& state, const std::vector<DraftFolder::Draft>& drafts) {
  const std::string& path = state.deck.current->path;
  const auto draft = std::ranges::find(drafts, path, &DraftFolder::Draft::deck_path);
  if (path.empty() || draft == drafts.end() || state.deck.has_unsaved_changes()) return;
  state.window.notice = {.text = "This deck has a draft with changes that were never saved.",
                         .offered_draft = draft->path};
}

}  // namespace

DeckAutosave::DeckAutosave(const Host& host, Executor& executor)
    : storage_(host.storage()),
      drafts_(storage_.drafts),
      jobs_{.executor = executor, .wake = [&host] { host.wake(); }},
      preload_(jobs_, Lane::background),
      draft_(jobs_, Lane::files) {}

void DeckAutosave::update(Session& session) {
  update_preload(session);
  update_draft(session);
}

void DeckAutosave::update_preload(Session& session) {
  const AppState& state = session.state();
  const std::shared_ptr<const Deck> deck = state.deck.current;
  const PreloadKey order{deck ? PreloadList::of(deck->slides, *state.lesson) : PreloadList(),
                         deck ? deck->carried : nullptr, state.deck.may_fetch, session.results().loading.downloaded};
  progress_.reset();
  if (!deck || order == cancelled_) {
    session.dispatch([](AppState& edited) { edited.deck.awaited.clear(); });
    return preload_.forget();
  }

  const std::vector at_hand = {deck->carried, state.work.bundle,
                               std::make_shared<const ModelBundle>(ModelBundle::shown_in(session.results()))};
  preload_.want(order, [order, at_hand, storage = storage_](const Compute& compute, const auto& publish) {
    Throttle throttle;
    const auto report = [&](const Progress& progress) {
      if (throttle.due()) publish({std::nullopt, progress});
    };
    return PreloadStatus{preload(order.list, at_hand, storage,
                                 order.may_fetch ? HubModels::download : HubModels::from_cache, compute, report)};
  });

  const auto result = preload_.current();
  if (result.value && !result.value->preloaded) {
    const Progress& progress = result.value->progress;
    progress_ = {"Getting the deck ready. " + progress.task,
                 progress.total > 0 ? std::optional(static_cast<float>(progress.done / progress.total)) : std::nullopt};
  }
  const bool is_new = result.value && std::exchange(delivered_, result.value) != result.value;
  if (!result.error.empty()) cancelled_ = order;
  session.dispatch([&](AppState& edited) {
    for (const ModelChoice& choice : order.list.models) {
      if (!choice.is_sandbox()) edited.deck.awaited.insert(choice.source);
    }
    std::erase_if(edited.deck.awaited, [&](const std::string& source) {
      return std::ranges::count(order.list.models, source, &ModelChoice::source) == 0;
    });
    if (!result.error.empty()) edited.window.notice = {result.error, true};
    if (!is_new || !result.value->preloaded) return;
    const Preloaded& preloaded = *result.value->preloaded;
    use_bundle(edited, std::make_shared<const ModelBundle>(preloaded.bundle.followed_by(deck->carried.get())));
    edited.deck.missing = preloaded.missing;
    if (preloaded.error_text.empty()) return;
    edited.window.notice = {preloaded.error_text, true};
    edited.deck.may_fetch = false;
  });
}

DeckAutosave::DraftKey DeckAutosave::want_draft(const AppState& state) {
  const std::shared_ptr<const Deck>& deck = state.deck.current;
  const auto& checksums = state.window.files.deck_checksums;
  DraftKey key{deck, state.work.bundle, state.deck.has_unsaved_changes(),
               deck && checksums.contains(deck->path) ? checksums.at(deck->path) : "", closings_};
  const auto keep = [this, key](const Compute&, const auto&) {
    if (key.deck && !key.is_unsaved) drafts_.remove(*key.deck);
    if (key.deck && key.is_unsaved) {
      Deck draft = *key.deck;
      draft.checksum = key.checksum;
      drafts_.write(draft, key.bundle ? *key.bundle : ModelBundle());
    }
    return drafts_.list(key.deck.get());
  };
  draft_.want(key, keep, /*interrupt=*/false);
  return key;
}

void DeckAutosave::update_draft(Session& session) {
  const AppState& state = session.state();
  const std::shared_ptr<const Deck> deck = state.deck.current;
  want_draft(state);

  const auto result = draft_.latest();
  const bool is_of_this_deck =
      deck && result.key && result.key->deck && result.key->deck->draft_name == deck->draft_name;
  session.dispatch([&](AppState& edited) {
    if (result.key && std::exchange(reported_error_, result.error) != result.error && !result.error.empty())
      edited.window.notice = {"No draft of the deck can be kept, so save it soon. " + result.error, true};
    edited.deck.lacks_draft = is_of_this_deck && !result.error.empty();
    if (!edited.deck.has_unsaved_changes() || edited.deck.kept_in.empty())
      edited.deck.kept_in = deck ? deck->source : "";
    if (!result.value) return;

    edited.window.files.drafts.clear();
    for (const DraftFolder::Draft& draft : result.value->others) {
      if (edited.window.files.drafts.size() < kMostDraftsListed)
        edited.window.files.drafts.emplace_back(draft.path, draft.title);
    }
    if (!is_of_this_deck) return;
    if (edited.deck.has_unsaved_changes() && !result.value->own.empty()) edited.deck.kept_in = result.value->own;
    if (std::exchange(examined_deck_, deck->draft_name) != deck->draft_name)
      offer_earlier_draft(edited, result.value->others);
  });
}

void DeckAutosave::delete_drafts(const AppState& state) {
  std::error_code ignored;
  for (const auto& [path, title] : state.window.files.drafts) fs::remove(path, ignored);
  draft_.forget();
}

void DeckAutosave::finish(const AppState& state) {
  ++closings_;  // so that it is written even if nothing has changed, since another window may have removed it
  const DraftKey key = want_draft(state);
  preload_.forget();
  while (draft_.current().key != key) std::this_thread::sleep_for(std::chrono::milliseconds(2));
}

bool DeckAutosave::busy() const {
  return jobs_.busy() || (preload_.current().value && preload_.current().value != delivered_);
}

void DeckAutosave::cancel(Session& session) {
  if (!session.state().deck.may_fetch) cancelled_ = preload_.wanted();
  session.dispatch([](AppState& state) { state.deck.may_fetch = false; });
}

}  // namespace llmx
