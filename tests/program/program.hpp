#pragma once

#include "core/base/json.hpp"
#include "tests/support/process.hpp"

namespace llmx::testing {

/// Runs the built program in an empty folder, with an empty cache, no display and no network.
struct Program {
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
