// A page cannot read the system's fonts, so the browser draws with them.
#include "app/render/system_fonts.hpp"

#include <hb.h>

#include <map>

// In system_fonts.js.
extern "C" {
float llmx_measure_text(const char* text);
void llmx_paint_text(const char* text, float em, int stretch, int x, int y, int width, int height,
                     unsigned char* values);
}

namespace llmx {
namespace {

class BrowserFonts : public SystemFonts, private TextPainter {
 public:
  std::optional<Typeface> find(char32_t point) override {
    return can_draw(point) ? std::optional(Typeface(static_cast<TextPainter&>(*this))) : std::nullopt;
  }

 private:
  struct Piece {
    std::string text;
    float width;
  };

  /// What has no picture is better shown by its code point.
  bool can_draw(char32_t point) const override {
    const hb_unicode_general_category_t kind = hb_unicode_general_category(hb_unicode_funcs_get_default(), point);
    return point <= 0xFFFF && kind != HB_UNICODE_GENERAL_CATEGORY_CONTROL &&
           kind != HB_UNICODE_GENERAL_CATEGORY_PRIVATE_USE && kind != HB_UNICODE_GENERAL_CATEGORY_UNASSIGNED;
  }

  unsigned glyph_of(const std::string& piece) override {
    const auto [entry, is_new] = glyphs_.emplace(piece, pieces_.size());
    if (is_new) pieces_.push_back({piece, llmx_measure_text(piece.c_str())});
    return entry->second;
  }

  float width(unsigned glyph) const override { return pieces_.at(glyph).width; }

  Coverage paint(unsigned glyph, float em, int stretch) const override {
    constexpr float kSide = 0.3F, kAbove = 1.3F, kBelow = 0.6F;  // in ems
    constexpr int kWidest = 4000;
    const auto pixels = [em](float ems) { return static_cast<int>(std::ceil(ems * em)); };
    Coverage coverage{-pixels(kSide) * stretch, pixels(kAbove),
                      std::min(kWidest, pixels(width(glyph) + 2 * kSide) * stretch), pixels(kAbove + kBelow)};
    coverage.values.resize(static_cast<std::size_t>(coverage.width) * coverage.height);
    llmx_paint_text(pieces_.at(glyph).text.c_str(), em, stretch, -coverage.left, coverage.top, coverage.width,
                    coverage.height, coverage.values.data());
    return coverage;
  }

  std::map<std::string, unsigned> glyphs_;
  std::vector<Piece> pieces_;
};

}  // namespace

std::unique_ptr<SystemFonts> open_system_fonts() { return std::make_unique<BrowserFonts>(); }

}  // namespace llmx
