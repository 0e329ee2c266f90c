// Cairo is left out, since every visitor would download it. The export dialog offers no PDF in a browser.
#include "app/render/vector_page.hpp"

#include "core/base/error.hpp"

namespace llmx {

class PdfDocument::Writer {};

PdfDocument::PdfDocument(Fonts& /*fonts*/, float /*points_per_pixel*/, const std::string& /*title*/) {
  throw Error("Only the desktop app writes PDF. Export an SVG, which is as sharp.");
}

PdfDocument::~PdfDocument() = default;

void PdfDocument::add_page(const Drawing& /*drawing*/, Vec2 /*pixels*/, const Color& /*backdrop*/) {}

std::string PdfDocument::finish() { return {}; }

}  // namespace llmx
