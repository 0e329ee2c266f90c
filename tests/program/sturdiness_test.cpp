// Seeded random use of the real window. LLMX_ACTIONS=20000 makes the long run.
#include <fmt/ranges.h>
#include <csignal>
#include <thread>
#include "core/base/system.hpp"
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("sturdiness");

namespace {

struct RandomUser : Desktop {
  void act() {
    const Json controls = read_json_file(cache / "screen.json")["controls"];
    std::vector<std::string> ids;
    for (const auto& item : controls.items()) {
      // Whatever it saves must stay in its own folder.
      if (item.key() != "chooser/up" && !item.key().starts_with("chooser/entry")) ids.push_back(item.key());
    }
    const bool in_chooser = controls.contains("chooser/accept");
    const int kind = ids.empty() ? 99 : random.below(100);
    if (in_chooser) return xdotool({"key", random.chance(0.5F) ? "Return" : "Escape"});
    if (kind < 40)
      return press(controls[random.pick(ids)], {"click", "--delay", "10", random.chance(0.95F) ? "1" : "3"});
    if (kind < 55)
      return press(controls[random.pick(ids)], {"mousedown", "1", "mousemove_relative", "--", offset(), offset(),
                                                "mousemove_relative", "--", offset(), "0", "mouseup", "1"});
    if (kind < 60)
      return press(controls[random.pick(ids)],
                   {"click", "--repeat", "3", "--delay", "1", random.chance(0.7F) ? "4" : "5"});
    if (kind < 66) return type(random.pick(texts));
    if (kind < 69) return switch_model(controls);
    if (kind < 71) return resize(640 + random.below(640), 360 + random.below(360));
    if (kind < 75) return cancel(controls);
    xdotool({"key", random.pick(keys)});
  }

  void press(const std::vector<double>& rect, const std::vector<std::string>& then) {
    std::vector<std::string> arguments = {"mousemove",
                                          fmt::format("{:.0f}", std::max(0.0, rect[0] + random.unit() * rect[2])),
                                          fmt::format("{:.0f}", std::max(0.0, rect[1] + random.unit() * rect[3]))};
    arguments.insert(arguments.end(), then.begin(), then.end());
    xdotool(arguments);
  }

  std::string offset() { return std::to_string(random.below(120) - 60); }

  void type(const std::string& text) {
    xdotool({"key", "t", "type", "--delay", "1", text});
    if (random.chance(0.8F)) xdotool({"key", "Return"});
  }

  void switch_model(const Json& controls) {
    if (!controls.contains("model")) return;
    press(controls["model"], {"click", "1", "sleep", "0.1", "type", "--delay", "1", random.pick(models)});
    xdotool({"key", "Return"});
  }

  void cancel(const Json& controls) {
    for (const char* id : {"banner/cancel", "training/cancel", "lab/cancel"}) {
      if (controls.contains(id)) return press(controls[id], {"click", "1"});
    }
    xdotool({"key", "Escape"});
  }

  void resize(int width, int height) const {
    xdotool({"windowsize", window, std::to_string(width), std::to_string(height), "windowfocus", window});
  }

  /// Backs out of whatever is open, until the window answers two keys in turn.
  void check_it_answers() {
    for (const int step : {3, 5}) {
      const bool answered = eventually([&] {
        xdotool({"windowfocus", window, "key", "Escape", "key", std::to_string(step), "sleep", "0.1"});
        screen = read_json_file(cache / "screen.json");
        return !app->is_running() ||
               (screen["step"] == step && !screen["presenting"].get<bool>() && !screen["menu"].get<bool>());
      });
      REQUIRE_MESSAGE(app->is_running(), app->wait().err);
      screen.erase("texts");
      REQUIRE_MESSAGE(answered, "the window stays at ", screen.dump());
    }
  }

  /// With the same small model on screen each time.
  double megabytes_at_rest() {
    check_it_answers();
    resize(1280, 720);
    REQUIRE(eventually([&] {
      screen = read_json_file(cache / "screen.json");
      if (screen["model"] == "bert") return true;
      check_it_answers();
      press(screen["controls"]["model"], {"click", "1", "sleep", "0.5", "type", "--delay", "1", "bert"});
      xdotool({"key", "Return", "sleep", "0.5"});
      return false;
    }));
    std::this_thread::sleep_for(std::chrono::seconds(1));
    return app->resident_bytes() / 1e6;
  }

  Random random{41};
  std::vector<std::string> models = {"sandbox",  "sandbox", "bert",  "bert-bare", "distilbert-classifier",
                                     "t5-gated", "qwen3",   "absent"};
  std::vector<std::string> texts = {
      "the keys", "a", " ", "100% ##x %s <b>&\"", "the [MASK] ||| dog", "today , Anna saw that the old boxes", "12"};
  std::vector<std::string> keys = {
      "Escape", "Escape", "Return", "Tab",  "space",  "Right",  "Left", "Up",    "Down", "0", "1", "2", "3",
      "4",      "5",      "6",      "7",    "8",      "h",      "l",    "m",     "u",    "e", "s", "r", "c",
      "d",      "x",      "F5",     "Next", "ctrl+z", "ctrl+y", "plus", "minus", "w",    "w", "p", "f", "Home"};
};

}  // namespace

TEST_CASE_FIXTURE(RandomUser, "random use ends with no crash, no hang and no growth in memory") {
  const int actions = std::stoi(environment_variable("LLMX_ACTIONS").value_or("400"));
  for (const std::string& name : models) {
    if (is_folder(fixture("families/" + name))) fs::copy(fixture("families/" + name), folder / name);
  }
  environment["HOME"] = folder.path();
  make_folders(cache / "state/llm-explorer");
  Json settings = read_json_file(fixture("state-v1.json"));
  settings["own_file_dialog"] = true;
  write_atomically(cache / "state/llm-explorer/state.json", settings.dump());
  if (!open({"--step", "5"}, "1280x720")) return;

  constexpr int kReadings = 10;
  std::vector<double> megabytes;
  for (int done = 1; done <= actions; ++done) {
    act();
    INFO("after ", done, " actions");
    REQUIRE_MESSAGE(app->is_running(), app->wait().err);
    if (done % 50 == 0) check_it_answers();
    if (done % std::max(100, actions / kReadings) == 0) {
      megabytes.push_back(megabytes_at_rest());
      fmt::print(stderr, "After {} actions: {:.0f} MB at rest\n", done, megabytes.back());
    }
  }
  // Caches and the driver's shaders fill up, to some 20 MB more between the halves. One reading may also be far too
  // high, while a job ends. A leak would lift even the lowest of the last ones.
  if (const std::span all(megabytes); can_measure_memory()) {
    constexpr double kMegabytesOfCaches = 40;
    REQUIRE(all.size() >= 4);
    const std::size_t count = std::min<std::size_t>(3, all.size() / 2);
    CHECK(std::ranges::min(all.last(count)) < std::ranges::min(all.first(count)) + kMegabytesOfCaches);
  }
  app->signal(SIGTERM);
  const Finished finished = app->wait();
  CHECK_MESSAGE(finished.status == 0, finished.err);
}

TEST_SUITE_END();
