// app/page/site/menu.js is the other half.
#include "app/ui/popup_menu.hpp"

#include "app/drawing/html.hpp"
#include "core/base/web/page.hpp"

namespace llmx {

Action PopupMenu::show(Surface& surface, const Theme& theme) {
  if (std::exchange(opening_, false)) {
    Json items = Json::array();
    for (const MenuItem& item : menu_.items) {
      items.push_back({{"label", inline_html(item.label)},
                       {"detail", inline_html(item.detail)},
                       {"is_heading", !item.action},
                       {"checked", item.checked},
                       {"compact", item.compact}});
    }
    const float scale = surface.fonts().scale();
    ask_page("openMenu", {{"items", items},
                          {"prompt", menu_.on_submit ? Json(plain_text(menu_.prompt)) : Json()},
                          {"under", {under_.x * scale, under_.y * scale, under_.bottom() * scale}},
                          {"scale", scale},
                          {"colors",
                           {{"ink", to_hex(theme.ink)},
                            {"muted", to_hex(theme.muted)},
                            {"paper", to_hex(theme.panel)},
                            {"frame", to_hex(theme.frame)},
                            {"accent", to_hex(theme.accent)},
                            {"wash", to_hex(theme.accent_wash)}}}});
    is_open_ = ready_ = true;
  }
  // Once it has closed: an item's place, what was typed, or false.
  const Json choice = is_open_ ? ask_page("takeMenuChoice") : Json();
  if (choice.is_null()) return {};
  is_open_ = ready_ = false;
  const Menu menu = std::exchange(menu_, {});
  if (choice.is_string()) return menu.on_submit(choice);
  return choice.is_number() ? menu.items.at(choice).action : Action();
}

}  // namespace llmx
