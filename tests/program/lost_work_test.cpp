// Full disks, closed streams and signals, and work too large to start unannounced.
#include <csignal>

#include "tests/program/program.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lost_work");

namespace {

struct Shell : Program {
  /// `script` runs the program as "$@".
  Finished run_in(const std::string& script, const std::vector<std::string>& arguments) const {
    std::vector<std::string> line = command(arguments);
    line.insert(line.begin(), {"bash", "-c", script, "bash"});
    return Process(line, environment, folder.path()).wait();
  }
  long files() const { return std::ranges::distance(fs::directory_iterator(folder.path())); }

  static std::vector<std::string> film(const std::string& out) {
    return {"render", "--model", fixture("sandbox-v1"), "--step", "1", "--size", "640x360", "--fps", "2", "--out", out};
  }
};

}  // namespace

TEST_CASE_FIXTURE(Shell, "a film whose last bytes do not fit fails, and the earlier file stays") {
  if (skip_if(!is_installed("ffmpeg") || !is_installed("prlimit"), "this needs ffmpeg and prlimit")) return;
  for (const std::string name : {"a.mp4", "a.gif"}) {
    REQUIRE(run(film(name)).status == 0);
    const std::string good = read_bytes(folder / name);
    for (const std::size_t room : {good.size() / 2, good.size() - 100}) {
      CHECK(run_in(fmt::format(R"(prlimit --fsize={} "$@")", room), film(name)).status == 1);
      CHECK((read_bytes(folder / name) == good));
    }
  }
  CHECK(files() == 2);
}

TEST_CASE_FIXTURE(Shell, "a note that cannot be written does not stop the result, and a lost result is a failure") {
  const std::vector<std::string> with_note = {"predict", "--model", fixture("sandbox-v1"), "--text", "zebra"};
  REQUIRE_FALSE(run(with_note).err.empty());
  const Finished finished = run_in(R"("$@" 2>/dev/full)", with_note);
  CHECK(finished.status == 0);
  CHECK(finished.out == run(with_note).out);
  CHECK(run_in(R"("$@" >/dev/full)", with_note).status == 1);
}

TEST_CASE_FIXTURE(Shell, "no partial file outlives a hang-up, a closed pipe, or the first write after a kill") {
  if (skip_if(!is_installed("ffmpeg"), "this needs ffmpeg")) return;
  const std::vector<std::string> long_film = {"render",     "--model", fixture("sandbox-v1"),
                                              "--progress", "--out",   "a.mp4"};
  run_in(R"("$@" --progress | true)", film("whole.mp4"));
  CHECK(fs::remove(folder / "whole.mp4"));
  CHECK(files() == 0);
  for (const int signal : {SIGHUP, SIGKILL}) {
    Process filming(command(long_film), environment, folder.path());
    REQUIRE(eventually([&] { return !filming.output_so_far().empty(); }));
    json({"prompts", "ioi", "--out", "beside.csv"});
    CHECK(files() == 2);  // the partial file of a program that is running stays
    filming.signal(signal);
    filming.wait();
    CHECK(files() == (signal == SIGHUP ? 1 : 2));
  }
  CHECK(eventually([&] { return json({"prompts", "ioi", "--out", "beside.csv"}).contains("out") && files() == 1; }));
}

TEST_CASE_FIXTURE(Shell, "a text far beyond the context is refused before memory is taken for it") {
  std::string text;
  while (text.size() < 8'000'000) text += "the dog is a fox ";
  write_atomically(folder / "long.txt", text);
  for (const char* model : {"families/bert", "families/t5", "gpt2-tiny"}) {
    const Finished finished = run({"predict", "--model", fixture(model), "--file", "long.txt"});
    CHECK_HAS(finished.err, "at most");
    if (can_measure_memory()) CHECK(finished.peak_bytes < 600e6);
  }
}

TEST_CASE_FIXTURE(Shell, "a long training says first how long it will take") {
  Process training({"bash", "-c", R"(exec "$@" 2>&1)", "bash", LLMX_PROGRAM, "predict", "--text", "the", "--heads",
                    "16", "--d-model", "1024"},
                   environment, folder.path());
  REQUIRE(eventually([&] { return training.output_so_far().ends_with('\n'); }));
  CHECK_HAS(training.output_so_far(), "Training takes about");
}

TEST_SUITE_END();
