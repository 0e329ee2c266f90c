#include "app/ui/focus.hpp"

#include <imgui.h>

#include <utility>

namespace llmx {
namespace {

int pressed(ImGuiKey forwards, ImGuiKey back) {
  return static_cast<int>(ImGui::IsKeyPressed(forwards)) - static_cast<int>(ImGui::IsKeyPressed(back));
}

}  // namespace

const Control* Focus::update(const Drawing& drawing) {
  const std::vector<const Control*> stops = focus_order(drawing);
  const auto count = std::ssize(stops);
  auto at = std::ranges::find(stops, id_, &Control::id) - stops.begin();
  const auto step = [&] {
    at = ImGui::GetIO().KeyShift ? (at + count - 1) % count : (std::min(at, count - 1) + 1) % count;
  };
  const auto panel = [&] {
    return std::ranges::find_if(
        drawing.panels, [&](const Rect& rect) { return at < count && rect.contains(stops[at]->rect.centre()); });
  };
  if (ImGui::IsKeyPressed(ImGuiKey_Tab) && count > 0) step();
  if (ImGui::IsKeyPressed(ImGuiKey_F6)) {
    const auto start = panel();
    for (Index tries = 0; tries < count && panel() == start; ++tries) step();
  }
  if (at == count || ImGui::IsKeyPressed(ImGuiKey_Escape)) {
    clear();
    last_id_.clear();
    return nullptr;
  }
  const Control& control = *stops[at];
  id_ = control.id;
  has_moved_ = std::exchange(last_id_, id_) != id_;
  if (has_moved_) cell_ = {0, control.cells.y - 1};
  cell_ = {std::min(cell_.x, control.cells.x - 1), std::min(cell_.y, control.cells.y - 1)};
  return &control;
}

Action Focus::steer(const Control& control) {
  const int across = pressed(ImGuiKey_RightArrow, ImGuiKey_LeftArrow);
  const int down = pressed(ImGuiKey_DownArrow, ImGuiKey_UpArrow);
  const Rect cell = place(control);
  if (const int turn = pressed(ImGuiKey_PageUp, ImGuiKey_PageDown); turn != 0 && control.on_wheel)
    return control.on_wheel({cell.centre(), {}, 3.0F * turn});
  if (across == 0 && down == 0) return {};
  if (control.on_nudge)
    return control.on_nudge(across != 0 ? across : (control.whole.h > control.whole.w ? down : -down));
  if (control.cells.x <= 0) return {};
  const Vec2 wanted = cell_ + Vec2{1.0F * across, 1.0F * down} * (ImGui::GetIO().KeyShift ? 10 : 1);
  cell_ = {std::clamp(wanted.x, 0.0F, control.cells.x - 1), std::clamp(wanted.y, 0.0F, control.cells.y - 1)};
  // At its edge, a matrix that is zoomed in moves under the focus.
  if (cell_ == wanted || !control.on_drag) return {};
  return control.on_drag({cell.centre(), {(cell_.x - wanted.x) * cell.w, (cell_.y - wanted.y) * cell.h}});
}

Rect Focus::place(const Control& control) const {
  return control.cells.x > 0 ? control.rect.column(cell_.x, control.cells.x).row(cell_.y, control.cells.y)
                             : control.rect;
}

}  // namespace llmx
