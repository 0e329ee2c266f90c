#pragma once

#include "app/jobs/session.hpp"
#include "app/state/deck.hpp"

namespace llmx {

/// Takes a session through its deck, as a room would see it.
class DeckWalk {
 public:
  /// Opens those of the deck's models that are on this computer. Throws an Error if there is no deck.
  DeckWalk(Session& session, std::stop_token stop);

  const Deck& deck() const { return *deck_; }
  int count() const { return static_cast<int>(deck_->slides.size()); }
  /// Names the scene's model if it is not on this computer, and is otherwise empty.
  std::string absence(int slide) const;

  /// Waits for the numbers there. Throws an Error if they cannot be had.
  void try_to_reach(int slide, int cues);
  /// The same, with an Error that names the place.
  void go_to(int slide, int cues);

  /// visit(index), for each scene but those that are skipped, of which `on_skip` hears why.
  void for_each(const char* task, const ProgressListener& on_progress,
                const std::function<void(const std::string&)>& on_skip, const std::function<void(int)>& visit) const;

 private:
  Session& session_;
  std::stop_token stop_;
  std::shared_ptr<const Deck> deck_;
  std::set<std::string> missing_;
};

/// A picture that the next click only adds words to is not worth printing.
bool is_worth_a_picture(const Slide& slide, std::size_t cues);

/// Runs and draws every scene and click of the session's deck, with no download. Gives those that would fail in a room.
std::vector<DeckProblem> check_deck(Session& session, const std::stop_token& stop, const ProgressListener& on_progress);

}  // namespace llmx
