#pragma once

#include <array>
#include <deque>
#include <unordered_map>

#include "app/drawing/drawing.hpp"
#include "app/render/shaping.hpp"
#include "app/render/system_fonts.hpp"

namespace llmx {

/// A run at its size, and its place on the baseline. Both are in pixels.
struct PlacedRun {
  const ShapedRun& shaped;
  float em, x;

  Vec2 place_of(const ShapedRun::Glyph& glyph) const { return Vec2{x, 0} + glyph.at * em; }
};

/// The one text layout, for the window and for every export. A character that the built-in fonts lack is looked for in
/// the system's. Any thread may have one of its own.
class Fonts : public TextMeasurer {
 public:
  Fonts();

  /// Pixels for each layout unit. Text is measured at the size at which it will be drawn.
  void set_scale(float scale) { scale_ = scale; }
  float scale() const { return scale_; }
  float width(std::string_view text, float size, Face face) override;
  /// Valid until the next width(). What cannot be drawn, as emoji cannot, becomes its code point: ‹U+1F642›.
  std::vector<PlacedRun> lay_out(std::string_view text, float size, Face face);

  /// Sizes are rounded so that a line is a whole number of pixels high. `size` is the em, in layout units.
  float line_pixels(float size, Face face) const;
  /// One for each Face, and then those that have stood in so far.
  const std::deque<Typeface>& typefaces() const { return typefaces_; }

 private:
  /// Lets a text be looked up without a copy.
  struct TextHash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  const Typeface& own(Face face) const { return typefaces_[static_cast<std::size_t>(face)]; }
  float em_pixels(const Typeface& typeface, float size, Face face) const;
  const std::vector<ShapedRun>& shape(std::string_view text, Face face);
  /// Null if no font has the character.
  const Typeface* find_fallback(char32_t point);

  float scale_ = 1;
  std::unique_ptr<SystemFonts> system_fonts_ = open_system_fonts();
  std::deque<Typeface> typefaces_;
  std::unordered_map<char32_t, const Typeface*> fallbacks_;
  /// For each Face, by text.
  std::array<std::unordered_map<std::string, std::vector<ShapedRun>, TextHash, std::equal_to<>>, 4> shaped_;
  std::size_t shaped_bytes_ = 0;
};

}  // namespace llmx
