#pragma once

#include "app/platform/web/page_host.hpp"
#include "app/state/app_state.hpp"

namespace llmx {

/// Starts the app in a browser's page, and returns. The app goes on until the page is closed.
void start_page();

// What reaches the program through the page itself: a `link`, the `deck` that its address names, a dropped `file`, or
// a `problem` to show.
/// A failure becomes a notice.
void carry_out(const Json& request, const platform::PageHost& host, AppState& state);

/// The same for those of the page's address at the start, which take the place of a deck that was to be opened again.
void open_address(const Json& requests, const platform::PageHost& host, AppState& state);

}  // namespace llmx
