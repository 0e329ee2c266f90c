#pragma once

#include <imgui.h>

#include <array>
#include <deque>
#include <set>
#include <unordered_map>

#include "app/story/drawing/drawing.hpp"

namespace llmx {

/// The built-in fonts in the current ImGui context. A character that they lack is looked for in the system's fonts.
class Fonts : public TextMeasurer {
 public:
  Fonts();

  /// Pixels for each layout unit. Text is measured at the size at which it will be drawn.
  void set_scale(float scale);
  float scale() const { return scale_; }
  float width(std::string_view text, float size, Face face) override;

  ImFont* font(Face face) const { return faces_.at(static_cast<std::size_t>(face)); }
  /// ImGui sizes a font by its line; `size` is the em, in layout units.
  float line_pixels(float size, Face face) const;
  /// What cannot be drawn, as emoji cannot, becomes its code point: ‹U+1F642›.
  std::string drawable(std::string_view text);

 private:
  bool can_draw(char32_t point);
  void add_system_font(char32_t point);
  void merge(std::string_view data, int index, float enlargement);

  std::array<ImFont*, 4> faces_{};
  float scale_ = 1;
  std::unordered_map<char32_t, bool> known_;
  std::set<std::string> system_paths_;
  std::deque<std::string> system_fonts_;
};

}  // namespace llmx
