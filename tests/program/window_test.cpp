#include <csignal>

#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("window");

TEST_CASE_FIXTURE(Desktop,
                  "dragging a gain changes the top word to what predict --damp gives, and undo brings it back") {
  if (!open({"--step", "5"})) return;
  shows([](const Json& now) { return now["texts"].contains("skill/agreement/value"); });
  const std::string sentence = screen["text"];
  const std::string head = "0." + screen["head"].dump();
  const std::string before = text("prediction0/token");
  CHECK(" " + before == json({"predict", "--text", sentence})["top"][0]["token"].get<std::string>());

  drag("gain" + screen["head"].dump(), 0.5, 0);
  shows([&](const Json& now) { return now["gains"] == Json{{head, 0}}; });
  const Json damped = json({"predict", "--text", sentence, "--damp", head + "=0"})["top"][0];
  CHECK(text("prediction0/token") != before);
  CHECK(" " + text("prediction0/token") == damped["token"].get<std::string>());
  CHECK(text("prediction0/value") == fmt::format("{:.0f}%", 100 * damped["probability"].get<double>()));
  CHECK(text("skill/agreement/value") ==
        fmt::format("{:.0f}%", 100 * json({"eval", "--damp", head + "=0"})["skills"]["agreement"].get<double>()));

  xdotool({"key", "ctrl+z"});
  shows([](const Json& now) { return now["gains"].empty(); });
  CHECK(text("prediction0/token") == before);

  // Left alone, no thread wakes at all.
  CHECK(eventually([&] {
    const long sleeps = app->sleeps();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return app->sleeps() == sleeps;
  }));
  for (int repeat = 0; repeat < 2; ++repeat) {  // as `timeout` does
    app->signal(SIGTERM);
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  CHECK(app->wait().status == 0);
  CHECK(fs::is_empty(folder.path()));
}

TEST_CASE_FIXTURE(Desktop, "a text box obeys Esc and Enter in every frame of its opening") {
  if (!open({"--model", fixture("sandbox-v1"), "--text", "the key"}, "1280x720")) return;
  // ImGui takes a key's presses a frame apart. With the program stopped meanwhile, each Shift is two frames' delay.
  const auto in_one_burst = [&](int shifts, const std::vector<std::string>& last) {
    std::vector<std::string> keys = {"key", "t"};
    keys.insert(keys.end(), shifts, "shift");
    keys.insert(keys.end(), last.begin(), last.end());
    app->signal(SIGSTOP);
    xdotool(keys);
    app->signal(SIGCONT);
  };
  for (int shifts = 0; shifts < 4; ++shifts) {
    CAPTURE(shifts);
    in_one_burst(shifts, {"Escape", "shift", "shift", std::to_string(1 + shifts)});
    shows([&](const Json& now) { return now["step"] == 1 + shifts; });
    const std::string letter(1, static_cast<char>('a' + shifts));
    in_one_burst(shifts, {letter, "Return"});
    shows([&](const Json& now) { return now["text"] == letter && now["texts"]["type/label"] != "Done"; });
  }
}

TEST_CASE_FIXTURE(Desktop, "a key keeps a modifier that is let go in the same frame") {
  if (!open({"--model", fixture("sandbox-v1"), "--text", "the key"}, "1280x720")) return;
  const auto chord = [&](const std::string& modifier, const std::string& key) {
    xdotool({"keydown", modifier, "sleep", "1"});
    app->signal(SIGSTOP);
    xdotool({"keydown", key, "keyup", modifier, "keyup", key});
    app->signal(SIGCONT);
  };
  xdotool({"key", "m"});
  shows([](const Json& now) { return now["gains"].size() == 1; });
  chord("ctrl", "z");
  shows([](const Json& now) { return now["gains"].empty(); });

  xdotool({"key", "Tab"});
  shows([](const Json& now) { return !now.value("focus", "").empty(); });
  const std::string first = screen["focus"];
  xdotool({"key", "Tab"});
  shows([&](const Json& now) { return now["focus"] != first; });
  chord("shift", "Tab");
  shows([&](const Json& now) { return now["focus"] == first; });
}

TEST_CASE_FIXTURE(Desktop, "at a scale of 1.5 clicks land, typing is not a shortcut, and errors keep what was there") {
  if (!open({"--step", "5", "--model", fixture("sandbox-v1"), "--text", "the key"}, "2400x1350")) return;
  click("head1/mute");
  shows([](const Json& now) { return now["gains"] == Json{{"0.1", 0}}; });

  click("type");
  shows([](const Json& now) { return now["texts"]["type/label"] == "Done"; });
  xdotool({"key", "ctrl+v", "type", "Mrs 100% ##x %s"});  // the clipboard is empty
  xdotool({"key", "Return"});
  shows([](const Json& now) { return now["text"] == "Mrs 100% ##x %s" && now["controls"].contains("strip"); });
  CHECK(screen["gains"] == Json{{"0.1", 0}});
  CHECK(screen["controls"].contains("banner/gpt2"));

  click("banner/gpt2");  // which is not in this empty cache, and the network is off
  shows([](const Json& now) { return now["controls"].contains("banner/close"); });
  CHECK_HAS(text("banner/text/0"), "not in the cache");
  CHECK(screen["model"] == fixture("sandbox-v1").string());
  CHECK(screen["gains"] == Json{{"0.1", 0}});

  xdotool({"windowsize", window, "1280", "720"});
  shows([](const Json& now) { return now["controls"]["menu"][0] < 1280; });
  xdotool({"key", "r"});
  shows([](const Json& now) { return now["gains"].empty(); });
}

TEST_CASE_FIXTURE(Desktop, "dragging a size makes another model, and a large one waits for its Train button") {
  if (!open({"--step", "5", "--damp", "0.1=0.5"})) return;
  drag("size/d_model", 0.35, 0.68);
  shows([](const Json& now) { return now["controls"].contains("train"); });
  CHECK(text("size/state") == "untrained");
  CHECK(text("w_o/shape") == fmt::format("{0} × {0}", text("size/d_model/value")));
  CHECK(screen["gains"].empty());

  click("banner/undo");
  shows([](const Json& now) { return now["gains"] == Json{{"0.1", 0.5}} && now["texts"]["size/state"] == "trained"; });
  CHECK(text("w_o/shape") == "64 × 64");
}

TEST_CASE_FIXTURE(Desktop, "the next start returns to where the learner was") {
  if (!open({})) return;
  click("tab-explore");
  shows([](const Json& now) { return now["texts"].value("size/state", "") == "trained"; });
  xdotool({"key", "m", "key", "6"});
  shows([](const Json& now) { return now["step"] == 6 && now["gains"].size() == 1; });
  const Json left = screen;
  app.reset();

  open({});
  CHECK(screen["step"] == 6);
  CHECK(screen["gains"] == left["gains"]);
  CHECK(screen["text"] == left["text"]);
  CHECK(screen["view"] == "lesson");
}

TEST_SUITE_END();
