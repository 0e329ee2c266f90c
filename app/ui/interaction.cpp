#include "app/ui/interaction.hpp"

#include <imgui_stdlib.h>

#include <ranges>

#include "app/story/screen.hpp"
#include "app/ui/keyboard.hpp"

namespace llmx {
namespace {

constexpr double kTooltipDelay = 0.4;
constexpr float kDragThreshold = 4;

const Control* control_at(const Drawing& drawing, Vec2 point) {
  for (const Control& control : std::views::reverse(drawing.controls)) {
    if (control.rect.contains(point)) return &control;
  }
  return nullptr;
}

bool is_button(const Control& control) { return control.menu || (control.on_click && control.highlight); }

}  // namespace

Drawing Interaction::handle(const Drawing& drawing, const Theme& theme, const Lesson& lesson) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::Begin("screen", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoBackground | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoNav | ImGuiWindowFlags_NoScrollWithMouse |
                   ImGuiWindowFlags_NoBringToFrontOnFocus);
  waits_on_clock_ = ImGui::GetIO().WantTextInput;
  Canvas overlay(surface_.fonts(), theme);
  const bool keys_are_free = !was_typing_ && !ImGui::IsPopupOpen(nullptr, ImGuiPopupFlags_AnyPopup);
  if (keys_are_free) {
    handle_focus(drawing, overlay);
    for (const Action& action : pressed_shortcuts(shortcuts(session_.results()), !focused_.empty()))
      session_.dispatch(action);
  }
  handle_text_box(drawing.text_box);
  handle_pointer(drawing, overlay, lesson);
  session_.dispatch(menu_.show(surface_, theme));
  if (!held_ && !was_typing_) session_.end_gesture();
  ImGui::End();
  return std::move(overlay.drawing);
}

void Interaction::activate(const Control& control, const Pointer& pointer) {
  if (!control.copies.empty()) ImGui::SetClipboardText(control.copies.c_str());
  if (control.menu) {
    menu_.open(control.menu(), control.rect);
  } else if (control.on_click) {
    session_.dispatch(control.on_click(pointer));
  }
}

void Interaction::handle_pointer(const Drawing& drawing, Canvas& overlay, const Lesson& lesson) {
  const ImGuiIO& io = ImGui::GetIO();
  const float unit = 1 / surface_.fonts().scale();
  const bool on_screen = ImGui::IsMousePosValid();
  const Pointer pointer{Vec2{io.MousePos.x, io.MousePos.y} * unit, Vec2{io.MouseDelta.x, io.MouseDelta.y} * unit,
                        io.MouseWheel};
  const bool reachable = on_screen && ImGui::IsWindowHovered(ImGuiHoveredFlags_AllowWhenBlockedByActiveItem);
  const Control* under = reachable ? control_at(drawing, pointer.at) : nullptr;

  if (under != nullptr && ImGui::IsMouseClicked(ImGuiMouseButton_Left)) {
    held_ = *under;
    pressed_at_ = pointer.at;
    dragged_ = false;
    focused_.clear();
  }
  if (held_) {
    const Control& held = *held_;
    const Vec2 travelled = pointer.at - pressed_at_;
    dragged_ = dragged_ || std::hypot(travelled.x, travelled.y) > kDragThreshold;
    if (held.on_drag && on_screen && (dragged_ || !held.on_click)) session_.dispatch(held.on_drag(pointer));
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
      if (held.rect.contains(pointer.at) && !(dragged_ && held.on_drag)) activate(held, pointer);
      session_.dispatch(held.on_release);
      held_.reset();
    }
    hovered_.clear();
    return;
  }

  pointing_ = {};
  if (under == nullptr) {
    hovered_.clear();
    return;
  }
  if (std::exchange(hovered_, under->id) != under->id) hovered_since_ = ImGui::GetTime();
  pointing_ = {under->term, under->token_at ? under->token_at(pointer.at) : std::nullopt};
  if (pointer.wheel != 0 && under->on_wheel) session_.dispatch(under->on_wheel(pointer));
  if (is_button(*under) || under->on_nudge) ImGui::SetMouseCursor(ImGuiMouseCursor_Hand);
  if (under->highlight) overlay.box("", under->rect, {overlay.theme.accent.faded(0.09F), {}, *under->highlight});
  show_tooltip(*under, pointer, overlay.theme, lesson);
}

void Interaction::show_tooltip(const Control& control, const Pointer& pointer, const Theme& theme,
                               const Lesson& lesson) {
  // Values show at once; explanations of buttons wait, so that they do not flicker by.
  if ((is_button(control) || control.on_nudge) && ImGui::GetTime() < hovered_since_ + kTooltipDelay) {
    waits_on_clock_ = waits_on_clock_ || control.tooltip;
    return;
  }
  const Context context{session_.scene(), session_.results(), lesson};
  std::string markup = control.tooltip ? control.tooltip(pointer.at) : "";
  if (lesson.has("terms." + control.term)) markup = context.say("terms." + control.term);
  if (markup.empty()) return;
  surface_.paint(draw_tooltip(markup, theme, surface_.fonts(), pointer.at, surface_.size()),
                 *ImGui::GetForegroundDrawList());
}

void Interaction::handle_focus(const Drawing& drawing, Canvas& overlay) {
  std::vector<const Control*> stops;
  for (const Control& control : drawing.controls) {
    if (!control.rect.empty() && (is_button(control) || control.on_nudge)) stops.push_back(&control);
  }
  auto at = std::ranges::find(stops, focused_, &Control::id) - stops.begin();
  const auto count = std::ssize(stops);
  if (ImGui::IsKeyPressed(ImGuiKey_Tab) && count > 0) {
    at = ImGui::GetIO().KeyShift ? (at + count - 1) % count : (std::min(at, count - 1) + 1) % count;
  }
  if (at == count || ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    focused_.clear();
    return;
  }
  const Control& control = *stops[at];
  focused_ = control.id;
  overlay.box("", control.rect.inset(-2), {{}, overlay.theme.accent, 7, 2});
  if (ImGui::IsKeyPressed(ImGuiKey_Enter, false) || ImGui::IsKeyPressed(ImGuiKey_Space, false))
    activate(control, {control.rect.centre()});
  const int direction = static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_RightArrow)) -
                        static_cast<int>(ImGui::IsKeyPressed(ImGuiKey_LeftArrow));
  if (direction != 0 && control.on_nudge) session_.dispatch(control.on_nudge(direction));
}

void Interaction::handle_text_box(const std::optional<Rect>& box) {
  const bool starting = !std::exchange(was_typing_, box.has_value());
  if (!box) return;
  const float scale = surface_.fonts().scale();
  std::string text = session_.scene().input.text;
  surface_.fonts().drawable(text);  // loads the system fonts that it needs
  ImGui::SetCursorScreenPos({box->x * scale, box->y * scale});
  if (starting) ImGui::SetKeyboardFocusHere();
  const auto select_all = [](ImGuiInputTextCallbackData* data) {
    if (std::exchange(*static_cast<bool*>(data->UserData), false)) data->SelectAll();
    return 0;
  };
  selects_all_ = selects_all_ || starting;
  const ImGuiInputTextFlags flags =
      ImGuiInputTextFlags_CtrlEnterForNewLine | ImGuiInputTextFlags_WordWrap | ImGuiInputTextFlags_CallbackAlways;
  ImGui::InputTextMultiline("##text", &text, {box->w * scale, box->h * scale}, flags, select_all, &selects_all_);
  if (text != session_.scene().input.text)
    session_.dispatch([&](Scene& scene) { actions::set_text(scene, text, TextOrigin::user); });
  if (ImGui::IsItemDeactivated()) session_.dispatch([](Scene& scene) { scene.view.typing = false; });
}

}  // namespace llmx
