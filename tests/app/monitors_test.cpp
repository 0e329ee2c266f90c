#include <doctest/doctest.h>

#include "app/platform/window.hpp"

TEST_SUITE_BEGIN("monitors");

TEST_CASE("every monitor can be chosen, also among several of one name") {
  using llmx::platform::choose_monitor;
  const std::vector<std::string> reported = {"Generic PnP Monitor", "Generic PnP Monitor", "Projector",
                                             "Generic PnP Monitor"};
  const std::vector<std::string> names = llmx::platform::distinct_monitor_names(reported);
  CHECK(names[2] == "Projector");
  CHECK(names[3] == "Generic PnP Monitor (4)");
  for (std::size_t i = 0; i < names.size(); ++i) {
    CHECK(choose_monitor(names, names[i]) == i);
    CHECK(choose_monitor(names, std::to_string(i + 1)) == i);
  }
  for (const char* unclear : {"", "Generic PnP Monitor", "Unplugged", "5"}) {
    CHECK(choose_monitor(names, unclear) == 1);
    CHECK(choose_monitor(std::span(names).first(1), unclear) == 0);
  }
}

TEST_SUITE_END();
