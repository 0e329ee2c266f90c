// The browser's side of the command "bench", for tests/bench/browser.py.
#include <emscripten/wasmfs.h>

#include "core/analysis/timing.hpp"
#include "core/base/web/page.hpp"
#include "core/families/open_model.hpp"

int main() {
  using namespace llmx;
  wasmfs_create_directory("/hub", 0777, wasmfs_create_opfs_backend());
  ThreadPool pool;
  const Model model = open_model("gpt2", {.hub = {.cache = "/hub", .site_models = "models/"}}, {pool});
  for (Json tokens = ask_page("nextLength"); !tokens.is_null(); tokens = ask_page("nextLength"))
    ask_page("showTime", time_passes(model, tokens, {pool}).with_patterns);
}
