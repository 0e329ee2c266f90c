#include <fstream>

#include "core/base/system.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("windows_files");

TEST_CASE_FIXTURE(Machine, "a file that another program holds open is named, and nothing is lost") {
  const fs::path table = folder / "results.csv";
  write_atomically(table, "old");
  std::ifstream held(table);
  CHECK_REFUSED(write_atomically(table, "new"), "results.csv: another program is using it. Close it there");
  CHECK(read_bytes(table) == "old");
  CHECK(std::ranges::distance(fs::directory_iterator(folder.path())) == 1);

  const std::jthread scanner([&] {  // which lets go in a moment
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    held.close();
  });
  write_atomically(table, "new");
  CHECK(read_bytes(table) == "new");
}

TEST_CASE_FIXTURE(Machine, "a name that Windows forbids is explained") {
  CHECK_REFUSED(write_atomically(folder / "why?.json", ""), "A name cannot hold");
}

TEST_CASE("a network path keeps its server, and ~ may be followed by a backslash") {
  CHECK(absolute_path(R"(\\campus\homes\zoë\old\..\talk.json)").string() == R"(\\campus\homes\zoë\talk.json)");
  CHECK(absolute_path("//campus/homes/talk.json").parent_path().string() == R"(\\campus\homes)");
  CHECK(expand_home(R"(~\models)") == expand_home("~") / "models");
}

TEST_SUITE_END();
