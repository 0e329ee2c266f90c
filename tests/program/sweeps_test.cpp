#include <fmt/format.h>
#include <csignal>
#include "core/base/table.hpp"
#include "core/base/text_file.hpp"
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("sweeps");

namespace {

struct Sweeper : Program {
  static std::vector<std::string> sweep(const std::string& prompts, std::vector<std::string> more) {
    more.insert(more.begin(), {"sweep", "--model", fixture("sandbox-v1"), "--prompts", prompts});
    return more;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Sweeper,
                  "a killed sweep resumes to the same bytes, and ten times the prompts take little more memory") {
  json({"prompts", "sandbox", "--count", "600", "--out", "few.csv"});
  json({"prompts", "sandbox", "--count", "6000", "--out", "many.csv"});
  const Finished few = run(sweep("few.csv", {"--out", "small.csv"}));
  const Finished many = run(sweep("many.csv", {"--out", "whole.csv", "--per-prompt", "each.csv"}));
  REQUIRE(many.status == 0);
  if (can_measure_memory()) CHECK(many.peak_bytes < few.peak_bytes + 30e6);

  Process killed(command(sweep("many.csv", {"--out", "resumed.csv", "--threads", "1"})), environment, folder.path());
  REQUIRE(eventually([&] { return is_file(folder / "resumed.csv.unfinished"); }));
  killed.signal(SIGKILL);
  killed.wait();
  CHECK_FALSE(is_file(folder / "resumed.csv"));
  CHECK_HAS(run(sweep("many.csv", {"--out", "resumed.csv"})).err, "Resuming");
  CHECK(read_bytes(folder / "resumed.csv") == read_bytes(folder / "whole.csv"));
  CHECK_FALSE(is_file(folder / "resumed.csv.unfinished"));

  const Table table = parse_table(read_text(folder / "whole.csv"), "", "effect");
  for (const char* column :
       {"stack", "layer", "head", "ci_low", "ci_high", "model", "revision", "seed", "app_version", "method"})
    CHECK(table.has(column));
  CHECK(parse_table(read_text(folder / "each.csv"), "", "effect").rows.size() == 6000 * table.rows.size());
}

TEST_CASE_FIXTURE(Program, "a killed scan resumes to the same bytes, in memory that does not grow with the text") {
  const auto scan = [](const std::string& text, std::vector<std::string> more) {
    more.insert(more.begin(),
                {"scan", "--model", fixture("gpt2-tiny"), "--corpus", text, "--damp", "0.1=0", "--passages", "50"});
    return more;
  };
  std::string book;
  for (int line = 0; line < 8000; ++line) book += fmt::format("On page {} the =dog is lazy.\n", line * line);
  write_atomically(folder / "long.txt", book);
  write_atomically(folder / "short.txt", book.substr(0, book.size() / 4));
  const Finished few = run(scan("short.txt", {"--out", "short.html", "--per-token", "each.csv"}));
  const Finished many = run(scan("long.txt", {"--out", "whole.json"}));
  REQUIRE_MESSAGE(many.status == 0, many.err);
  if (can_measure_memory()) CHECK(many.peak_bytes < few.peak_bytes + 5e6);
  CHECK_HAS(few.err, "Only the 50 worst-hit");
  CHECK(parse_table(read_text(folder / "each.csv"), "", "change_of_loss").rows.size() > 50);

  Process killed(command(scan("long.txt", {"--out", "resumed.json"})), environment, folder.path());
  REQUIRE(eventually([&] { return is_file(folder / "resumed.json.unfinished"); }));
  killed.signal(SIGKILL);
  killed.wait();
  CHECK_HAS(run(scan("short.txt", {"--out", "resumed.json"})).err, "another text");
  CHECK_HAS(run(scan("long.txt", {"--out", "resumed.json"})).err, "Resuming");
  CHECK((read_bytes(folder / "resumed.json") == read_bytes(folder / "whole.json")));

  CHECK(json({"render", "--run", "whole.json", "--text", "a dog", "--figure", "losses", "--out",
              "losses.svg"})["width"] > 0);
  CHECK_HAS(run(scan("long.txt", {"--out", "long.txt"})).err, "is what this command reads");
  CHECK_HAS(run({"sweep", "--prompts", "long.txt"}).err, "run scan --corpus long.txt");
}

TEST_CASE_FIXTURE(Sweeper, "shards run by GNU Parallel merge to the whole, and a run's file repeats it") {
  const Json whole = json(sweep("sandbox", {"--ablation", "patch", "--out", "whole.json"}));
  CHECK(whole["prompts"] == 240);
  json({"sweep", "--repeat", "whole.json", "--out", "again.json"});
  CHECK(read_bytes(folder / "again.json") == read_bytes(folder / "whole.json"));
  CHECK_HAS(run(sweep("whole.json", {"--out", "whole.json"})).err, "is what this command reads");
  CHECK(json({"render", "--run", "whole.json", "--figure", "map", "--out", "map.pdf"})["width"] > 0);

  if (skip_if(!is_installed("parallel"), "this needs GNU Parallel")) return;
  std::vector<std::string> line = command(
      sweep("sandbox", {"--ablation", "patch", "--shard", "{}/3", "--out", "part{}.json", ":::", "0", "1", "2"}));
  line.insert(line.begin(), {"parallel", "--quote"});
  environment["HOME"] = cache.path();
  REQUIRE(Process(line, environment, folder.path()).wait().status == 0);
  json({"merge", "part2.json", "part[01].js*", "--out", "merged.json"});
  CHECK(read_bytes(folder / "merged.json") == read_bytes(folder / "whole.json"));
}

TEST_CASE_FIXTURE(Desktop, "in the window, a sweep shows the command's numbers, and is still there after a restart") {
  if (!open({"--model", fixture("sandbox-v1")})) return;
  click("lab");
  click("lab/run");
  shows([](const Json& now) { return now["controls"].contains("lab/largest/0.1"); });
  click("lab/largest/0.1");
  shows([](const Json& now) { return now["head"] == 1; });
  json({"sweep", "--model", fixture("sandbox-v1"), "--prompts", "sandbox", "--bos", "--out", "run.json"});
  CHECK_HAS(text("detail/effect"),
            fmt::format("{:.3f}", std::abs(read_json_file(folder / "run.json")["results"][1]["effect"].get<double>())));
  const std::string effect = text("lab/largest/0.1/value");
  app->signal(SIGKILL);

  open({"--lab", "runs"});
  click("runs/0/show");
  shows([&](const Json& now) { return now["texts"].value("lab/largest/0.1/value", "") == effect; });
}

TEST_SUITE_END();
