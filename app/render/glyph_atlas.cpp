#include "app/render/glyph_atlas.hpp"

#include <ft2build.h>
#include FT_FREETYPE_H

namespace llmx {
namespace {

constexpr int kPageSide = 1024;
constexpr std::size_t kMostPages = 4;
constexpr Pixel kClearWhite = 0x00FFFFFF;
/// Texels across for each pixel, since a glyph may start anywhere within a pixel.
constexpr int kOversampling = 2;

/// White, with the coverage as alpha. Each texel is the mean of two, so that it covers a whole pixel's width.
Image smoothed(const Coverage& glyph) {
  Image image{.width = glyph.width + 1, .height = glyph.height};
  for (std::size_t y = 0; std::cmp_less(y, image.height); ++y) {
    unsigned before = 0;
    for (int x = 0; x < image.width; ++x) {
      const unsigned coverage = x < glyph.width ? glyph.values[y * glyph.width + x] : 0;
      image.pixels.push_back(kClearWhite | (before + coverage) / 2 << 24U);
      before = coverage;
    }
  }
  return image;
}

}  // namespace

GlyphAtlas::GlyphAtlas(TextureStore& store) : store_(store) {
  FT_Library library = nullptr;
  if (FT_Init_FreeType(&library) != 0) throw std::bad_alloc();
  library_.reset(library, FT_Done_FreeType);
}

GlyphAtlas::~GlyphAtlas() {
  for (const Page& page : pages_) store_.destroy(page.texture);
}

FT_Face GlyphAtlas::face_for(const Typeface& typeface) {
  const auto [entry, is_new] = faces_.emplace(&typeface, nullptr);
  if (is_new) {
    FT_New_Memory_Face(library_.get(), reinterpret_cast<const FT_Byte*>(typeface.bytes.data()),
                       std::ssize(typeface.bytes), typeface.index, &entry->second);
  }
  return entry->second;
}

Coverage GlyphAtlas::rasterize(const Typeface& typeface, unsigned glyph, float em) {
  if (typeface.painter != nullptr) return typeface.painter->paint(glyph, em, kOversampling);
  FT_Face face = face_for(typeface);
  if (face == nullptr) return {};

  // FreeType rounds a size to whole pixels, so the outline is scaled from the font's own units instead.
  const auto fixed = [&](float factor) { return static_cast<FT_Fixed>(65536.0 * factor * em / typeface.units_per_em); };
  FT_Matrix scaling{.xx = fixed(kOversampling), .yy = fixed(1)};
  FT_Set_Pixel_Sizes(face, 0, face->units_per_EM);
  FT_Set_Transform(face, &scaling, nullptr);
  if (FT_Load_Glyph(face, glyph, FT_LOAD_RENDER | FT_LOAD_NO_HINTING | FT_LOAD_NO_BITMAP) != 0) return {};

  const FT_Bitmap& bitmap = face->glyph->bitmap;
  Coverage coverage{face->glyph->bitmap_left, face->glyph->bitmap_top, static_cast<int>(bitmap.width),
                    static_cast<int>(bitmap.rows)};
  for (std::ptrdiff_t y = 0; y < coverage.height; ++y)
    std::copy_n(bitmap.buffer + y * bitmap.pitch, coverage.width, std::back_inserter(coverage.values));
  return coverage;
}

const GlyphAtlas::Sprite& GlyphAtlas::get(const Typeface& typeface, unsigned glyph, float em) {
  const auto [entry, is_new] = sprites_.try_emplace({&typeface, em, glyph});
  Sprite& sprite = entry->second;
  if (!is_new) return sprite;
  const Coverage coverage = rasterize(typeface, glyph, em);
  if (coverage.values.empty()) return sprite;

  const Image picture = smoothed(coverage);
  sprite = place(picture);
  sprite.rect = {(coverage.left - 0.5F) / kOversampling, -1.0F * coverage.top, 1.0F * picture.width / kOversampling,
                 1.0F * picture.height};
  return sprite;
}

GlyphAtlas::Sprite GlyphAtlas::place(const Image& picture) {
  // With a clear texel before each picture, and at the page's far edges.
  const int width = picture.width + 1;
  const int height = picture.height + 1;
  if (!pages_.empty() && pages_.back().x + width >= pages_.back().side) {
    Page& page = pages_.back();
    page.x = 0;
    page.y += std::exchange(page.row_height, 0);
  }
  if (pages_.empty() || std::max(pages_.back().y + height, width) >= pages_.back().side) {
    const int side = std::max({kPageSide, width + 1, height + 1});
    Image blank{side, side, std::vector<Pixel>(static_cast<std::size_t>(side) * side, kClearWhite)};
    pages_.push_back({.texture = store_.create(std::move(blank)), .side = side});
  }
  Page& page = pages_.back();
  store_.write(page.texture, page.x + 1, page.y + 1, picture);
  const float texel = 1.0F / page.side;
  const Rect part{texel * (page.x + 1), texel * (page.y + 1), texel * picture.width, texel * picture.height};
  page.x += width;
  page.row_height = std::max(page.row_height, height);
  return {.texture = page.texture, .part = part};
}

void GlyphAtlas::drop_unused() {
  if (pages_.size() <= kMostPages) return;
  for (const Page& page : std::exchange(pages_, {})) store_.destroy(page.texture);
  sprites_.clear();
}

}  // namespace llmx
