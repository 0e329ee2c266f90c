#pragma once

#include <map>
#include <memory>
#include "app/render/fonts.hpp"
#include "app/render/outline.hpp"

struct hb_font_t;

namespace llmx {

constexpr float kOutlineEm = 100;

/// One font file, as documents need to know it.
struct Typeface {
  FontFile file;
  std::string family;
  int weight = 400;
  bool italic = false;
  float em_per_line = 1;
  std::shared_ptr<hb_font_t> font;

  /// With an em of kOutlineEm, and y downwards.
  Outline outline(unsigned glyph) const;
};

/// Characters in one typeface. Lengths are in pixels, from the start of the text's baseline.
struct GlyphRun {
  struct Glyph {
    unsigned id;

    std::size_t bytes;
    float x;
  };

  const Typeface* typeface;
  float em;
  std::string text = {};
  std::vector<Glyph> glyphs = {};
  float end = 0;
};

/// Finds the very fonts, sizes and places with which the screen draws a text.
class Typesetter {
 public:
  explicit Typesetter(Fonts& fonts) : fonts_(fonts) {}

  float scale() const { return fonts_.scale(); }
  std::vector<GlyphRun> set(const Text& text);

 private:
  const Typeface& typeface(const FontFile& file);

  Fonts& fonts_;
  std::map<const char*, Typeface> typefaces_;
};

}  // namespace llmx
