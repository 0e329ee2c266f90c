#pragma once

#include <memory>
#include <string>

#include "app/render/outline.hpp"

struct hb_font_t;

namespace llmx {

constexpr float kOutlineEm = 100;

/// How much of each pixel a glyph covers, from 0 to 255, in rows from the top.
struct Coverage {
  int left = 0, top = 0;  // from the glyph's origin; `top` counts upwards
  int width = 0, height = 0;
  std::vector<unsigned char> values = {};
};

/// Draws text for a platform that keeps its font files to itself. A piece of text counts as one glyph.
class TextPainter {
 public:
  virtual ~TextPainter() = default;
  virtual bool can_draw(char32_t point) const = 0;
  virtual unsigned glyph_of(const std::string& piece) = 0;
  /// In ems.
  virtual float width(unsigned glyph) const = 0;
  /// `stretch` widens it.
  virtual Coverage paint(unsigned glyph, float em, int stretch) const = 0;
};

/// One font of a font file, or a painter.
struct Typeface {
  /// It has no outlines.
  explicit Typeface(TextPainter& text_painter) : painter(&text_painter) {}
  /// `file_bytes` must outlive it.
  Typeface(std::string_view file_bytes, int index_in_file);

  bool has(char32_t point) const;
  /// With an em of kOutlineEm, and y downwards.
  Outline outline(unsigned glyph) const;

  std::string_view bytes;
  int index = 0;
  std::shared_ptr<hb_font_t> font;  // its lengths are in the font's own units
  float units_per_em = 1;
  float line_height = 1;  // in ems
  std::string family = "Roboto";
  int weight = 400;
  bool italic = false;
  TextPainter* painter = nullptr;
};

}  // namespace llmx
