// Plays every beat, or with "path" every stop of the guided path, in a real window at 1600 × 900. Prints how long the
// frames take.
//   xvfb-run -s '-screen 0 1600x900x24' build/frame-bench [MODEL | path]

#include <fmt/format.h>

#include "app/jobs/session.hpp"
#include "app/platform/desktop/desktop_host.hpp"
#include "app/state/guide.hpp"
#include "app/ui/surface.hpp"
#include "app/views/lesson/chapters.hpp"
#include "app/views/shell/screen.hpp"

using namespace llmx;

namespace {

void time_frames(const std::string& source) {
  Surface surface(platform::Window::Size{1600, 900});
  ThreadPool pool;
  const Theme theme;
  AppState start = first_state();
  if (source != "path") actions::change_model(start, source, source == kSandboxSource);
  const platform::DesktopHost host({.hub = HubSettings::from_environment()});
  ThreadedExecutor executor(pool);
  Session session(start, host, executor);
  const Lesson& lesson = *start.lesson;

  std::vector<double> all;
  const auto play = [&](std::string_view name, int frames, const std::function<void(AppState&, float)>& seek) {
    std::vector<double> times;
    for (int frame = 1; frame <= frames; ++frame) {
      session.dispatch([&](AppState& state) { seek(state, 1.0F * frame / frames); });
      session.settle();
      const auto before = std::chrono::steady_clock::now();
      surface.window().poll_events();
      surface.begin_frame(session.state(), theme);
      surface.paint(draw_screen({session.state(), session.results()}, theme, surface.fonts(), surface.size()));
      surface.end_frame(theme);
      times.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - before).count());
    }
    std::ranges::sort(times);
    fmt::print("{:12} median {:5.1f} ms, worst {:5.1f} ms; {} over 16 ms\n", name, times[times.size() / 2],
               times.back(), times.end() - std::ranges::upper_bound(times, 16.0));
    append(all, times);
  };
  for (int stop = 0; source == "path" && stop < std::ssize(lesson.stops()); ++stop) {
    if (lesson.stops()[stop].is_index()) continue;
    session.dispatch(Action(guide::go_to, stop));
    play(lesson.stops()[stop].id, static_cast<int>(60 * kSecondsPerStop),
         [](AppState& state, float time) { state.guide.time = time; });
  }
  for (auto rest = lesson.next_rest(lesson.start_of(kFirstStep)); source != "path" && rest;
       rest = lesson.next_rest(*rest))
    play(rest->beat, 60, [&](AppState& state, float time) { state.scene.moment = lesson.within(*rest, time); });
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
