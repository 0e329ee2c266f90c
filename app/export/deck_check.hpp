#pragma once

#include "app/jobs/session.hpp"

namespace llmx {

/// Runs and draws every scene and click of the session's deck, with no download. Gives those that would fail in a room.
std::vector<DeckProblem> check_deck(Session& session, const std::stop_token& stop, const ProgressListener& on_progress);

}  // namespace llmx
