#include "app/files/draft_keeper.hpp"

namespace llmx {
namespace {

void offer_earlier_draft(AppState& state) {
  const std::string& path = state.deck.current->path;
  const std::vector<ListedDraft>& drafts = state.window.files.drafts;
  const auto draft = std::ranges::find(drafts, path, &ListedDraft::deck_path);
  if (path.empty() || draft == drafts.end() || state.deck.has_unsaved_changes()) return;
  state.window.notice = {.text = state.words().plain("messages.deck_draft_changes"),
                         .offered_draft = draft->request.path};
}

bool has_typed_prompts_open(const AppState& state) {
  const lab::PromptsPtr& typed = state.window.typed_prompts.prompts;
  return typed && typed == state.guide.own_inputs.value_or(state.scene.inputs).prompts;
}

}  // namespace

DraftKeeper::DraftKeeper(const Host& host, Executor& executor)
    : folder_(host.storage().drafts, host.storage().runs),
      jobs_{.executor = executor, .wake = [&host] { host.wake(); }},
      kept_(jobs_, Lane::files) {}

DraftKeeper::Order DraftKeeper::order_for(const AppState& state) const {
  const std::shared_ptr<const Deck> deck = state.deck.is_published ? nullptr : state.deck.current;
  const auto& checksums = state.window.files.deck_checksums;
  return {deck,
          state.work.bundle,
          state.deck.has_unsaved_changes(),
          deck && checksums.contains(deck->path) ? checksums.at(deck->path) : "",
          state.window.files.unkept_prompts,
          round_};
}

void DraftKeeper::want(const Order& order) {
  kept_.want(order, [this, order](const Compute&, const auto&) { return carry_out(order); }, /*interrupt=*/false);
}

DraftKeeper::Outcome DraftKeeper::carry_out(const Order& order) {
  Outcome outcome;
  outcome.deck_error = failure_of([&] {
    if (!order.deck) return;
    if (!order.is_unsaved) return folder_.remove(*order.deck);
    Deck draft = *order.deck;
    draft.checksum = order.checksum;
    outcome.deck_path = folder_.write(draft, order.bundle ? *order.bundle : ModelBundle());
  });
  outcome.prompts_error = failure_of([&] {
    for (const auto& [name, typed] : order.prompts) outcome.prompt_paths.emplace(name, folder_.write(typed));
  });
  outcome.drafts = folder_.list();
  return outcome;
}

void DraftKeeper::update(Session& session) {
  const auto result = kept_.latest();
  reported_ = result.value;
  session.dispatch([&](AppState& state) {
    if (!state.deck.has_unsaved_changes() || state.deck.kept_in.empty())
      state.deck.kept_in = state.deck.current ? state.deck.current->source : "";
    if (!result.key || !result.value) return;
    state.window.files.drafts = result.value->drafts;
    report_prompts(*result.key, *result.value, state);
    report_deck(*result.key, *result.value, state);
  });
  want(order_for(session.state()));
}

void DraftKeeper::report_deck(const Order& order, const Outcome& outcome, AppState& state) {
  if (std::exchange(deck_error_, outcome.deck_error) != outcome.deck_error && !outcome.deck_error.empty())
    state.complain("messages.no_draft_deck", {{"error", outcome.deck_error}});
  OpenDeck& deck = state.deck;
  const bool is_of_this_deck = deck.current && order.deck && order.deck->draft_name == deck.current->draft_name;
  deck.lacks_draft = is_of_this_deck && !outcome.deck_error.empty();
  if (!is_of_this_deck) return;
  if (deck.has_unsaved_changes() && !outcome.deck_path.empty()) deck.kept_in = outcome.deck_path;
  std::erase_if(state.window.files.drafts,
                [&](const ListedDraft& draft) { return draft.request.path == deck.kept_in; });
  if (std::exchange(examined_deck_, order.deck->draft_name) != order.deck->draft_name) offer_earlier_draft(state);
}

void DraftKeeper::report_prompts(const Order& order, const Outcome& outcome, AppState& state) {
  FileUiState& files = state.window.files;
  if (std::exchange(files.prompts_error, outcome.prompts_error) != outcome.prompts_error &&
      !files.prompts_error.empty())
    state.complain("messages.no_draft_prompts", {{"error", files.prompts_error}});
  for (const auto& [name, path] : outcome.prompt_paths) {
    prompt_paths_[name] = path;
    const auto unkept = files.unkept_prompts.find(name);
    if (unkept != files.unkept_prompts.end() && unkept->second == order.prompts.at(name))
      files.unkept_prompts.erase(unkept);
  }
  const TypedPrompts& typed = state.window.typed_prompts;
  files.prompts_kept_in = prompt_paths_.contains(typed.name) ? prompt_paths_.at(typed.name) : typed.opened_from;
  if (has_typed_prompts_open(state))
    std::erase_if(files.drafts, [&](const ListedDraft& draft) { return draft.request.path == files.prompts_kept_in; });
}

void DraftKeeper::remove(Session& session, const std::vector<std::string>& paths) {
  for (const std::string& path : paths) {
    std::error_code error;
    fs::remove(path, error);
    if (!error) continue;
    session.dispatch([&](AppState& state) {
      state.complain("messages.cannot_delete", {{"path", path}, {"message", error.message()}});
    });
  }
  ++round_;
}

void DraftKeeper::finish(Session& session) {
  // What is open is written even if it has not changed, since another window may have deleted its draft.
  ++round_;
  Order order = order_for(session.state());
  const TypedPrompts& typed = session.state().window.typed_prompts;
  if (has_typed_prompts_open(session.state())) order.prompts[typed.name] = typed;
  want(order);
  while (kept_.current().key != order) std::this_thread::sleep_for(std::chrono::milliseconds(2));
  update(session);
}

}  // namespace llmx
