// Flies over the map in a real window at 1600 × 900, from the whole model to the digits of one weight and back, and
// prints how long its frames take and how much memory it needed.
//   xvfb-run -s '-screen 0 1600x900x24' build/flight-bench [gpt2|long|wide]
#include <sys/resource.h>

#include <numeric>

#include "app/jobs/session.hpp"
#include "app/map/steering.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/platform/desktop/process.hpp"
#include "app/state/actions.hpp"
#include "app/ui/surface.hpp"
#include "app/views/lesson/chapters.hpp"
#include "app/views/shell/screen.hpp"

using namespace llmx;

namespace {

constexpr const char* kGpt2 = "openai-community/gpt2";
constexpr int kFramesEachWay = 150;

class FlightTimer {
 public:
  explicit FlightTimer(const AppState& start) : session_(start, host_, executor_) {
    session_.settle();
    if (!session_.results().run) throw Error("The model did not open.");
    draw_frame();
  }

  /// As under a turning wheel: each frame moves the camera, and nothing waits for the model.
  void fly(const char* name, Tensor weight, int layer) {
    const MapWorld world(session_.state().scene, *session_.results().run);
    const MapFrame whole = world.frame_of({});
    MapFrame digits = world.frame_of({.part = MapPart::matrix, .head = {layer, 0}, .tensor = weight});
    digits.span = 26;

    std::vector<double> times;
    int behind = 0;
    for (int frame = 1; frame <= 2 * kFramesEachWay; ++frame) {
      const double along = 1 - std::abs(1.0 * frame / kFramesEachWay - 1);
      const auto before = std::chrono::steady_clock::now();
      session_.dispatch(
          steer_camera(session_.results().run.value, [&](const MapFrame&) { return between(whole, digits, along); }));
      draw_frame();
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - before).count());
      behind += static_cast<int>(surface_.is_behind());
    }
    std::ranges::sort(times);
    fmt::print(
        "  to {}: median {:.1f} ms, 99th percentile {:.1f} ms, worst {:.1f} ms; {} of {} over 33 ms; {} lacked a "
        "tile\n",
        name, times[times.size() / 2], times[times.size() * 99 / 100 - 1], times.back(),
        times.end() - std::ranges::upper_bound(times, 33.0), times.size(), behind);
  }

  const Run& run() const { return *session_.results().run; }

 private:
  void draw_frame() {
    surface_.window().poll_events();
    surface_.begin_frame(session_.state(), theme_);
    session_.update();
    surface_.paint(draw_screen({session_.state(), session_.results()}, theme_, surface_.fonts(), surface_.size()));
    surface_.end_frame(theme_);
  }

  Surface surface_{platform::Window::Size{1600, 900}};
  ThreadPool pool_;
  Theme theme_;
  platform::DesktopHost host_{{.hub = HubSettings::from_environment()}};
  ThreadedExecutor executor_{pool_};
  Session session_;
};

AppState state_for(std::string_view name) {
  AppState state = first_state();
  state.scene.screen = MapView();
  if (name == "wide") {
    actions::adopt_recipe(state, {.heads = 128, .d_model = 4096, .d_k = 32});
    state.scene.inputs.model.training = Training::never;
    return state;
  }
  if (name != "gpt2" && name != "long") throw Error("Choose gpt2, long (500 tokens) or wide (128 heads × 4096).");
  actions::change_model(state, kGpt2, false);
  state.scene.inputs.input.origin = TextOrigin::listed;
  if (name == "long") {
    std::vector<TokenId> ids(499);
    std::iota(ids.begin(), ids.end(), 1000);
    state.scene.inputs.input.ids = ids;
  }
  return state;
}

}  // namespace

int main(int argc, char** argv) {
  try {
    platform::tune_allocator(/*kept_megabytes=*/4);  // as the window does
    FlightTimer timer(state_for(argc > 1 ? argv[1] : "gpt2"));
    const Config config = timer.run().config();
    fmt::print("{}, {} tokens\n", timer.run().model->name, timer.run().length());
    timer.fly("W^O", Tensor::w_o, config.depth() * 3 / 4);
    timer.fly("W_1", Tensor::w_in, config.depth() / 3);
    timer.fly("the embedding table", Tensor::embedding_table, 0);

    rusage usage{};
    getrusage(RUSAGE_SELF, &usage);
    const double peak = 1024.0 * usage.ru_maxrss;
    double size = 4.0 * count_parameters(config);  // of a sandbox, were it saved
    for (const auto& [id, bytes] : list_cached_models(HubSettings::from_environment())) {
      if (id == timer.run().model->name) size = bytes;
    }
    fmt::print("  peak memory {:.0f} MB, {:.2f} times the checkpoint's {:.0f} MB\n", peak / 1e6, peak / size,
               size / 1e6);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
