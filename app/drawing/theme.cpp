#include "app/drawing/theme.hpp"

namespace llmx {
namespace {

Theme dark_theme() {
  const auto hex = Color::hex;
  return {.backdrop = hex(0x0E121A),
          .panel = hex(0x191F2C),
          .border = hex(0x313A4D),
          .frame = hex(0x4F5A72),
          .ink = hex(0xE9EDF5),
          .muted = hex(0xA5B0C5),
          .disabled = hex(0x6A758E),
          .accent = hex(0x97A5FF),
          .accent_wash = hex(0x262E50),
          .warning = hex(0xF2C063),
          .warning_wash = hex(0x3A2F17),
          .error = hex(0xFF9C92),
          .error_wash = hex(0x42201F),
          .good = hex(0x62D3A4),
          .negative = hex(0xFF9A57),
          .positive = hex(0x6FB1FF),
          .masked = hex(0x2C3445),
          .change = hex(0xB8900F),
          .heads = {hex(0xAA6EE5), hex(0x7FE3D8), hex(0x62931A), hex(0xC88A99), hex(0xC8E04A), hex(0xF790F9),
                    hex(0x4ED781), hex(0xC9457F)}};
}

/// For weak eyes, and for a projector that washes out every pale tint.
Theme contrast_theme() {
  const auto hex = Color::hex;
  return {.backdrop = hex(0xDEDEDE),
          .panel = hex(0xFFFFFF),
          .border = hex(0x767676),
          .frame = hex(0x3A3A3A),
          .ink = hex(0x000000),
          .muted = hex(0x1F1F1F),
          .disabled = hex(0x6E6E6E),
          .accent = hex(0x1224B5),
          .accent_wash = hex(0xDDE2FF),
          .warning = hex(0x5C3400),
          .warning_wash = hex(0xFFE9B3),
          .error = hex(0x800F08),
          .error_wash = hex(0xFFDAD6),
          .good = hex(0x004F32),
          .negative = hex(0x9C3400),
          .positive = hex(0x003384),
          .masked = hex(0xC4C4C4),
          .change = hex(0xF0B000),
          .heads = {hex(0x6A0F9C), hex(0x028285), hex(0x5A9E00), hex(0x6B1F3F), hex(0x6B6C02), hex(0xA92BA8),
                    hex(0x03582A), hex(0xD73A7C)},
          .least_text_contrast = 7};
}

}  // namespace

float Color::luminance() const {
  const auto linear = [](float part) {
    return part <= 0.04045F ? part / 12.92F : std::pow((part + 0.055F) / 1.055F, 2.4F);
  };
  return 0.2126F * linear(r) + 0.7152F * linear(g) + 0.0722F * linear(b);
}

float contrast(const Color& a, const Color& b) {
  const auto [darker, lighter] = std::minmax({a.luminance(), b.luminance()});
  return (lighter + 0.05F) / (darker + 0.05F);
}

Theme Theme::of(Palette palette) {
  if (palette == Palette::light) return {};
  return palette == Palette::dark ? dark_theme() : contrast_theme();
}

Color Theme::text_on(const Color& fill) const {
  const auto better = [&](const Color& a, const Color& b) { return contrast(fill, a) > contrast(fill, b) ? a : b; };
  const Color own = better(panel, ink);
  return contrast(fill, own) >= least_text_contrast ? own : better(Color::hex(0xFFFFFF), Color::hex(0));
}

Color Theme::head_ink(int index) const {
  Color color = mix(head(index), ink, 0.28F);
  while (contrast(color, wash(color)) < least_text_contrast) color = mix(color, ink, 0.05F);
  return color;
}

}  // namespace llmx
