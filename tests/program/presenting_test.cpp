#include <fmt/ranges.h>
#include <csignal>
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("presenting");

TEST_CASE_FIXTURE(Desktop, "a shipped deck is presented by key presses alone, with the network off") {
  forget_sandboxes();
  if (!open({"--scene", "attention-10"}, "1024x768")) return;
  xdotool({"key", "F5", "key", "n"});
  shows([](const Json& now) { return now["presenting"] == true && now["texts"].contains("notes/clock"); });
  CHECK_HAS(text("notes/text/0"), "Every number");
  CHECK(text("preview/presenter/title") == "A puzzle: which word comes next?");

  const Json deck = read_json_file(fs::path(LLMX_SOURCE_DIR) / "assets/decks/attention-10.json");
  const std::array<const char*, 4> keys = {"Next", "Right", "space", "Down"};
  std::vector<std::string> words;
  for (std::size_t scene = 0, presses = 0; scene < deck["scenes"].size(); ++scene) {
    const Json& slide = deck["scenes"][scene];
    for (std::size_t clicks = 0; clicks <= slide.value("clicks", Json::array()).size(); ++clicks, ++presses) {
      if (presses > 0) xdotool({"key", keys.at(presses % keys.size())});
      const Json gains = clicks > 0 ? slide["clicks"][clicks - 1].value("gains", Json()) : Json();
      shows([&](const Json& now) {
        return now["deck"] == Json{{"scene", scene + 1}, {"clicks", clicks}} &&
               (gains.is_null() || now["gains"] == gains);
      });
      CHECK(text(slide.contains("slide") ? "presenter/title/0" : "presenter/title") ==
            slide["title"].get<std::string>());
      if (slide["title"] == "Training finds such heads by itself") words.push_back(text("prediction0/token"));
    }
  }
  CHECK(fmt::to_string(fmt::join(words, "|")) == "were||was|were");  // the choices stand in for the open answer
  CHECK_FALSE(fs::exists(sandboxes()));                              // nothing was trained

  xdotool({"key", "b"});
  shows([](const Json& now) { return now["controls"].empty(); });
  xdotool({"key", "Next", "key", "5"});
  shows([](const Json& now) { return now["deck"]["scene"] == 6 && now["model"] == "worked"; });
  xdotool({"key", "m", "key", "t"});
  shows([](const Json& now) {
    return now["deck"]["scene"] == 6 && now["gains"].size() == 1 && now["controls"].contains("type");
  });
  xdotool({"type", "the dogs"});
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["text"] == "the dogs" && !now["controls"].contains("type"); });
  xdotool({"key", "r"});
  shows([&](const Json& now) { return now["gains"].empty() && now["text"] == deck["scenes"][5]["scene"]["text"]; });

  // The digits after G are a scene's number, however fast they come.
  xdotool({"type", "--delay", "0", "g10"});
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["deck"]["scene"] == 10 && now["view"] == "slide"; });
  xdotool({"key", "o"});
  shows([](const Json& now) { return now["controls"].contains("overview/scene7"); });
  xdotool({"key", "Up", "key", "Return"});
  shows([](const Json& now) { return now["deck"]["scene"] == 6; });
  xdotool({"key", "d", "key", "n"});  // on one monitor, the notes lie over the slide
  shows([](const Json& now) { return !now["texts"].contains("notes/clock"); });
  drag("marks", 0.3, 0.6);
  shows([](const Json& now) { return now["marks"] == 1; });
  xdotool({"key", "Prior", "key", "z", "key", "Escape"});
  shows([](const Json& now) {
    return now["marks"] == 0 && now["deck"]["scene"] == 5 && !now["controls"].contains("marks");
  });
  CHECK(screen["presenting"] == true);
  xdotool({"key", "Escape"});
  shows([](const Json& now) { return now["presenting"] == false; });
}

TEST_CASE_FIXTURE(Desktop,
                  "with the keyboard alone a deck is begun, outlives a kill, is saved, and a figure is exported") {
  if (!open({"--model", fixture("sandbox-v1"), "--text", "the keys"})) return;
  xdotool({"key", "d"});
  focus("deck/add");
  xdotool({"key", "Return"});
  focus("deck/notes");
  xdotool({"key", "Return"});
  shows([](const Json& now) { return !now["controls"].contains("deck/notes"); });
  xdotool({"type", "Say 100% <b>"});
  xdotool({"key", "Escape"});
  shows([](const Json& now) { return now["texts"].value("deck/notes/text/0", "") == "Say 100% <b>"; });
  app->signal(SIGKILL);

  open({});
  shows([](const Json& now) { return now["texts"].value("deck/notes/text/0", "") == "Say 100% <b>"; });
  CHECK(text("deck/heading") == "DECK · NOT SAVED");
  xdotool({"key", "ctrl+s"});
  shows([](const Json& now) { return now["controls"].contains("chooser/accept"); });
  xdotool({"type", "my talk"});
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["texts"]["deck/heading"] == "DECK"; });
  CHECK(read_json_file(folder / "my talk.json")["scenes"][0]["notes"] == "Say 100% <b>");

  xdotool({"key", "ctrl+e"});
  focus("export/svg");
  xdotool({"key", "Return"});
  focus("export/go");
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["controls"].contains("chooser/accept"); });
  xdotool({"type", "figure"});
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["texts"].value("banner/text/0", "").starts_with("Exported"); });
  json({"render", "--scene", "my talk.json", "--figure", "stage", "--out", "same.svg"});
  CHECK(read_bytes(folder / "figure.svg") == read_bytes(folder / "same.svg"));

  focus("pattern0");
  xdotool({"key", "Up", "key", "Right", "key", "Return"});
  shows([](const Json& now) { return now["texts"].contains("inspector/result"); });
  CHECK_HAS(text("inspector/place/0"), "query “the”, key “the”");
}

TEST_SUITE_END();
