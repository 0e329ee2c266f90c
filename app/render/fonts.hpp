#pragma once

#include <imgui.h>

#include <array>
#include <deque>
#include <set>
#include <unordered_map>

#include "app/story/drawing/drawing.hpp"

namespace llmx {

struct FontFile {
  std::string_view bytes;
  int index = 0;  // in a collection
  float enlargement = 1;
};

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

  /// In the order in which a character is looked for.
  std::vector<FontFile> files(Face face) const;

 private:
  bool can_draw(char32_t point);
  void add_system_font(char32_t point);
  void merge(const FontFile& file);

  std::array<ImFont*, 4> faces_{};
  std::vector<FontFile> merged_;
  float scale_ = 1;
  std::unordered_map<char32_t, bool> known_;
  std::set<std::string> system_paths_;
  std::deque<std::string> system_fonts_;
};

}  // namespace llmx
