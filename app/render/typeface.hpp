#pragma once

#include <memory>
#include <string>

#include "app/render/outline.hpp"

struct hb_font_t;

namespace llmx {

constexpr float kOutlineEm = 100;

/// One font of a font file.
struct Typeface {
  /// `file_bytes` must outlive it.
  Typeface(std::string_view file_bytes, int index_in_file);

  bool has(char32_t point) const;
  /// With an em of kOutlineEm, and y downwards.
  Outline outline(unsigned glyph) const;

  std::string_view bytes;
  int index;
  std::shared_ptr<hb_font_t> font;  // its lengths are in the font's own units
  float units_per_em;
  float line_height;  // in ems
  std::string family;
  int weight;
  bool italic;
};

}  // namespace llmx
