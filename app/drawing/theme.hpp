#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "app/drawing/geometry.hpp"

namespace llmx {

struct Color {
  float r = 0, g = 0, b = 0, a = 0;

  static constexpr Color hex(std::uint32_t rgb) {
    return {(rgb >> 16U & 255U) / 255.0F, (rgb >> 8U & 255U) / 255.0F, (rgb & 255U) / 255.0F, 1};
  }
  Color faded(float opacity) const { return {r, g, b, a * opacity}; }
  /// How bright it looks, from 0 to 1, as WCAG defines it.
  float luminance() const;
  bool operator==(const Color&) const = default;
};

inline Color mix(Color a, Color b, float t) {
  if (a.a == 0) a = b.faded(0);
  if (b.a == 0) b = a.faded(0);
  return {mix(a.r, b.r, t), mix(a.g, b.g, t), mix(a.b, b.b, t), mix(a.a, b.a, t)};
}

/// From 1 to 21.
float contrast(const Color& a, const Color& b);

enum class Palette : std::uint8_t { light, dark, contrast };
constexpr std::array<std::string_view, 3> kPaletteNames = {"light", "dark", "contrast"};

/// Every colour means one thing, wherever it appears. These are the light theme's.
struct Theme {
  static Theme of(Palette palette);

  Color backdrop = Color::hex(0xF3F5F9);
  Color panel = Color::hex(0xFFFFFF);
  Color border = Color::hex(0xDDE2EB);
  Color frame = Color::hex(0xB9C1CF);
  Color ink = Color::hex(0x1B2233);
  Color muted = Color::hex(0x5B667C);
  Color disabled = Color::hex(0xAAB2C1);
  Color accent = Color::hex(0x3B4BCF);
  Color accent_wash = Color::hex(0xEDF0FE);
  Color warning = Color::hex(0x8A5200);
  Color warning_wash = Color::hex(0xFFF4DC);
  Color error = Color::hex(0xA8231A);
  Color error_wash = Color::hex(0xFDECEA);
  Color good = Color::hex(0x13714F);

  Color negative = Color::hex(0xB8531D);
  Color positive = Color::hex(0x27589E);
  Color masked = Color::hex(0xE3E6ED);
  /// Around what a gain or a switch has changed.
  Color change = Color::hex(0xFFC61A);

  /// None is near the colour of a sign, and neighbours stay apart for colour-blind people. A head's number is always
  /// shown too.
  std::array<Color, 8> heads = {Color::hex(0x894DC2), Color::hex(0x1FB3A4), Color::hex(0x7DB51B), Color::hex(0xB31F65),
                                Color::hex(0x847F04), Color::hex(0xD66DD9), Color::hex(0x155F36), Color::hex(0xAB7188)};
  float least_text_contrast = 4.5F;

  Color head(int index) const { return heads.at(index % heads.size()); }
  /// Ink or paper, whichever reads better on that fill. On a tone between the two it takes black or white.
  Color text_on(const Color& fill) const;
  /// Strong enough for text.
  Color head_ink(int index) const;
  Color wash(const Color& color, float strength = 0.12F) const { return mix(panel, color, strength); }
};

}  // namespace llmx
