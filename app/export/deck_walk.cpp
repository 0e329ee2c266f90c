#include "app/export/deck_walk.hpp"

#include "app/export/figure_renderer.hpp"
#include "app/jobs/preload.hpp"
#include "app/state/presenting.hpp"

namespace llmx {

DeckWalk::DeckWalk(Session& session, std::stop_token stop)
    : session_(session), stop_(std::move(stop)), deck_(session.state().deck.current) {
  if (!deck_ || deck_->slides.empty()) throw Error("This needs a deck with at least one scene. Give one with --scene.");
  PreloadList list{PreloadList::of(deck_->slides, *session.state().lesson).models};
  std::erase_if(list.models, [](const ModelChoice& model) { return model.is_sandbox(); });
  ThreadPool pool(1);
  const std::shared_ptr<const ModelBundle> known = session.state().work.bundle;
  const Preloaded at_hand = preload(list, {known}, session.host().storage(), HubModels::from_cache, {pool, stop_});
  missing_ = at_hand.missing;
  session.dispatch([&](AppState& state) { state.work.bundle = share(at_hand.bundle.followed_by(known.get())); });
}

std::string DeckWalk::absence(int slide) const {
  const Slide& own = deck_->slides[slide];
  const std::string& source = own.scene.inputs.model.source;
  return !own.plain && missing_.contains(source) ? fmt::format("{} is not on this computer", source) : "";
}

void DeckWalk::for_each(const char* task, const ProgressListener& on_progress,
                        const std::function<void(const std::string&)>& on_skip,
                        const std::function<void(int)>& visit) const {
  for (int index = 0; const Slide& slide : deck_->slides) {
    if (slide.is_optional && !absence(index).empty()) {
      on_skip(fmt::format("The optional scene {}, “{}”, is left out, since {}.", index + 1, excerpt(slide.title, 100),
                          absence(index)));
    } else {
      visit(index);
    }
    if (++index; on_progress) on_progress({task, 1.0 * index, 1.0 * count()});
  }
}

void DeckWalk::try_to_reach(int slide, int cues) {
  const auto go = [=](AppState& state) {
    state.presentation.is_on = true;
    presenting::go_to(state, slide, cues);
  };
  settle_on(session_, go, stop_);
}

void DeckWalk::go_to(int slide, int cues) {
  try {
    try_to_reach(slide, cues);
  } catch (const Error& error) {
    throw Error("{}: {}{}", DeckProblem{slide, cues}.place(), error.what(),
                absence(slide).empty() ? "" : " To do without it, mark the scene as optional.");
  }
}

bool is_worth_a_picture(const Slide& slide, std::size_t cues) {
  if (cues == slide.script.size()) return true;
  const Cue& next = slide.script[cues];
  return next.quiz == Quiz::revealed || next != Cue{.quiz = next.quiz, .caption = next.caption};
}

}  // namespace llmx
