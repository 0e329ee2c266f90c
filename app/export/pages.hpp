#pragma once

#include "app/render/vector_page.hpp"
#include "app/views/figures.hpp"
#include "app/views/presenter/presenter.hpp"

namespace llmx {

/// Lays blocks down the A4 pages of a PDF.
class Pages {
 public:
  static constexpr PixelSize kPage{595, 842};
  static constexpr Rect kBody{56, 40, 483, 756};
  static constexpr float kPictureHeight = kBody.w * kPreviewSize.y / kPreviewSize.x;
  /// Pixels to a point: so many that small type is not rounded to them.
  static constexpr float kFineness = 4;

  Pages(Fonts& fonts, const Theme& theme, std::string title)
      : fonts_(fonts), theme_(theme), title_(std::move(title)), document_(fonts, 1 / kFineness, title_) {}

  /// Paper is white.
  static Theme theme_for(Palette palette) { return Theme::of(palette == Palette::contrast ? palette : Palette::light); }

  /// Starts a new page unless that much is left of this one.
  void need(float height);
  float height_of(const std::string& markup, const TextStyle& style) const;
  void write(const std::string& markup, const TextStyle& style, float gap);
  void place(Drawing picture);
  std::string finish();

 private:
  void turn();

  Fonts& fonts_;
  const Theme& theme_;
  std::string title_;
  PdfDocument document_;
  Drawing page_;
  float y_ = kBody.y;
  int pages_ = 0;
};

}  // namespace llmx
