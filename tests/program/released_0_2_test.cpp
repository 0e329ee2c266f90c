// What version 0.2 stored and documented; see tests/released/README.md.
#include "tests/program/desktop.hpp"
#include "tests/program/released.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("released_0_2");

namespace {

struct Released02 : Released {
  Released02() : Released("0.2") {}

  Json report_of(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), {"render", "--size", "1600x900", "--out", "a.png", "--report", "a.json"});
    json(arguments);
    return read("a.json");
  }
};

}  // namespace

TEST_CASE_FIXTURE(Released02, "every command of 0.2 still has each of its options") { check_flags(); }

TEST_CASE_FIXTURE(Released02, "every kind of run opens whole, and repeats to its numbers or says that it does not") {
  for (const std::string name : {"sweep", "positions", "paths", "heads", "dose", "prune", "circuit", "uneven-mean",
                                 "score", "estimate", "restore"}) {
    const std::string path = "released/saved/" + name + ".json";
    check_opens_whole(*this, path);
    const Json repeated = json({read(path)["experiment"]["kind"], "--repeat", path});
    const bool has_other_rules = name == "uneven-mean" || name == "score" || name == "estimate";
    CHECK_MESSAGE((repeated["warnings"].dump().find("differs") != std::string::npos) == has_other_rules, name);
  }
}

TEST_CASE_FIXTURE(Released02, "its shards merge, an unfinished sweep goes on, and its outputs may be replaced") {
  json({"merge", "released/saved/shard?.json", "--out", "merged.json"});
  check_json(read("merged.json"), read("released/saved/sweep.json"), /*same_values=*/true, "");
  json({"merge", "released/saved/shard?.csv", "--out", "merged.csv"});
  CHECK(read_text(folder / "merged.csv") == read_text(folder / "released/saved/whole.csv"));

  for (const char* name :
       {"resumed.csv.unfinished", "whole.csv", "each.csv", "weights.json", "trace.safetensors", "ioi.csv"})
    fs::copy_file(folder / "released/saved" / name, folder / name);
  const auto sweep = [&](const char* out) {
    return run({"sweep", "--model", "fixtures/sandbox-v1", "--prompts", "sandbox", "--position", "last", "--site", "q",
                "--per-prompt", "each.csv", "--out", out});
  };
  CHECK_HAS(sweep("resumed.csv").err, "Resuming at 27%");
  CHECK(sweep("whole.csv").status == 0);
  check_csv(read_text(folder / "resumed.csv"), read_text(folder / "whole.csv"));

  json({"weights", "--model", "fixtures/gpt2-tiny", "--out", "weights.json"});
  check_json(read("weights.json"), read("released/saved/weights.json"), /*same_values=*/true, "");
  json({"trace", "--model", "fixtures/gpt2-tiny", "--text", "the", "--out", "trace.safetensors"});
  json({"prompts", "ioi", "--count", "4", "--seed", "3", "--out", "ioi.csv"});
  CHECK(read_text(folder / "ioi.csv") == read_text(folder / "released/saved/ioi.csv"));
}

TEST_CASE_FIXTURE(Released02, "its sandbox, scene, deck and screen report hold what they did") {
  forget_sandboxes();
  check_json(json({"eval", "--model", "released/saved/sandbox"}), read("released/saved/sandbox.skills.json"), true, "");

  Json stored = read("released/saved/screen.json");
  const Json slide = report_of({"--scene", "released/saved/deck.json", "--slide", "3"});
  const Json scene = report_of({"--scene", "released/saved/scene.json"});
  for (const char* field : {"model", "text", "step", "beat", "head", "gains", "edits", "prediction"}) {
    check_json(slide[field], stored[field], /*same_values=*/true, field);
    check_json(scene[field], stored[field], /*same_values=*/true, field);
  }

  report_of({"--scene", "released/saved/deck.json", "--slide", "4"});
  CHECK_FALSE(fs::exists(sandboxes()));  // nothing was trained

  CHECK(json({"deck", "--scene", "released/saved/deck.json", "--check", "--out", "deck.json"})["ready"] == true);
  Json deck = read("released/saved/deck.json");
  deck["scenes"][1]["slide"]["picture"].erase("data");  // which is stored anew, without metadata
  for (Json& each : deck["scenes"]) {
    if (each.contains("scene")) each["scene"]["beat"] = each["scene"]["beat"] == 3 ? "project" : "heads";  // now by id
  }
  check_json(read("deck.json"), deck, /*same_values=*/true, "");
}

TEST_CASE_FIXTURE(Released02, "a lesson folder with every entry opens, and its words are shown") {
  const auto texts_at = [&](std::vector<std::string> place) {
    place.insert(place.end(), {"--lesson", "released/lesson"});
    return report_of(place)["texts"].dump();
  };
  CHECK_HAS(texts_at({"--model", "fixtures/sandbox-v1", "--beat", "project"}), "step5.project.text");
  CHECK_HAS(texts_at({"--stop", "3"}), "path.tokens.text");
}

TEST_CASE_FIXTURE(Desktop, "the state folder of 0.2 gives back its session, its run, its prompts and its draft") {
  make_folders(cache / "state");
  fs::copy(fixture("../released/0.2/state"), cache / "state" / "llm-explorer", fs::copy_options::recursive);
  if (!open({})) return;
  shows([](const Json& now) { return now["model"] == "worked" && now["edits"] == 1 && now["gains"]["0.0"] == 0; });
  app.reset();
  open({"--lab", "runs"});
  click("runs/0/show");
  click("lab/prompts");
  click("lab/Prompts");
  shows([](const Json& now) { return now["menu"].get<bool>(); });
  xdotool({"key", "--delay", "200", "Up", "Return"});
  shows([](const Json& now) { return now["texts"].value("prompts/0/answer/text", "") == "hld"; });
  const fs::path draft = *fs::directory_iterator(fixture("../released/0.2/state/drafts"));
  CHECK(json({"deck", "--scene", draft})["scenes"][0]["title"] == "Never saved");
}

TEST_SUITE_END();
