#pragma once

#include "app/formats/saved_session.hpp"
#include "app/platform/web/page_host.hpp"

namespace llmx {

/// Starts the app in a browser's page, and returns. The app goes on until the page is closed.
void start_page();

// What reaches the program through the page itself: a `link`, the `deck` that its address names, a dropped `file`, or
// a `problem` to show.
/// A failure becomes a notice.
void carry_out(const Json& request, const platform::PageHost& host, AppState& state);

/// The user's place, or what the page's address asks for. `start` is the page's description of itself.
AppState starting_state(const Json& start, const platform::PageHost& host, SavedSession& saved_session);

}  // namespace llmx
