// Plays every beat in a real window at 1600 × 900 and prints how long its frames take.
//   xvfb-run -s '-screen 0 1600x900x24' build/frame-bench [MODEL]

#include <fmt/format.h>

#include "app/jobs/session.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/ui/surface.hpp"
#include "app/views/lesson/chapters.hpp"
#include "app/views/shell/screen.hpp"

using namespace llmx;

namespace {

void time_frames(const std::string& source) {
  constexpr int kFramesPerBeat = 60;
  Surface surface(platform::Window::Size{1600, 900});
  ThreadPool pool;
  const Theme theme;
  AppState start = first_state();
  actions::change_model(start, source, source == kSandboxSource);
  const platform::DesktopHost host({.hub = HubSettings::from_environment()});
  ThreadedExecutor executor(pool);
  Session session(start, host, executor);
  const Lesson& lesson = *start.lesson;

  std::vector<double> all;
  for (auto rest = lesson.next_rest(lesson.start_of(kFirstStep)); rest; rest = lesson.next_rest(*rest)) {
    std::vector<double> times;
    for (int frame = 1; frame <= kFramesPerBeat; ++frame) {
      const Moment moment = lesson.within(*rest, 1.0F * frame / kFramesPerBeat);
      session.dispatch([&](AppState& state) { state.scene.moment = moment; });
      session.settle();
      const auto before = std::chrono::steady_clock::now();
      surface.window().poll_events();
      surface.begin_frame(session.state(), theme);
      surface.paint(draw_screen({session.state(), session.results()}, theme, surface.fonts(), surface.size()));
      surface.end_frame(theme);
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - before).count());
    }
    std::ranges::sort(times);
    fmt::print("step {} beat {}: median {:5.1f} ms, worst {:5.1f} ms\n", rest->step, rest->beat,
               times[times.size() / 2], times.back());
    all.insert(all.end(), times.begin(), times.end());
  }
  std::ranges::sort(all);
  fmt::print("{} frames: median {:.1f} ms, 99th percentile {:.1f} ms, worst {:.1f} ms; {} over 33 ms\n", all.size(),
             all[all.size() / 2], all[all.size() * 99 / 100], all.back(),
             all.end() - std::ranges::upper_bound(all, 33.0));
}

}  // namespace

int main(int argc, char** argv) {
  try {
    time_frames(argc > 1 ? argv[1] : kSandboxSource);
    return 0;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
