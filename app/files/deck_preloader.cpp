#include "app/files/deck_preloader.hpp"
#include "app/formats/capture.hpp"

namespace llmx {

DeckPreloader::DeckPreloader(const Host& host, Executor& executor)
    : storage_(host.storage()),
      jobs_{.executor = executor, .wake = [&host] { host.wake(); }},
      preload_(jobs_, Lane::background) {}

void DeckPreloader::update(Session& session) {
  const AppState& state = session.state();
  const std::shared_ptr<const Deck> deck = state.deck.current;
  const PreloadKey order{deck ? PreloadList::of(deck->slides, *state.lesson) : PreloadList(),
                         deck ? deck->carried : nullptr, state.deck.may_fetch, session.results().loading.downloaded};
  progress_.reset();
  if (!deck || order == cancelled_) {
    session.dispatch([](AppState& edited) { edited.deck.awaited.clear(); });
    return preload_.forget();
  }

  const std::vector at_hand = {deck->carried, state.work.bundle, share(models_on_screen(session.results()))};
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
    progress_ = {state.words().plain("messages.readying_deck", {{"task", progress.task}}),
                 progress.total > 0 ? std::optional(static_cast<float>(progress.done / progress.total)) : std::nullopt};
  }
  const bool is_new = result.value && std::exchange(delivered_, result.value) != result.value;
  if (!result.error.empty()) cancelled_ = order;
  session.dispatch([&](AppState& edited) {
    for (const ModelChoice& choice : order.list.models) {
      if (!choice.is_sandbox()) edited.deck.awaited.insert(choice.source);
    }
    std::erase_if(edited.deck.awaited, [&](const std::string& source) {
      return !contains(order.list.models, source, &ModelChoice::source);
    });
    edited.show_error(result.error);
    if (!is_new || !result.value->preloaded) return;
    const Preloaded& preloaded = *result.value->preloaded;
    use_bundle(edited, share(preloaded.bundle.followed_by(deck->carried.get())));
    edited.deck.missing = preloaded.missing;
    edited.show_error(preloaded.error_text);
    if (!preloaded.error_text.empty()) edited.deck.may_fetch = false;
  });
}

bool DeckPreloader::busy() const {
  return jobs_.busy() || (preload_.current().value && preload_.current().value != delivered_);
}

void DeckPreloader::cancel(Session& session) {
  if (!session.state().deck.may_fetch) cancelled_ = preload_.wanted();
  session.dispatch([](AppState& state) { state.deck.may_fetch = false; });
}

}  // namespace llmx
