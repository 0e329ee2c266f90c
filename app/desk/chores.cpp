#include "app/desk/chores.hpp"

#include "core/error.hpp"

namespace llmx {

void Chores::start(Work work) {
  Chore& chore = chores_.emplace_front();
  chore.thread = std::jthread([this, &chore, work = std::move(work)](const std::stop_token& stop) {
    const auto report = [&](const Toil& toil) {
      const std::scoped_lock lock(mutex_);
      if (std::exchange(chore.toil, toil) != toil) wake_();
    };
    Action outcome;
    try {
      outcome = work(stop, report);
    } catch (const std::exception& error) {
      if (!stop.stop_requested())
        outcome = [text = std::string(error.what())](Scene& scene) { scene.notice = {text, true}; };
    }
    const std::scoped_lock lock(mutex_);
    chore.outcome = std::move(outcome);
    wake_();
  });
}

std::vector<Action> Chores::collect() {
  std::vector<Action> outcomes;
  const std::scoped_lock lock(mutex_);
  chores_.remove_if([&](const Chore& chore) {
    if (chore.outcome) outcomes.insert(outcomes.begin(), *chore.outcome);
    return chore.outcome.has_value();
  });
  return outcomes;
}

std::optional<Toil> Chores::toil() const {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(chores_, [](const Chore& chore) { return chore.toil.has_value(); });
  return found == chores_.end() ? std::nullopt : found->toil;
}

void Chores::cancel() {
  const std::scoped_lock lock(mutex_);
  const auto found = std::ranges::find_if(chores_, [](const Chore& chore) { return chore.toil.has_value(); });
  if (found != chores_.end()) found->thread.request_stop();
}

}  // namespace llmx
