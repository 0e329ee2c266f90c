
#include <cairo-ft.h>
#include <cairo-pdf.h>
#include <numbers>
#include "app/render/vector_page.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"

namespace llmx {
namespace {

/// Cairo may keep a font after the document is gone, so the font owns its FreeType objects and its bytes.
struct LoadedFont {
  std::string bytes;
  FT_Library library = nullptr;
  FT_Face face = nullptr;
};
constexpr cairo_user_data_key_t kLoadedFont{};

std::shared_ptr<cairo_font_face_t> load_font(const Typeface& typeface) {
  auto font = std::make_unique<LoadedFont>(std::string(typeface.bytes));
  if (FT_Init_FreeType(&font->library) != 0 ||
      FT_New_Memory_Face(font->library, reinterpret_cast<const FT_Byte*>(font->bytes.data()), std::ssize(font->bytes),
                         typeface.index, &font->face) != 0) {
    throw Error("The font {} cannot be put into a PDF. Export a PNG instead.", typeface.family);
  }
  cairo_font_face_t* face = cairo_ft_font_face_create_for_ft_face(font->face, FT_LOAD_NO_HINTING);
  cairo_font_face_set_user_data(face, &kLoadedFont, font.release(), [](void* data) {
    const std::unique_ptr<LoadedFont> loaded(static_cast<LoadedFont*>(data));
    FT_Done_FreeType(loaded->library);
  });
  return {face, cairo_font_face_destroy};
}

}  // namespace

class PdfDocument::Writer : public VectorPage {
 public:
  Writer(Fonts& fonts, float points_per_pixel, const std::string& title)
      : fonts_(fonts), points_per_pixel_(points_per_pixel) {
    const auto collect = [](void* bytes, const unsigned char* data, unsigned length) {
      static_cast<std::string*>(bytes)->append(reinterpret_cast<const char*>(data), length);
      return CAIRO_STATUS_SUCCESS;
    };
    surface_.reset(cairo_pdf_surface_create_for_stream(collect, &bytes_, 1, 1), cairo_surface_destroy);
    cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_CREATOR, "LLM Explorer");
    if (!title.empty())
      cairo_pdf_surface_set_metadata(surface_.get(), CAIRO_PDF_METADATA_TITLE, utf8::escape_stray_bytes(title).c_str());
  }

  void add_page(const Drawing& drawing, Vec2 pixels, const Color& backdrop) {
    cairo_pdf_surface_set_size(surface_.get(), pixels.x * points_per_pixel_, pixels.y * points_per_pixel_);
    const std::shared_ptr<cairo_t> context(cairo_create(surface_.get()), cairo_destroy);
    cairo_ = context.get();
    cairo_scale(cairo_, points_per_pixel_, points_per_pixel_);
    fill(Rect{0, 0, pixels.x, pixels.y}, backdrop);
    trace_drawing(drawing, fonts_, *this);
    cairo_show_page(cairo_);
    check(cairo_status(cairo_));
  }

  std::string finish() {
    cairo_surface_finish(surface_.get());
    check(cairo_surface_status(surface_.get()));
    return std::move(bytes_);
  }

  void fill(const Rect& rect, const Color& color) override {
    cairo_rectangle(cairo_, rect.x, rect.y, rect.w, rect.h);
    use(color);
    cairo_fill(cairo_);
  }

  void fill(const Outline& outline, const Color& color) override {
    follow(outline);
    use(color);
    cairo_fill(cairo_);
  }

  void stroke(const Outline& outline, const Color& color, float width) override {
    follow(outline);
    use(color);
    cairo_set_line_width(cairo_, width);
    cairo_stroke(cairo_);
  }

  void write(const PlacedRun& run, Vec2 origin, bool upwards, const Color& color) override {
    std::vector<cairo_glyph_t> glyphs;
    std::vector<cairo_text_cluster_t> clusters;
    const ShapedRun& shaped = run.shaped;
    std::ranges::transform(shaped.glyphs, std::back_inserter(glyphs), [&](const ShapedRun::Glyph& glyph) {
      return cairo_glyph_t{glyph.id, run.place_of(glyph).x, run.place_of(glyph).y};
    });
    std::ranges::transform(shaped.clusters, std::back_inserter(clusters), [](const ShapedRun::Cluster& cluster) {
      return cairo_text_cluster_t{cluster.bytes, cluster.glyphs};
    });
    auto& font = cairo_fonts_[shaped.typeface];
    if (!font) font = load_font(*shaped.typeface);
    cairo_save(cairo_);
    cairo_translate(cairo_, origin.x, origin.y);
    if (upwards) cairo_rotate(cairo_, -std::numbers::pi / 2);
    cairo_set_font_face(cairo_, font.get());
    cairo_set_font_size(cairo_, run.em);
    use(color);
    // NOLINTNEXTLINE(bugprone-invalid-enum-default-initialization): no flag means left to right
    const auto direction = shaped.is_right_to_left ? CAIRO_TEXT_CLUSTER_FLAG_BACKWARD : cairo_text_cluster_flags_t{};
    cairo_show_text_glyphs(cairo_, shaped.text.data(), static_cast<int>(shaped.text.size()), glyphs.data(),
                           static_cast<int>(glyphs.size()), clusters.data(), static_cast<int>(clusters.size()),
                           direction);
    cairo_restore(cairo_);
  }

  void place(const Image& image, const Rect& rect, Edges edges) override {
    const std::shared_ptr<cairo_surface_t> picture(
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, image.width, image.height), cairo_surface_destroy);
    check(cairo_surface_status(picture.get()));
    std::ranges::transform(
        image.pixels, reinterpret_cast<std::uint32_t*>(cairo_image_surface_get_data(picture.get())),
        [](Pixel pixel) { return (pixel & 255U) << 16U | (pixel & 0xFF00U) | (pixel >> 16U & 255U); });
    cairo_surface_mark_dirty(picture.get());
    cairo_save(cairo_);
    cairo_translate(cairo_, rect.x, rect.y);
    cairo_scale(cairo_, rect.w / image.width, rect.h / image.height);
    cairo_set_source_surface(cairo_, picture.get(), 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo_),
                             edges == Edges::sharp ? CAIRO_FILTER_NEAREST : CAIRO_FILTER_GOOD);
    cairo_paint(cairo_);
    cairo_restore(cairo_);
  }

  void group(const Rect& clip, float opacity, const std::function<void()>& draw) override {
    cairo_save(cairo_);
    cairo_rectangle(cairo_, clip.x, clip.y, clip.w, clip.h);
    cairo_clip(cairo_);
    if (opacity < 1) cairo_push_group(cairo_);
    draw();
    if (opacity < 1) {
      cairo_pop_group_to_source(cairo_);
      cairo_paint_with_alpha(cairo_, opacity);
    }
    cairo_restore(cairo_);
  }

 private:
  static void check(cairo_status_t status) {
    if (status != CAIRO_STATUS_SUCCESS)
      throw Error("The PDF cannot be made: {}. Try a smaller size, or a PNG.", cairo_status_to_string(status));
  }

  void use(const Color& color) { cairo_set_source_rgba(cairo_, color.r, color.g, color.b, color.a); }

  void follow(const Outline& outline) {
    for (const auto& [step, at] : outline.steps) {
      switch (step) {
        case Outline::Step::move: cairo_move_to(cairo_, at[0].x, at[0].y); break;
        case Outline::Step::line: cairo_line_to(cairo_, at[0].x, at[0].y); break;
        case Outline::Step::curve: cairo_curve_to(cairo_, at[0].x, at[0].y, at[1].x, at[1].y, at[2].x, at[2].y); break;
        case Outline::Step::close: cairo_close_path(cairo_); break;
      }
    }
  }

  Fonts& fonts_;
  float points_per_pixel_;
  std::string bytes_;
  std::map<const Typeface*, std::shared_ptr<cairo_font_face_t>> cairo_fonts_;
  std::shared_ptr<cairo_surface_t> surface_;
  cairo_t* cairo_ = nullptr;  // of the page being drawn
};

PdfDocument::PdfDocument(Fonts& fonts, float points_per_pixel, const std::string& title)
    : writer_(std::make_unique<Writer>(fonts, points_per_pixel, title)) {}

PdfDocument::~PdfDocument() = default;

void PdfDocument::add_page(const Drawing& drawing, Vec2 pixels, const Color& backdrop) {
  writer_->add_page(drawing, pixels, backdrop);
}

std::string PdfDocument::finish() { return writer_->finish(); }

}  // namespace llmx
