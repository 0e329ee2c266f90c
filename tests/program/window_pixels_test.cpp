// The real window shows what render draws, also where only some tiles were redrawn.
#include "tests/program/desktop.hpp"
#include "tests/program/pictures.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("window_pixels");

namespace {

/// A heatmap's cell may end exactly on a pixel's centre, and drivers differ in which cell gets that pixel.
Matrix difference_within_a_pixel(const Matrix& seen, const Matrix& expected) {
  Matrix least = (seen - expected).cwiseAbs();
  auto inner = least.block(1, 3, seen.rows() - 2, seen.cols() - 6);
  for (const Index down : {0, 1, 2}) {
    for (const Index right : {0, 3, 6})
      inner = inner.cwiseMin(
          (seen.block(1, 3, inner.rows(), inner.cols()) - expected.block(down, right, inner.rows(), inner.cols()))
              .cwiseAbs());
  }
  return least;
}

struct Screenshots : Desktop {
  /// Drivers round differently, so a pixel may be off by a little, and a few by more.
  void check_against(std::vector<std::string> options,
                     const std::source_location& caller = std::source_location::current()) {
    INFO("at line ", caller.line());
    options.insert(options.begin(), scene.begin(), scene.end());
    options.insert(options.begin(), {"render", "--size", "1280x720", "--out", "expected.png"});
    json(options);
    const Matrix expected = read_png(folder / "expected.png");
    Index differing = 0;
    eventually([&] {
      Matrix difference = difference_within_a_pixel(read_xwd(cache / "Xvfb_screen0"), expected);
      difference.topRightCorner(44, 3 * 110).setZero();    // Undo and Redo, which render never lights
      difference.bottomRightCorner(16, 3 * 16).setZero();  // the mouse pointer
      differing = (difference.array() > 24).count();
      return differing < 30;
    });
    CHECK(differing < 30);
  }

  bool open_with(std::vector<std::string> options) {
    options.insert(options.begin(), scene.begin(), scene.end());
    return open(options, "1280x720");
  }

  void press(const std::string& key) { xdotool({"mousemove", "1279", "719", "key", key}); }

  std::vector<std::string> scene = {"--model", fixture("sandbox-v1"), "--text", "today , the keys",
                                    "--bos",   "--reduced-motion"};
};

}  // namespace

TEST_CASE_FIXTURE(Screenshots, "the window's pixels are those of render, after whole and partial redraws") {
  if (!open_with({"--step", "5"})) return;
  press("Escape");
  check_against({});

  press("m");
  check_against({"--damp", "0.0=0"});

  // A tooltip and a menu come and go, and must leave nothing behind.
  point_at("w_o0");
  click("menu");
  shows([](const Json& now) { return now["menu"].get<bool>(); });
  press("Escape");
  check_against({"--damp", "0.0=0"});

  press("Right");
  check_against({"--damp", "0.0=0", "--beat", "sum"});
  press("4");
  check_against({"--damp", "0.0=0", "--step", "4"});
}

TEST_CASE_FIXTURE(Screenshots, "so are those of the map, far and near") {
  if (!open_with({"--map", "--at", "mixing"})) return;
  press("m");
  check_against({"--map", "--at", "mixing", "--damp", "0.0=0"});
  press("Home");
  check_against({"--map", "--damp", "0.0=0"});
}

TEST_CASE_FIXTURE(Screenshots, "a driver that cannot compile the shaders gets the same picture, and a note") {
  environment.merge(Environment{{"MESA_GL_VERSION_OVERRIDE", "3.3"}, {"MESA_GLSL_VERSION_OVERRIDE", "130"}});
  if (!open_with({"--step", "5"})) return;
  CHECK_HAS(text("banner/text/0"), "cannot compile the shaders");
  click("banner/close");
  shows([](const Json& now) { return !now["controls"].contains("banner/close"); });
  press("Escape");
  press("m");
  check_against({"--damp", "0.0=0"});
}

TEST_CASE_FIXTURE(Desktop, "a tooltip under a resting pointer follows a result that arrives later") {
  // The pointer starts in the middle, on the matrix. Once the sandbox is trained, another sentence takes the first
  // one's place.
  if (!open({"--beat", "stack"}, "1366x768")) return;
  shows([](const Json& now) {
    const std::string tooltip = now["texts"].value("tooltip/text/0", "");
    if (tooltip.find("“") == std::string::npos) return false;
    const std::size_t start = tooltip.find("“") + std::string_view("“").size();
    return now["text"].get<std::string>().find(tooltip.substr(start, tooltip.find("”") - start)) != std::string::npos;
  });
}

TEST_CASE_FIXTURE(Desktop, "an idle window on two cores holds few threads, even after presenting with notes") {
  if (!open({"--scene", "attention-10", "--present", "--threads", "2"})) return;
  xdotool({"key", "n", "key", "Next"});
  shows([](const Json& now) { return now["texts"].contains("notes/clock"); });
  // The graphics driver's threads have names of their own.
  CHECK(eventually([&] { return std::ranges::count(app->thread_names(), "llm-explorer") <= 12; }));
}

TEST_SUITE_END();
