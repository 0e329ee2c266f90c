#pragma once

#include "core/base/json.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/support/process.hpp"

namespace llmx::testing {

/// Runs the built program in an empty folder, with no display and no network. Its cache holds only the usual sandbox,
/// which is trained once for all tests.
struct Program {
  Program() {
    const sandbox::ModelCache shared(LLMX_TEST_CACHE);
    ThreadPool pool(2);
    if (!shared.has({})) shared.load_or_train({}, {pool});
    make_folders(sandboxes());
    fs::copy(shared.folder() / sandbox::Recipe().key(), sandboxes() / sandbox::Recipe().key());
  }
  fs::path sandboxes() const { return cache / "cache" / "llm-explorer" / "sandbox"; }
  /// For a test of what is trained, and when.
  void forget_sandboxes() const { fs::remove_all(sandboxes()); }

  TemporaryFolder folder, cache;
  Environment environment = {{"XDG_CACHE_HOME", cache / "cache"},
                             {"XDG_STATE_HOME", cache / "state"},
                             {"HF_HUB_CACHE", cache / "hub"},
                             {"HF_HUB_OFFLINE", "1"},
                             {"DISPLAY", ""},
                             {"WAYLAND_DISPLAY", ""},
                             {"XDG_RUNTIME_DIR", cache.path()}};

  static std::vector<std::string> command(std::vector<std::string> arguments) {
    arguments.insert(arguments.begin(), LLMX_PROGRAM);
    return arguments;
  }

  Finished run(std::vector<std::string> arguments) const {
    return Process(command(std::move(arguments)), environment, folder.path()).wait();
  }

  Json json(std::vector<std::string> arguments) const {
    arguments.emplace_back("--json");
    const Finished finished = run(std::move(arguments));
    REQUIRE_MESSAGE(finished.status == 0, finished.err);
    return Json::parse(finished.out);
  }
};

}  // namespace llmx::testing
