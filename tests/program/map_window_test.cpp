// The map in the real window, and the shaders that draw it.
#include "tests/program/desktop.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("map_window");

TEST_CASE_FIXTURE(Desktop,
                  "a first start trains nothing, and turning a head down changes the word there and on the map") {
  forget_sandboxes();
  if (!open({}, "1366x768")) return;
  CHECK(screen["stop"]["id"] == "start");
  drag("gain0", 0.5, 0);
  shows([](const Json& now) { return now["gains"] == Json{{"0.0", 0}} && now["stop"]["arriving"] == false; });
  CHECK(text("prediction0/value") == text("prediction1/value"));
  CHECK_FALSE(fs::exists(sandboxes()));

  click("tab-explore");
  shows([](const Json& now) { return now["texts"].value("size/state", "") == "trained" && now["beat"] == "project"; });
  for (const char* control : {"size/heads", "size/d_model", "pattern3", "w_o3", "gain3"})
    CHECK(screen["controls"].contains(control));
  click("tab-map");
  shows([](const Json& now) { return now["view"] == "map" && now["map"]["flying"] == false; });
  const std::string sentence = screen["text"];
  const std::string head = "0." + screen["head"].dump();
  const std::string before = text("prediction0/token");

  drag("map/gain" + head, 0.5, 0);
  shows([&](const Json& now) { return now["gains"] == Json{{head, 0}}; });
  CHECK(text("prediction0/token") != before);
  CHECK(" " + text("prediction0/token") ==
        json({"predict", "--text", sentence, "--damp", head + "=0"})["top"][0]["token"].get<std::string>());

  // Left alone, no thread wakes at all.
  const auto is_left_alone = [&] {
    xdotool({"mousemove", "0", "0"});
    return eventually([&] {
      const long sleeps = app->sleeps();
      std::this_thread::sleep_for(std::chrono::seconds(1));
      return app->sleeps() == sleeps;
    });
  };
  CHECK(is_left_alone());

  click("tab-guide");
  shows([](const Json& now) { return now.contains("stop") && now["stop"]["arriving"] == false; });
  CHECK(is_left_alone());
}

TEST_CASE_FIXTURE(Desktop, "the wheel and the keys steer the camera, and a step's number leads into that step") {
  if (!open({"--map", "--model", fixture("sandbox-v1"), "--text", "the key"}, "1366x768")) return;
  const auto rests_at = [&](const char* part) {
    shows([&](const Json& now) { return now["map"]["at"] == part && now["map"]["flying"] == false; });
  };
  point_at("map/w_o@0");
  xdotool({"click", "--repeat", "22", "--delay", "20", "4"});
  rests_at("w_o");
  shows([](const Json& now) { return now["texts"].dump().find("/digits") != std::string::npos; });
  xdotool({"key", "Home"});
  rests_at("whole");

  xdotool({"key", "p"});
  shows([](const Json& now) { return now["texts"].contains("map/traveller"); });
  click("map/step6");
  shows([](const Json& now) { return now["view"] == "lesson" && now["step"] == 6; });
  xdotool({"key", "w"});
  shows([](const Json& now) { return now["view"] == "map"; });
}

TEST_CASE("every shader is also valid for WebGL 2") {
  if (skip_if(!is_installed("glslangValidator"), "checking the shaders needs glslangValidator")) return;
  const TemporaryFolder folder;
  int checked = 0;
  for (const fs::path& shader : fs::directory_iterator(fs::path(LLMX_SOURCE_DIR) / "shaders")) {
    for (const char* definitions : {"", "#define ATTENTION\n"}) {
      const std::string name = shader.filename();
      write_atomically(folder / name, fmt::format("#version 300 es\n{}{}", definitions, read_bytes(shader)));
      const Finished finished = Process({"glslangValidator", name}, Environment(), folder.path()).wait();
      CHECK_MESSAGE(finished.status == 0, finished.out);
      ++checked;
    }
  }
  CHECK(checked >= 10);
}

TEST_SUITE_END();
