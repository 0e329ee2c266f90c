// Paths that pass through symbolic links.
#include "core/base/file.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("links");

TEST_CASE_FIXTURE(Machine, "an absolute path names the file that the system would open") {
  const fs::path root = fs::canonical(folder.path());
  make_folders(root / "disk" / "models" / "inner");
  fs::create_directory_symlink(root / "disk" / "models", root / "link");
  for (const char* path : {"link/../out", "link/./../out", "link/inner/../../out", "disk/./models/../out"}) {
    write_atomically(root / path, path);
    CHECK(absolute_path(root / path) == root / "disk" / "out");
    CHECK(read_bytes(root / "disk" / "out") == path);
  }
  CHECK(absolute_path(root / "link" / "inner" / ".." / "out") == root / "link" / "out");
  CHECK(absolute_path("/../..") == "/");
}

TEST_CASE_FIXTURE(Machine, "a link resolves to its target, and a circle of links to itself") {
  const fs::path root = fs::canonical(folder.path());
  make_folders(root / "target");
  fs::create_directory_symlink("target", root / "link");
  CHECK(resolved_path(root / "link" / "") == root / "target");
  CHECK(resolved_path(root / "link" / "new" / "") == root / "target" / "new");
  fs::create_directory_symlink("circle", root / "circle");
  CHECK(resolved_path(root / "circle" / "") == root / "circle");
  CHECK(absolute_path(root / "circle" / ".." / "out") == root / "out");
}

TEST_SUITE_END();
