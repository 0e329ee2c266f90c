#pragma once

#include <map>
#include <unordered_set>

#include "app/drawing/drawing.hpp"
#include "core/base/error.hpp"

namespace llmx::testing {

/// Each kind of fault once, with the first place where it was seen.
class Faults {
 public:
  void add(std::string fault, const std::string& place) {
    std::string kind = fault.substr(0, fault.find(" :: "));
    std::erase_if(kind, [](char c) { return c >= '0' && c <= '9'; });
    found_.emplace(std::move(kind), std::move(fault) + "  at " + place);
  }
  std::string report() const {
    std::string lines;
    for (const auto& entry : found_) lines += "\n" + entry.second;
    return lines;
  }

 private:
  std::map<std::string, std::string> found_;
};

inline bool is_visible(const Element& element) {
  return element.opacity > 0.05F && !element.rect.intersect(element.clip).empty();
}

/// One that `pans` is in a picture that is wider than the screen, or on its way from one.
inline void check_text(const Element& element, const Text& text, Vec2 size, float scale, bool pans,
                       const std::string& place, Faults& faults) {
  const Rect& rect = element.rect;
  if (text.size * scale < 12 - 1e-3F) faults.add("small: " + element.id, place);
  if (text.shortened && !text.may_be_shortened) faults.add(fmt::format("cut: {} :: {}", element.id, text.text), place);
  if (text.text.starts_with("nan") || text.text.find(" nan") != std::string::npos)
    faults.add("NaN: " + element.id, place);
  // Only some panels scroll, as does a small screen, and only up and down.
  const bool scrolls =
      ((size.x < 1279 || size.y < 719) && element.clip != kEverywhere) || element.id.starts_with("lesson/") ||
      element.id.starts_with("question/") || element.id.starts_with("map/") || element.id.starts_with("prompts/") ||
      element.id.starts_with("runs/") || element.id.starts_with("replies/") || element.id.starts_with("deck/") ||
      element.id.starts_with("chooser/entry") || element.id.starts_with("help/t");
  const Rect bounds = Rect{0, 0, size.x, size.y}.intersect(element.clip).inset(-1);
  const bool fits_down = rect.y >= bounds.y && rect.bottom() <= bounds.bottom();
  const bool being_revealed = element.id.find("/digits") != std::string::npos;
  if (!being_revealed && !pans && (rect.x < bounds.x || rect.right() > bounds.right() || (!scrolls && !fits_down)))
    faults.add("clipped: " + element.id, place);
}

/// With `moving`, the picture is on its way between beats: captions are changing over, and travelling words may cross.
inline void check_layout(const Drawing& drawing, Vec2 size, float scale, bool moving, const std::string& place,
                         Faults& faults) {
  std::vector<const Element*> texts;
  std::unordered_set<std::string_view> ids(2 * drawing.elements.size());
  std::vector<Rect> panels;
  const auto pan =
      std::ranges::find_if(drawing.controls, [](const Control& control) { return control.id.ends_with("/pan"); });
  for (const Element& element : drawing.elements) {
    const Rect& rect = element.rect;
    if (!std::isfinite(rect.x + rect.y + rect.w + rect.h + element.opacity)) faults.add("NaN: " + element.id, place);
    if (!ids.insert(element.id).second) faults.add("twice: " + element.id, place);
    const bool is_panel =
        element.id == "stage" || element.id == "input" || element.id == "transport" || element.id.ends_with("/card");
    if (is_panel && element.layer == 0) panels.push_back(rect.intersect(element.clip));
    const Text* text = std::get_if<Text>(&element.shape);
    if (text == nullptr || !is_visible(element)) continue;
    check_text(
        element, *text, size, scale,
        (pan != drawing.controls.end() && pan->whole.contains(element.clip.centre())) || (moving && size.x < 700),
        place, faults);
    if (!moving || !element.travels) texts.push_back(&element);
  }

  std::ranges::sort(texts, {}, [](const Element* element) { return element->rect.y; });
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Rect own = texts[i]->rect.intersect(texts[i]->clip);
    for (std::size_t j = i + 1; j < texts.size() && texts[j]->rect.y < own.bottom(); ++j) {
      const Rect shared = own.intersect(texts[j]->rect).intersect(texts[j]->clip);
      if (texts[i]->layer == texts[j]->layer && shared.w > 1 && shared.h > 1)
        faults.add(fmt::format("overlap: {} and {}", texts[i]->id, texts[j]->id), place);
    }
    for (const Rect& panel : moving || texts[i]->layer > 0 ? std::vector<Rect>() : panels) {
      const Rect inside = own.intersect(panel);
      if (inside.w > 1 && inside.h > 1 && (inside.w < own.w - 1 || inside.h < own.h - 1))
        faults.add("crosses an edge: " + texts[i]->id, place);
    }
  }

  for (const Element& element : drawing.elements) {
    const Heatmap* heatmap = std::get_if<Heatmap>(&element.shape);
    if (heatmap == nullptr || moving) continue;
    if (element.rect.w <= 0 || element.rect.h <= 0) faults.add("no room: " + element.id, place);
    if (!std::isfinite(heatmap->scale.limit) || std::isnan(heatmap->grid.at(0, 0)))
      faults.add("NaN: " + element.id, place);
    if (heatmap->figure.empty()) continue;
    for (const char* part : {"/title", "/shape", "/rows", "/cols"}) {
      if (!ids.contains(heatmap->figure + part)) faults.add(fmt::format("{} has no {}", element.id, part), place);
    }
  }
}

}  // namespace llmx::testing
