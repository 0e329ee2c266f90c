#include "app/page/page.hpp"

#include <emscripten/emscripten.h>
#include <emscripten/eventloop.h>
#include <emscripten/html5.h>
#include <emscripten/proxying.h>

#include "app/formats/scene_file.hpp"
#include "app/state/guide.hpp"
#include "app/ui/application.hpp"
#include "app/views/lesson/chapters.hpp"
#include "core/base/web/page.hpp"

namespace llmx {
namespace {

/// The Application, with ticks from the browser's animation frames. While nothing is due, nothing runs.
class RunningPage {
 public:
  explicit RunningPage(const Json& start)
      : host_(start["site"], start["hub"], start["has_storage"]), application_(make_application(start)) {}

  /// From any thread.
  void wake() {
    emscripten_proxy_async(
        emscripten_proxy_get_system_queue(), thread_,
        [](void* page) { static_cast<RunningPage*>(page)->request_frame(); }, this);
  }

 private:
  Application make_application(const Json& start) {
    AppState state = first_state();
    guide::go_to(state, guide::kFirstScreen);  // until there is a place to return to
    state.work.bundle = state.work.shipped = share(read_shipped_models());
    SavedSession saved_session(host_.storage().saved_session);
    saved_session.restore(state, /*place=*/true);
    state.settings.site = start["site"];
    state.settings.own_file_dialog = false;
    state.settings.reduced_motion = state.settings.reduced_motion || start["reduced_motion"];
    guide::play_from(state, kGrowUntil);
    if (!start["has_storage"]) state.notify("messages.nothing_is_kept");
    open_address(start["requests"], host_, state);

    WindowOptions options;
    if (start["reports"]) options.on_report = [](const std::string& report) { ask_page("report", report); };
    return {std::move(state), std::move(options), std::move(saved_session), host_, executor_};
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

  void tick() {
    is_frame_due_ = false;
    emscripten_clear_timeout(timer_);
    try {
      for (const Json& request : ask_page("takeRequests")) {
        if (request["type"] == "press") application_.press(request["id"]);
        application_.dispatch([&](AppState& state) { carry_out(request, host_, state); });
      }
      application_.window().poll_events();
      const double seconds = application_.tick().seconds;
      if (application_.is_at_rest()) mirror_text();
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

  void mirror_text() {
    constexpr std::array kRoleNames = {"", "heading", "paragraph", "news", "button"};
    std::vector<Passage> passages = application_.drawing().passages;
    std::erase_if(passages, [&](const Passage& passage) {
      return passage.role > Role::button;
    });  // the page has no elements for these
    if (passages == mirrored_) return;
    mirrored_ = std::move(passages);
    Json list = Json::array();
    for (const Passage& passage : mirrored_)
      list.push_back({{"kind", kRoleNames.at(static_cast<std::size_t>(passage.role))},
                      {"id", passage.id},
                      {"text", plain_text(passage.text)}});
    ask_page("mirror", list);
  }

  pthread_t thread_ = pthread_self();
  platform::PageHost host_;
  ThreadPool pool_;
  ThreadedExecutor executor_{pool_};
  Application application_;
  std::vector<Passage> mirrored_;
  bool is_frame_due_ = false;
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

extern "C" EMSCRIPTEN_KEEPALIVE void llmx_wake(void* page) { static_cast<RunningPage*>(page)->wake(); }

}  // namespace llmx
