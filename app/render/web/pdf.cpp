// Cairo is left out, since every visitor would download it. So each page is one picture, and only the page to revise
// from is offered.
#include <zlib.h>
#include "app/render/offscreen.hpp"
#include "app/render/vector_page.hpp"
#include "core/base/error.hpp"
#include "core/base/lists.hpp"

namespace llmx {

class PdfDocument::Writer {
 public:
  Writer(Fonts& fonts, float points_per_pixel) : painter_(fonts, rasterizer_), points_per_pixel_(points_per_pixel) {}

  void add_page(const Drawing& drawing, Vec2 pixels, const Color& backdrop) {
    Image image{static_cast<int>(pixels.x), static_cast<int>(pixels.y)};
    image.pixels.assign(static_cast<std::size_t>(image.width) * image.height, to_pixel(backdrop));
    rasterizer_.draw(painter_.paint(drawing), image);
    painter_.end_frame();
    const Vec2 size = pixels * points_per_pixel_;
    const std::size_t picture = add_stream(
        fmt::format(
            "/Subtype /Image /Width {} /Height {} /ColorSpace /DeviceRGB /BitsPerComponent 8 /Filter /FlateDecode",
            image.width, image.height),
        deflated(image));
    const std::size_t contents = add_stream("", fmt::format("{:.2f} 0 0 {:.2f} 0 0 cm /Picture Do", size.x, size.y));
    objects_.push_back(
        fmt::format("<< /Type /Page /Parent 2 0 R /MediaBox [0 0 {:.2f} {:.2f}] /Contents {} 0 R /Resources << "
                    "/XObject << /Picture {} 0 R >> >> >>",
                    size.x, size.y, contents, picture));
    pages_.push_back(fmt::format("{} 0 R", objects_.size()));
  }

  std::string finish() {
    objects_[1] = fmt::format("<< /Type /Pages /Count {} /Kids [{}] >>", pages_.size(), joined(pages_, " "));
    std::string file = "%PDF-1.4\n%\xB5\xED\xAE\xFB\n";
    std::string places = fmt::format("xref\n0 {}\n0000000000 65535 f \n", objects_.size() + 1);
    for (std::size_t at = 0; at < objects_.size(); ++at) {
      places += fmt::format("{:010} 00000 n \n", file.size());
      file += fmt::format("{} 0 obj\n{}\nendobj\n", at + 1, objects_[at]);
    }
    return fmt::format("{}{}trailer\n<< /Size {} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file, places,
                       objects_.size() + 1, file.size());
  }

 private:
  static std::string deflated(const Image& image) {
    std::vector<Bytef> colours;
    colours.reserve(3 * image.pixels.size());
    for (const Pixel pixel : image.pixels) {
      for (const unsigned shift : {0U, 8U, 16U}) colours.push_back(static_cast<Bytef>(pixel >> shift));
    }
    uLongf size = compressBound(colours.size());
    std::string bytes(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(bytes.data()), &size, colours.data(), colours.size()) != Z_OK)
      throw Error("There is no memory left for the PDF. Close the large model, or other tabs.");
    return bytes.substr(0, size);
  }

  /// Gives its number.
  std::size_t add_stream(const std::string& entries, const std::string& bytes) {
    objects_.push_back(fmt::format("<< {} /Length {} >>\nstream\n{}\nendstream", entries, bytes.size(), bytes));
    return objects_.size();
  }

  Rasterizer rasterizer_;
  Painter painter_;
  float points_per_pixel_;
  std::vector<std::string> objects_ = {"<< /Type /Catalog /Pages 2 0 R >>", ""};  // numbered from 1
  std::vector<std::string> pages_;
};

PdfDocument::PdfDocument(Fonts& fonts, float points_per_pixel, const std::string& /*title*/)
    : writer_(std::make_unique<Writer>(fonts, points_per_pixel)) {}

PdfDocument::~PdfDocument() = default;

void PdfDocument::add_page(const Drawing& drawing, Vec2 pixels, const Color& backdrop) {
  writer_->add_page(drawing, pixels, backdrop);
}

std::string PdfDocument::finish() { return writer_->finish(); }

}  // namespace llmx
