#include "app/ui/popup_menu.hpp"

#include <imgui_stdlib.h>
#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

constexpr const char* kPopup = "menu";
constexpr float kRowHeight = 26;
constexpr float kTickRoom = 22;
constexpr float kWidest = 680;
constexpr int kMostRowsAboveBox = 16;

float natural_width(Canvas& canvas, const Menu& menu) {
  float width = menu.prompt.empty() ? 160 : 300;
  int words = 0;
  for (const MenuItem& item : menu.items) {
    words += static_cast<int>(item.compact);
    if (!item.compact)
      width = std::max(width, kTickRoom + canvas.width(item.label, {kBodyText}) + 30 + canvas.width(item.detail));
  }
  return std::min(kWidest, std::max(width, words > 24 ? 600.0F : (words > 0 ? 300.0F : 0.0F)));
}

/// Reserves the item's place, draws it there, and says whether it was chosen.
bool show_item(Canvas& canvas, const MenuItem& item, float width, float scale) {
  const Theme& theme = canvas.theme;
  const ImVec2 corner = ImGui::GetCursorScreenPos();
  Rect row{corner.x / scale, corner.y / scale, width, item.action ? kRowHeight : 20};
  if (!item.action) {
    ImGui::Dummy({width * scale, row.h * scale});
    canvas.text("", {row.x + 2, row.mid_y() + 2}, item.label, bold(kSmallText, theme.muted));
    return false;
  }
  const bool chosen = ImGui::Selectable("##item", false, 0, {width * scale, row.h * scale});
  if (item.compact) {
    canvas.box("", row, {{}, item.checked ? theme.accent : theme.border, kCorner});
    canvas.label("", row, item.label, {kBodyText, item.checked ? theme.accent : theme.ink, Align::centre});
    return chosen;
  }
  draw_icon(canvas, "", item.checked ? Icon::tick : Icon::none, row.take_left(kTickRoom).centre(), theme.accent);
  row.take_right(
      canvas.text("", {row.right() - 4, row.mid_y()}, item.detail, {kSmallText, theme.muted, Align::right}).w, 16);
  canvas.label("", row, item.label, {kBodyText, {}, Align::left, false, row.w});
  return chosen;
}

}  // namespace

Action PopupMenu::show(Surface& surface, const Theme& theme) {
  ready_ = false;
  if (std::exchange(opening_, false)) {
    typed_.clear();
    ImGui::OpenPopup(kPopup);
  }
  is_open_ = ImGui::IsPopupOpen(kPopup);
  if (!is_open_) {
    menu_ = {};  // its actions may hold a model
    return {};
  }
  const float scale = surface.fonts().scale();
  const Vec2 screen = surface.size();
  Canvas canvas(surface.fonts(), theme);
  const float width = std::min(natural_width(canvas, menu_), screen.x - 40);
  const bool upwards = under_.y > screen.y * 0.6F;
  ImGui::SetNextWindowPos({std::max(0.0F, std::min(under_.x, screen.x - width - 36)) * scale,
                           (upwards ? under_.y - 4 : under_.bottom() + 4) * scale},
                          ImGuiCond_Always, {0, upwards ? 1.0F : 0.0F});
  ImGui::SetNextWindowSizeConstraints({0, 0},
                                      {FLT_MAX, ((upwards ? under_.y : screen.y - under_.bottom()) - 14) * scale});
  if (!ImGui::BeginPopup(kPopup, ImGuiWindowFlags_NoMove)) return {};

  Action action;
  ready_ = true;
  const auto show_prompt = [&] {
    if (ImGui::IsWindowAppearing()) ImGui::SetKeyboardFocusHere();
    ImGui::SetNextItemWidth(width * scale);
    surface.editor_font().prepare(menu_.prompt + typed_);
    const bool is_entered =
        ImGui::InputTextWithHint("##prompt", menu_.prompt.c_str(), &typed_, ImGuiInputTextFlags_EnterReturnsTrue);
    ready_ = ImGui::IsItemActive();
    if (!is_entered) return;
    action = menu_.on_submit(typed_);
    ImGui::CloseCurrentPopup();
  };
  // The box takes the keys, and a menu that scrolls goes to where they are.
  const bool is_long = std::ranges::count(menu_.items, false, &MenuItem::compact) > kMostRowsAboveBox;
  if (menu_.on_submit && is_long) show_prompt();
  float used = 0;  // of a row of compact items
  for (const MenuItem& item : menu_.items) {
    const float item_width = item.compact ? std::max(30.0F, canvas.width(item.label, {kBodyText}) + 16) : width;
    if (item.compact && used > 0 && used + item_width <= width) {
      ImGui::SameLine();
    } else {
      used = 0;
    }
    used = item.compact ? used + item_width + 4 : 0;
    ImGui::PushID(&item);
    if (show_item(canvas, item, item_width, scale)) action = item.action;
    ImGui::PopID();
  }
  if (menu_.on_submit && !is_long) {
    if (!menu_.items.empty()) ImGui::Spacing();
    show_prompt();
  }
  if (ImGui::IsKeyPressed(ImGuiKey_Escape)) ImGui::CloseCurrentPopup();
  surface.paint(canvas.drawing, *ImGui::GetWindowDrawList());
  ImGui::EndPopup();
  is_open_ = ImGui::IsPopupOpen(kPopup);
  return action;
}

}  // namespace llmx
