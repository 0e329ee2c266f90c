#include "app/page/page.hpp"

#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>
#include <emscripten/html5.h>
#include <emscripten/proxying.h>
#include <emscripten/threading.h>

#include "app/ui/application.hpp"
#include "core/base/web/page.hpp"

namespace llmx {
namespace {

/// While something moves, is dragged or is being computed.
constexpr std::chrono::milliseconds kMirrorPause{400};

/// The Application, with ticks from the browser's animation frames. While nothing is due, nothing runs. It has a worker
/// to itself or, where there are no threads, shares the page's own with its jobs.
class RunningPage {
 public:
  explicit RunningPage(const Json& start) : host_(start), application_(make_application(start)) {}

  /// From any thread.
  void wake() {
    if (pthread_equal(thread_, pthread_self()) != 0) return request_frame();
    emscripten_proxy_async(
        emscripten_proxy_get_system_queue(), thread_,
        [](void* page) { static_cast<RunningPage*>(page)->request_frame(); }, this);
  }

 private:
  Application make_application(const Json& start) {
    SavedSession saved_session(host_.storage().saved_session);
    AppState state = starting_state(start, host_, saved_session);
    WindowOptions options;
    if (start["reports"]) options.on_report = [](const std::string& report) { ask_page("report", report); };
    Executor& executor = emscripten_is_main_browser_thread() ? static_cast<Executor&>(turns_) : threads_;
    return {std::move(state), std::move(options), std::move(saved_session), host_, executor};
  }

  void request_frame() {
    if (std::exchange(is_frame_due_, true)) return;
    emscripten_request_animation_frame(
        [](double /*time*/, void* page) {
          static_cast<RunningPage*>(page)->tick();
          return false;
        },
        this);
  }

  /// Once the browser has shown the frame.
  void request_turn() {
    const auto take_turn = [](void* address) {
      RunningPage& page = *static_cast<RunningPage*>(address);
      page.is_turn_due_ = false;
      page.turns_.take_turn();
      page.request_frame();
    };
    if (std::exchange(has_jobs_, turns_.has_jobs()) != has_jobs_) ask_page("setWorking", has_jobs_);
    if (has_jobs_ && !std::exchange(is_turn_due_, true)) emscripten_set_timeout(take_turn, 0, this);
  }

  void tick() {
    is_frame_due_ = false;
    emscripten_clear_timeout(timer_);
    try {
      for (const Json& request : ask_page("takeRequests")) {
        if (request["type"] == "press") application_.interaction().press(request["id"], request["direction"]);
        if (request["type"] == "focus") application_.interaction().focus(request["id"]);
        application_.dispatch([&](AppState& state) { carry_out(request, host_, state); });
      }
      application_.window().poll_events();
      double seconds = application_.tick().seconds;
      if ((seconds > 0 && application_.is_settled()) || mirror_pace_.due()) {
        mirror();
        host_.keep_files();
      } else {
        seconds = std::min(seconds, std::chrono::duration<double>(kMirrorPause).count());
      }
      request_turn();
      if (seconds == 0) return request_frame();
      if (std::isfinite(seconds))
        timer_ = emscripten_set_timeout([](void* page) { static_cast<RunningPage*>(page)->request_frame(); },
                                        1000 * seconds, this);
    } catch (const std::exception& error) {
      is_frame_due_ = true;  // for ever, since the frame was left half made
      ask_page("stop",
               fmt::format("LLM Explorer has stopped ({}). Reload the page; your place is kept.", error.what()));
    }
  }

  void mirror() {
    const Words& say = application_.state().words();
    const Scene& scene = application_.state().scene;
    Json screen = {{"html", application_.html()},
                   {"scale", application_.scale()},
                   {"is_settled", application_.is_settled()},
                   {"takes_pinch", scene.shows_map() || scene.shows_lab() || scene.view.enlarged},
                   {"language", say.language}};
    for (const char* name : {"picture", "text_field", "own_tab", "menu", "file"})
      screen["words"][name] = say.plain(std::string("window.") + name);
    if (screen == mirrored_) return;
    ask_page("mirror", screen);
    mirrored_ = std::move(screen);
  }

  pthread_t thread_ = pthread_self();
  platform::PageHost host_;
  ThreadPool pool_;
  ThreadedExecutor threads_{pool_};
  TurnExecutor turns_{pool_};
  Application application_;
  Json mirrored_;
  Throttle mirror_pace_{kMirrorPause};
  bool is_frame_due_ = false, is_turn_due_ = false, has_jobs_ = false;
  int timer_ = 0;
};

}  // namespace

void start_page() {
  emscripten_runtime_keepalive_push();
  try {
    // The page holds its address, for as long as it is open.
    const RunningPage* page = new RunningPage(ask_page("describeStart"));
    ask_page("started", reinterpret_cast<std::uintptr_t>(page));
  } catch (const std::exception& error) {
    ask_page("stop", error.what());
  }
}

extern "C" EMSCRIPTEN_KEEPALIVE void llmx_start_on_this_thread() { start_page(); }

extern "C" EMSCRIPTEN_KEEPALIVE void llmx_wake(void* page) { static_cast<RunningPage*>(page)->wake(); }

}  // namespace llmx
