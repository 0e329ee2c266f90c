#pragma once

#include <memory>
#include "app/render/fonts.hpp"

namespace llmx {

/// Pages of vectors and selectable text, with their fonts embedded.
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
