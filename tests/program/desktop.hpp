#pragma once

#include <source_location>

#include "tests/program/program.hpp"

namespace llmx::testing {

/// The real window on an X server of its own, driven with the mouse and the keyboard.
struct Desktop : Program {
  /// False, with a note, where the machine cannot do that.
  bool open(std::vector<std::string> arguments, const std::string& size = "1600x900") {
    if (skip_if(!is_installed("Xvfb") || !is_installed("xdotool"), "the window tests need Xvfb, xdotool and Mesa"))
      return false;
    if (!server || size != screen_size) start_server(size);
    arguments.insert(arguments.end(), {"--size", size, "--report", cache / "screen.json"});
    fs::remove(cache / "screen.json");
    arguments.insert(arguments.begin(), launcher.begin(), launcher.end());
    app = std::make_unique<Process>(arguments, environment, folder.path());
    REQUIRE(eventually([&] { return is_file(cache / "screen.json"); }));
    // Found once: a search fails if another window closes under it.
    window = std::to_string(std::stoul(ask_xdotool({"search", "--sync", "--name", "LLM Explorer$"})));
    xdotool({"windowmove", window, "0", "0", "windowfocus", window});
    return shows([](const Json& now) { return now.contains("head"); });
  }

  /// Without -noreset it starts anew whenever its last client leaves, and drops a program that is just connecting.
  void start_server(const std::string& size) {
    screen_size = size;
    server = std::make_unique<Process>(std::vector<std::string>{"Xvfb", "-displayfd", "1", "-screen", "0", size + "x24",
                                                                "-nolisten", "tcp", "-noreset", "-fbdir", cache.path()},
                                       Environment(), folder.path());
    REQUIRE(eventually([&] { return server->output_so_far().ends_with('\n'); }));
    environment["DISPLAY"] = fmt::format(":{}", std::stoi(server->output_so_far()));
  }

  void xdotool(const std::vector<std::string>& arguments) const { ask_xdotool(arguments); }

  std::string ask_xdotool(std::vector<std::string> arguments) const {
    arguments.insert(arguments.begin(), "xdotool");
    const Finished finished = Process(arguments, environment, folder.path()).wait();
    REQUIRE_MESSAGE(finished.status == 0, finished.err,
                    (app->is_running() ? std::string() : "The app ended: " + app->wait().err));
    return finished.out;
  }

  /// Waits until the jobs are idle and the screen passes the test.
  bool shows(const std::function<bool(const Json&)>& test,
             const std::source_location& caller = std::source_location::current()) {
    INFO("waiting at ", std::string(caller.file_name()), ":", caller.line());
    std::string report;
    const bool seen = eventually([&] {
      // Parsing it again and again would take a processor from the app.
      if (const std::string now = read_bytes(cache / "screen.json"); now != report) screen = Json::parse(report = now);
      return !app->is_running() || (!screen["busy"].get<bool>() && test(screen));
    });
    REQUIRE_MESSAGE(app->is_running(), app->wait().err);
    REQUIRE_MESSAGE(seen, screen["gains"].dump(), " ", screen["text"].dump(), " busy: ", screen["busy"].dump());
    return seen;
  }

  void point_at(const std::string& control, double across = 0.5) {
    shows([&](const Json& now) { return now["controls"].contains(control); });
    const std::vector<double> rect = screen["controls"][control];
    xdotool(
        {"mousemove", fmt::format("{:.0f}", rect[0] + across * rect[2]), fmt::format("{:.0f}", rect[1] + rect[3] / 2)});
  }

  void click(const std::string& control) {
    point_at(control);
    xdotool({"click", "--delay", "1", "1"});
  }

  void drag(const std::string& control, double from, double to) {
    point_at(control, from);
    xdotool({"mousedown", "1"});
    point_at(control, (from + to) / 2);
    point_at(control, to);
    xdotool({"mouseup", "1"});
  }

  /// Types a folder or an id into the model menu.
  void choose_model(const std::string& source) {
    click("model");
    shows([](const Json& now) { return now["menu"].get<bool>(); });
    xdotool({"type", "--delay", "1", source});
    xdotool({"key", "Return"});
  }

  /// Tabs until that control has the focus.
  void focus(const std::string& control) {
    shows([&](const Json& now) { return now["controls"].contains(control); });
    for (int presses = 0; screen.value("focus", "") != control; ++presses) {
      REQUIRE(presses < 200);
      const std::string before = screen.value("focus", "");
      xdotool({"key", "Tab"});
      shows([&](const Json& now) { return now.value("focus", "") != before; });
    }
  }

  std::string text(const std::string& id) const { return screen["texts"].value(id, ""); }

  std::vector<std::string> launcher = {LLMX_PROGRAM};
  Json screen;
  std::string screen_size;
  std::string window;  // its X id
  std::unique_ptr<Process> server, app;
};

}  // namespace llmx::testing
