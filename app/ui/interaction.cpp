#include "app/ui/interaction.hpp"

#include <imgui.h>

#include "app/ui/keyboard.hpp"
#include "app/views/shell/screen.hpp"

namespace llmx {
namespace {

constexpr double kTooltipDelay = 0.4;
constexpr float kDragThreshold = 4, kFingerDragThreshold = 10, kShortestSwipe = 60;

}  // namespace

Drawing Interaction::handle(const Drawing& drawing, const Theme& theme) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::Begin("screen", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  waits_on_clock_ = ImGui::GetIO().WantTextInput;
  Canvas overlay(surface_.fonts(), theme);
  const bool typing = text_entry_->is_typing();
  pointing_ = {};
  tooltip_ = {};
  if (!menu_.is_open()) {
    if (!typing) handle_focus(drawing, overlay);
    for (const Control& control : drawing.controls) {
      if (control.on_paste && !typing && ImGui::IsKeyChordPressed(ImGuiMod_Ctrl | ImGuiKey_V)) paste(control);
    }
    handle_keys(typing);
  }
  handle_press(drawing);
  reveal_news(drawing);
  text_entry_->handle(drawing.text_box, theme);
  if (typing && ImGui::IsKeyPressed(ImGuiKey_Tab)) {
    session_.end_gesture();
    session_.dispatch(next_field(session_.state(), session_.results(), drawing, ImGui::GetIO().KeyShift ? -1 : 1));
  }
  if (drawing.text_box) show_shaped_text(*drawing.text_box, theme);
  handle_pointer(drawing, overlay);
  session_.dispatch(menu_.show(surface_, theme));
  if (!held_ && !text_entry_->is_typing()) session_.end_gesture();
  ImGui::End();
  return std::move(overlay.drawing);
}

void Interaction::handle_keys(bool typing) {
  const auto commands = [&] { return active_commands(session_.state(), session_.results()); };
  const auto perform = [&](const Action& action) {
    session_.dispatch(action);
    const Presentation& room = session_.state().presentation;
    pointer_rests_ = room.is_on && room.aid != PointerAid::pen && room.aid != PointerAid::highlighter;
  };
  // Each character may change what the next one means, as G does for a digit.
  for (const std::string& key : typing ? std::vector<std::string>() : typed_keys()) {
    for (const Command& command : commands()) {
      if (contains(command.keys, key)) perform(command.action);
    }
  }
  std::ranges::for_each(
      pressed_commands(commands(), {focus_.has_control(), typing, session_.state().presentation.is_on}), perform);
}

void Interaction::reveal_news(const Drawing& drawing) {
  std::string news;
  for (const Passage& passage : drawing.passages) {
    if (passage.role != Role::news) continue;
    news += passage.text;
    const auto place = std::ranges::find(drawing.controls, passage.id, &Control::id);
    // One that was there when its page opened must not hide the page's start.
    if (place != drawing.controls.end() && has_answered_ && news_.find(passage.text) == std::string::npos)
      session_.dispatch(place->reveal);
  }
  news_ = std::move(news);
}

void Interaction::handle_press(const Drawing& drawing) {
  if (pressed_.empty()) return;
  const auto [id, direction] = pressed_.front();
  pressed_.pop_front();
  const auto control = std::ranges::find(drawing.controls, id, &Control::id);
  if (control == drawing.controls.end() || menu_.is_open()) return;
  if (direction == 0) return activate(*control, {control->whole.centre()});
  if (control->on_nudge) session_.dispatch(control->on_nudge(direction));
}

void Interaction::paste(const Control& control) {
  if (const char* text = ImGui::GetClipboardText()) session_.dispatch(control.on_paste(text));
}

void Interaction::activate(const Control& control, const Pointer& pointer) {
  has_answered_ = control.id.starts_with("question/") || control.id.starts_with("puzzle/");
  if (!control.copies.empty()) ImGui::SetClipboardText(control.copies.c_str());
  if (control.on_paste) return paste(control);
  if (control.menu) {
    menu_.open(control.menu(), control.whole);
  } else if (control.on_click) {
    session_.dispatch(control.on_click(pointer));
  }
}

void Interaction::handle_pointer(const Drawing& drawing, Canvas& overlay) {
  const ImGuiIO& io = ImGui::GetIO();
  const float unit = 1 / surface_.fonts().scale();
  const bool is_touch = io.MouseSource == ImGuiMouseSource_TouchScreen;
  const bool on_screen = ImGui::IsMousePosValid();
  const Pointer pointer{Vec2{io.MousePos.x, io.MousePos.y} * unit, Vec2{io.MouseDelta.x, io.MouseDelta.y} * unit,
                        io.MouseWheel};
  if (on_screen) pointer_ = pointer.at;
  if (pointer.moved != Vec2() || ImGui::IsAnyMouseDown()) pointer_rests_ = false;
  if (pointer_rests_ || session_.state().presentation.blank) ImGui::SetMouseCursor(ImGuiMouseCursor_None);
  const bool reachable =
      on_screen && !pointer_rests_ && ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem);
  const Control* under = reachable ? (is_touch ? control_near : control_at)(drawing, pointer.at) : nullptr;

  if (reachable && ImGui::IsMouseClicked(ImGuiMouseButton_Right)) offer_export(drawing, pointer.at);
  if ((under != nullptr || (reachable && is_touch)) && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    held_ = under != nullptr ? *under : Control();
    pressed_at_ = pointer.at;
    dragged_ = false;
    finger_ = Finger::holds;
    focus_.clear();
  }
  if (held_) {
    const Control& held = *held_;
    pointing_ = held_pointing_;
    hovered_.clear();
    if (on_screen) follow_held(drawing, held, pointer, is_touch);
    if (ImGui::IsMouseDown(ImGuiMouseButton_Left)) return;
    session_.dispatch(held.on_release);
    held_.reset();
    return;
  }

  // Where a finger was lifted, it points at a value, but not at a button.
  const bool is_left_over = is_touch && under != nullptr && (is_button(*under) || under->on_nudge);
  if (under == nullptr || is_left_over || (focus_.has_control() && pointing_ != Pointing())) {
    hovered_.clear();
    held_pointing_ = {};
    return;
  }
  if (std::exchange(hovered_, under->id) != under->id) hovered_since_ = ImGui::GetTime();
  pointing_ = {under->term, under->token_at ? under->token_at(pointer.at) : std::nullopt};
  held_pointing_ = pointing_;
  if (pointer.wheel != 0 && under->on_wheel) session_.dispatch(under->on_wheel(pointer));
  if (is_button(*under) || under->on_nudge) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (under->highlight) overlay.box("", under->rect, {overlay.theme.accent.faded(0.09F), {}, *under->highlight});
  // Values show at once; explanations of buttons wait, so that they do not flicker by.
  const bool waits = (is_button(*under) || under->on_nudge) && ImGui::GetTime() < hovered_since_ + kTooltipDelay;
  waits_on_clock_ = waits_on_clock_ || (waits && under->tooltip);
  if (!waits && session_.state().presentation.aid == PointerAid::none) show_tooltip(*under, pointer.at, overlay.theme);
}

void Interaction::follow_held(const Drawing& drawing, const Control& held, const Pointer& pointer, bool is_touch) {
  const Vec2 travelled = pointer.at - pressed_at_;
  if (!dragged_ && std::hypot(travelled.x, travelled.y) > (is_touch ? kFingerDragThreshold : kDragThreshold)) {
    dragged_ = true;
    // A finger that starts to scroll on a slider must leave it alone.
    const bool is_sideways = std::abs(travelled.x) > std::abs(travelled.y);
    if (is_touch && (!held.on_drag || (held.position && !is_sideways)))
      finger_ = is_sideways ? Finger::swipes : Finger::scrolls;
  }
  if (finger_ != Finger::holds) return follow_finger(drawing, pointer);
  const bool is_released = !ImGui::IsMouseDown(ImGuiMouseButton_Left);
  if (held.on_drag && (dragged_ || (!held.on_click && !held.menu && (!is_touch || is_released))))
    session_.dispatch(held.on_drag(pointer));
  if (is_released && (is_touch || held.rect.contains(pointer.at)) && !(dragged_ && held.on_drag))
    activate(held, pointer);
}

void Interaction::follow_finger(const Drawing& drawing, const Pointer& pointer) {
  const Vec2 moved = finger_ == Finger::scrolls ? Vec2{0, pointer.moved.y} : Vec2{pointer.moved.x, 0};
  const Control* under = control_at(drawing, pressed_at_);
  if (const Action slide = slide_at(drawing, pressed_at_, moved)) {
    session_.dispatch(slide);
    if (finger_ == Finger::swipes) finger_ = Finger::pans;
  } else if (moved.y != 0 && under != nullptr && under->on_wheel && under->cells.x <= 0) {
    session_.dispatch(under->on_wheel({pressed_at_, {}, moved.y / kWheelStep}));
  }
  const float across = pointer.at.x - pressed_at_.x;
  if (finger_ != Finger::swipes || ImGui::IsMouseDown(ImGuiMouseButton_Left) || std::abs(across) < kShortestSwipe)
    return;
  for (const Command& command : active_commands(session_.state(), session_.results())) {
    if (command.mode != Mode::map && contains(command.keys, across < 0 ? "Right" : "Left"))
      session_.dispatch(command.action);
  }
}

void Interaction::offer_export(const Drawing& drawing, Vec2 at) {
  if (session_.state().presentation.is_on || session_.state().window.files.has_dialog()) return;
  std::string subject = kStageAlone;
  for (const Figure& figure : drawing.figures) {
    if (figure.rect.contains(at)) subject = figure.id;
  }
  session_.dispatch([&](AppState& state) {
    state.window.files.exporting.subject = subject;
    state.window.files.shows_export = true;
  });
}

void Interaction::show_shaped_text(const TextBox& box, const Theme& theme) {
  const std::string_view text = text_entry_->unshaped_text(box);
  if (!needs_shaping(text)) return;
  const Vec2 anchor{box.rect.x - 14, box.rect.bottom() - 18};  // a tooltip stands below and to the right of its anchor
  surface_.paint(draw_tooltip(literal(text), theme, surface_.fonts(), anchor, surface_.size()),
                 *ImGui::GetForegroundDrawList());
}

void Interaction::show_tooltip(const Control& control, Vec2 at, const Theme& theme) {
  const Context context{session_.state(), session_.results()};
  std::string markup = control.tooltip ? control.tooltip(at) : "";
  if (context.words().has("terms." + control.term)) markup = context.say("terms." + control.term);
  if (markup.empty()) return;
  tooltip_ = draw_tooltip(markup, theme, surface_.fonts(), at, surface_.size());
  surface_.paint(tooltip_, *ImGui::GetForegroundDrawList());
}

void Interaction::handle_focus(const Drawing& drawing, Canvas& overlay) {
  const Control* control = focus_.update(drawing);
  if (control == nullptr) return;
  // In front of a room, the clicker takes the keys back.
  if (session_.state().presentation.is_on &&
      (ImGui::IsKeyPressed(ImGuiKey_PageDown) || ImGui::IsKeyPressed(ImGuiKey_PageUp)))
    return focus_.clear();
  if (focus_.has_moved()) session_.dispatch(control->reveal);
  session_.dispatch(focus_.steer(*control));
  const Rect place = focus_.place(*control);
  if (control->rect.empty()) return;  // until it has been scrolled to
  for (const Rect& rect : {control->rect, place}) {
    overlay.box("", rect.inset(-2), {{}, overlay.theme.panel, 6, 4.5F});
    overlay.box("", rect.inset(-2), {{}, overlay.theme.accent, 6, 2.5F});
  }
  pointing_ = {control->term, control->token_at ? control->token_at(place.centre()) : std::nullopt};
  if (control->cells.x > 0 || !control->term.empty()) show_tooltip(*control, place.centre(), overlay.theme);
  if (ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_Space, false))
    activate(*control, {place.centre()});
}

}  // namespace llmx
