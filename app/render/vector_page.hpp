#pragma once

#include <memory>
#include "app/render/fonts.hpp"
#include "app/render/image.hpp"

namespace llmx {

/// What SVG and PDF can both do.
class VectorPage {
 public:
  virtual ~VectorPage() = default;

  virtual void fill(const Rect& rect, const Color& color) = 0;
  virtual void fill(const Outline& outline, const Color& color) = 0;
  virtual void stroke(const Outline& outline, const Color& color, float width) = 0;
  virtual void write(const PlacedRun& run, Vec2 origin, bool upwards, const Color& color) = 0;
  enum class Edges : std::uint8_t { sharp, smooth };
  virtual void place(const Image& image, const Rect& rect, Edges edges) = 0;
  /// What `draw` adds is clipped, and faded as one.
  virtual void group(const Rect& clip, float opacity, const std::function<void()>& draw) = 0;
};

/// The same shapes, on the same pixels, as a Painter gives.
void trace_drawing(const Drawing& drawing, Fonts& fonts, VectorPage& page);

/// Most programs draw SVG text in whatever font they have, which seldom fits. So the letters are shapes, with the same
/// text unseen on top of them to be selected and searched. `editable_text` gives the text alone, visible.
std::string to_svg(const Drawing& drawing, Fonts& fonts, Vec2 pixels, const Color& backdrop, bool editable_text = false,
                   std::optional<float> points_per_pixel = {});

/// Pages of vectors and selectable text, with their fonts embedded. In a browser, pages of pixels.
class PdfDocument {
 public:
  PdfDocument(Fonts& fonts, float points_per_pixel, const std::string& title = "");
  ~PdfDocument();
  PdfDocument(const PdfDocument&) = delete;
  PdfDocument& operator=(const PdfDocument&) = delete;

  void add_page(const Drawing& drawing, Vec2 pixels, const Color& backdrop);
  /// Gives the file's bytes.
  std::string finish();

 private:
  class Writer;
  std::unique_ptr<Writer> writer_;
};

}  // namespace llmx
