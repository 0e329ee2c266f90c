// What every system's files and names must do alike.
#include "core/base/system.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("system");

TEST_CASE_FIXTURE(Machine, "a name in any script is written, listed and replaced") {
  const std::string name = "café 講義 лекция 🙂.json";
  const fs::path path = folder / "für Zoë" / name;
  make_folders(path.parent_path());
  write_atomically(path, "first\n");
  write_atomically(path, "second\r\n\x1A.");
  CHECK(read_bytes(path) == "second\r\n\x1A.");
  const std::vector<fs::directory_entry> listed(fs::directory_iterator(path.parent_path()), {});
  REQUIRE(listed.size() == 1);
  CHECK(listed[0].path().filename().string() == name);
  CHECK_REFUSED(read_bytes(folder / name), name + ": No such file");
  CHECK_REFUSED(read_bytes(path.parent_path()), "Is a directory");
}

TEST_CASE_FIXTURE(Machine, "offsets and sizes go beyond 4 GiB") {
  constexpr std::uint64_t kFar = (std::uint64_t{1} << 32U) + 5;
  const File file(folder / "sparse", File::Mode::update);
  file.write(kFar, std::as_bytes(std::span("end")));
  CHECK(file.size() == kFar + 4);
  std::array<char, 4> text{};
  file.read(kFar, std::as_writable_bytes(std::span(text)));
  CHECK(std::string(text.data()) == "end");
  CHECK_REFUSED(file.read(kFar + 1, std::as_writable_bytes(std::span(text))), "ends too early");
}

TEST_CASE_FIXTURE(Machine, "a lock keeps out other locks until its file closes, but not a writer") {
  for (const std::string name : {"blob.lock", "film.partial"}) {
    File holder(folder / name, File::Mode::update);
    const File other(folder / name, File::Mode::update);
    CHECK(holder.try_lock());
    CHECK_FALSE(other.try_lock());
    holder.close();
    CHECK(other.try_lock());
  }
  const AtomicFile film(folder / "film.mp4");
  File(film.partial_path(), File::Mode::update).write(0, std::as_bytes(std::span("frames")));
  CHECK(fs::file_size(film.partial_path()) == 7);
}

TEST_CASE_FIXTURE(Machine, "a folder moves onto an empty one, and never onto a full one") {
  for (const char* name : {"made", "empty", "full"}) make_folders(folder / name);
  write_atomically(folder / "made" / "new", "new");
  write_atomically(folder / "full" / "old", "old");
  CHECK_REFUSED(move_into_place(folder / "made", folder / "full"), "Cannot write");
  CHECK(read_bytes(folder / "full" / "old") == "old");
  move_into_place(folder / "made", folder / "empty");
  CHECK(read_bytes(folder / "empty" / "new") == "new");
}

TEST_CASE_FIXTURE(Machine, "a folder resolves to one name, however its path ends") {
  make_folders(folder / "made" / "inner");
  for (const char* name : {"made", "missing"}) {
    const fs::path plain = resolved_path(folder / name);
    CHECK(plain.filename().string() == name);
    for (const char* end : {"", ".", "inner/.."}) CHECK(resolved_path(folder / name / end).string() == plain.string());
  }
  const fs::path root = folder.path().root_path();
  CHECK(resolved_path(root).string() == root.string());
}

TEST_CASE("patterns match as Python's fnmatchcase does") {
  const std::string name = "blocks.10.attn.hook_z";
  for (const char* pattern :
       {"*", "**hook_z", "blocks.??.*", "blocks.[0-3]0.*", "blocks.[!2]*_z", "blocks.10.attn.hook_z"})
    CHECK_MESSAGE(matches_pattern(pattern, name), pattern);
  for (const char* pattern :
       {"", "hook_z", "*HOOK_Z", "blocks.?.*", "blocks.[2-9]*", "blocks.[9-0]*", "b.ocks*", "[", "(b)*", "blocks+*"})
    CHECK_MESSAGE(!matches_pattern(pattern, name), pattern);
  CHECK(matches_pattern("[(a+*", "[(a+b"));
}

TEST_SUITE_END();
