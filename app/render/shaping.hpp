#pragma once

#include <vector>

#include "app/render/typeface.hpp"

namespace llmx {

/// Characters of one typeface, script and direction, as glyphs. Lengths are in ems.
struct ShapedRun {
  struct Glyph {
    unsigned id;
    Vec2 at;  // from the left end of the run's baseline
  };
  /// So many bytes of the text became so many glyphs.
  struct Cluster {
    int bytes = 0, glyphs = 0;
  };

  const Typeface* typeface;
  bool is_right_to_left;
  std::string text = {};
  std::vector<Glyph> glyphs = {};      // from left to right
  std::vector<Cluster> clusters = {};  // in the order of the text
  float width = 0;
};

/// One line, from left to right. `typefaces` has one for each character.
std::vector<ShapedRun> shape_line(const std::u32string& text, const std::vector<const Typeface*>& typefaces);

/// Whether its letters read wrongly when they are merely set one after another, from left to right.
bool needs_shaping(std::string_view text);

/// Whether it belongs to the character before it, as an accent or a joiner does.
bool is_attached(char32_t point);

}  // namespace llmx
