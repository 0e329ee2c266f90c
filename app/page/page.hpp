#pragma once

namespace llmx {

/// Starts the app in a browser's page, and returns. The app goes on until the page is closed.
void start_page();

}  // namespace llmx
