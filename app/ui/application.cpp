#include "app/ui/application.hpp"

#include <imgui_internal.h>

#include "app/state/presenting.hpp"
#include "app/views/presenter/presenter.hpp"
#include "app/views/report.hpp"
#include "app/views/screen_html.hpp"
#include "app/views/shell/screen.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// ImGui takes a frame or two to settle after an input, as when a menu finds its size.
constexpr int kQuietFramesBeforeSleep = 2;

/// A frame that the processor draws would slow the model down, so under a gain's drag it waits this long for it.
constexpr std::chrono::duration<double> kLongestWaitForModel{0.06};

bool has_input() { return !ImGui::GetCurrentContext()->InputEventsQueue.empty(); }

}  // namespace

Application::Application(AppState state, WindowOptions options, SavedSession saved_session, const Host& host,
                         Executor& executor)
    : options_(std::move(options)),
      saved_session_(std::move(saved_session)),
      executor_(executor),
      surface_(options_.size),
      session_(std::move(state), host, executor),
      files_(session_, executor) {
  const std::string& reason = surface_.shader_failure();
  if (reason.empty()) return;
  session_.dispatch([&](AppState& edited) {
    edited.notify("messages.no_shaders", {{"reason", excerpt(reason.substr(0, reason.find('\n')), 120)}});
  });
}

Application::NextTick Application::tick() {
  if (window().take_close_request()) files_.ask_to_quit();
  const bool is_visible = window().framebuffer().width > 0 && window().framebuffer().height > 0;
  if (is_visible) {
    quiet_frames_ = draw_frame() ? 0 : quiet_frames_ + 1;
  } else {
    files_.update();
    session_.update();
  }
  has_worked_ = has_worked_ || session_.busy();

  if (is_visible && was_skipped_ && !has_input()) return {kLongestWaitForModel.count()};
  // While an animation holds still, nothing is shown, and so the display does not set the pace.
  if (is_visible && quiet_frames_ < kQuietFramesBeforeSleep) return {was_playing_ && !was_presented_ ? 1.0 / 60 : 0};
  if (has_worked_ && !session_.busy() && !interaction_.is_dragging()) {
    session_.host().release_spare_memory();
    has_worked_ = false;
  }
  if (notes_) return {1.01 - std::fmod(seconds_presented(), 1)};
  return is_visible && interaction_.waits_on_clock() ? NextTick{0.45} : NextTick();
}

void Application::dispatch(const Action& action) {
  session_.dispatch(action);
  session_.end_gesture();
}

std::string Application::html() const {
  const bool reads_tooltip = !interaction_.focused().empty() && !interaction_.tooltip().passages.empty();
  return screen_html({session_.state(), session_.results()}, drawing_,
                     reads_tooltip ? interaction_.tooltip().passages.front().text : "");
}

void Application::finish() {
  files_.finish();
  saved_session_.keep(session_.state());
}

bool Application::draw_frame() {
  const bool had_input = has_input();
  const AppState& state = session_.state();
  surface_.begin_frame(state, theme_);
  const bool has_wheel_turned = ImGui::GetIO().MouseWheel != 0;
  if (was_playing_) session_.advance(std::min(ImGui::GetIO().DeltaTime, 0.25F));
  if (const auto dropped = window().take_dropped()) session_.dispatch(open_dropped(*dropped));

  // Input meets the picture that the user saw, and the jobs start on it before the next is drawn.
  const Drawing overlay = interaction_.handle(drawing_, theme_);
  files_.update();
  session_.update();
  was_skipped_ = waits_for_model();
  if (was_skipped_) {
    Surface::skip_frame();
    return has_input();
  }
  theme_ = Theme::of(state.settings.palette);
  const Scale scale = surface_.rescale(state);
  drawing_ = draw_screen({state, session_.results(), interaction_.pointing()}, theme_, surface_.fonts(),
                         surface_.size(), scale.prose);
  paint_screen(overlay);
  was_presented_ = surface_.end_frame(theme_);
  arrange_windows();
  // A place that changes in every frame is saved once it has come to rest.
  if (!interaction_.is_dragging() && !has_wheel_turned && !state.playback.flight) keep_session();
  if (options_.on_report) keep_report();  // last, so that a program which acts on it finds the place saved

  was_playing_ = session_.playing();
  const bool points_at_something = !overlay.elements.empty() || !interaction_.tooltip().elements.empty();
  // A drag needs no frames to settle in, and they would take the processor from the model.
  // What the pointer rests on may have moved, so a change under it gets a second look.
  return ((had_input || (was_presented_ && points_at_something)) && !interaction_.is_dragging()) || was_playing_ ||
         has_input() || interaction_.lags_behind(drawing_) || session_.has_effects() || files_.lags_behind() ||
         surface_.is_behind();
}

void Application::keep_session() {
  const std::string error = saved_session_.keep(session_.state());
  const WeightEdits& weights = session_.state().window.own_weights;
  if (std::exchange(kept_weights_, weights) == weights || weights.empty() || error.empty()) return;
  session_.dispatch([&](AppState& state) { state.complain("messages.weights_not_kept", {{"error", error}}); });
}

bool Application::waits_for_model() {
  const std::shared_ptr<const Run>& run = session_.results().run.value;
  const bool is_new = std::exchange(last_run_, run).lock() != run;
  if (is_new || !run || !surface_.uses_processor() || !interaction_.is_dragging() ||
      run->interventions == session_.state().scene.inputs.interventions) {
    waiting_since_.reset();
    return false;
  }
  const auto now = std::chrono::steady_clock::now();
  if (!waiting_since_) waiting_since_ = now;
  return now - *waiting_since_ < kLongestWaitForModel;
}

void Application::paint_screen(const Drawing& overlay) {
  if (session_.state().presentation.aid != PointerAid::none && !session_.state().presentation.blank) {
    return surface_.paint(with_pointer_aid({drawing_.elements}, session_.state().presentation.aid,
                                           interaction_.pointer(), surface_.size()));
  }
  surface_.paint(drawing_);
  if (!session_.state().presentation.blank) surface_.paint(overlay);
}

void Application::arrange_windows() {
  const AppState& state = session_.state();
  session_.dispatch([](AppState& edited) {
    edited.window.monitors = platform::Window::monitors();
    if (const auto text = std::exchange(edited.window.to_copy, std::nullopt)) ImGui::SetClipboardText(text->c_str());
  });
  window().set_full_screen(state.presentation.is_on && !state.presentation.is_windowed
                               ? std::optional(state.settings.monitor)
                               : std::nullopt);
  window().set_title(state.deck.current
                         ? fmt::format("{}{} – LLM Explorer", state.deck.has_unsaved_changes() ? "• " : "",
                                       utf8::escape_stray_bytes(excerpt(state.deck.current->title, 80)))
                         : "LLM Explorer");
  if (std::exchange(clock_starts_, state.presentation.clock_starts) != state.presentation.clock_starts)
    clock_started_ = std::chrono::steady_clock::now();

  const auto hide_notes = [](AppState& edited) { edited.presentation.shows_notes = false; };
  if (notes_ && notes_->should_close()) session_.dispatch(hide_notes);
  if (!presenting::shows_notes(state)) return notes_.reset();
  try {
    if (!notes_) notes_ = std::make_unique<NotesWindow>(window(), executor_);
    notes_->update(session_, theme_, seconds_presented());
  } catch (const Error& error) {
    session_.dispatch(hide_notes);
    session_.dispatch([&](AppState& edited) { edited.window.notice = {error.what(), true}; });
  }
}

double Application::seconds_presented() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - clock_started_).count();
}

void Application::keep_report() {
  Drawing all = drawing_;
  std::ranges::copy(interaction_.tooltip().elements, std::back_inserter(all.elements));
  if (notes_) std::ranges::copy(notes_->drawing().elements, std::back_inserter(all.elements));
  std::string report = describe_screen(all, surface_.fonts().scale(), session_.state(), session_.results(),
                                       session_.busy() || files_.busy() || (notes_ && notes_->busy()) ||
                                           interaction_.lags_behind(drawing_) || surface_.is_behind(),
                                       interaction_.focused(), interaction_.menu_is_ready());
  if (report != last_report_) options_.on_report(report);
  last_report_ = std::move(report);
}

}  // namespace llmx
