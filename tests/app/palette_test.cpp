#include "app/drawing/theme.hpp"
#include "tests/support/support.hpp"

using namespace llmx;

TEST_SUITE_BEGIN("palette");

namespace {

/// Full colour vision, protanopia, deuteranopia and tritanopia, on linear RGB: Machado, Oliveira and Fernandes (2009).
std::array<Eigen::Matrix3f, 4> kinds_of_vision() {
  return {Eigen::Matrix3f::Identity(),
          Eigen::Matrix3f{{0.152F, 1.053F, -0.205F}, {0.115F, 0.786F, 0.099F}, {-0.004F, -0.048F, 1.052F}},
          Eigen::Matrix3f{{0.367F, 0.861F, -0.228F}, {0.280F, 0.673F, 0.047F}, {-0.012F, 0.043F, 0.969F}},
          Eigen::Matrix3f{{1.256F, -0.077F, -0.179F}, {-0.078F, 0.931F, 0.148F}, {0.005F, 0.691F, 0.304F}}};
}

/// In Oklab, where about 0.02 can just be seen.
float seen_distance(const Color& a, const Color& b, const Eigen::Matrix3f& vision) {
  const Eigen::Matrix3f to_cones{{0.4122F, 0.5363F, 0.0514F}, {0.2119F, 0.6807F, 0.1074F}, {0.0883F, 0.2817F, 0.6300F}};
  const Eigen::Matrix3f to_lab{
      {0.2105F, 0.7936F, -0.0041F}, {1.9780F, -2.4286F, 0.4506F}, {0.0259F, 0.7828F, -0.8087F}};
  const auto place = [&](const Color& color) -> Eigen::Vector3f {
    const auto linear = [](float part) { return Color{part, part, part}.luminance(); };
    const Eigen::Vector3f seen =
        (vision * Eigen::Vector3f(linear(color.r), linear(color.g), linear(color.b))).cwiseMax(0);
    return to_lab * (to_cones * seen).array().pow(1.0F / 3).matrix();
  };
  return (place(a) - place(b)).norm();
}

}  // namespace

TEST_CASE("no head has the colour of a sign, and the first four differ for colour-blind people too") {
  for (const Palette palette : {Palette::light, Palette::dark, Palette::contrast}) {
    CAPTURE(kPaletteNames.at(static_cast<std::size_t>(palette)));
    const Theme theme = Theme::of(palette);
    for (const Color& head : theme.heads) {
      for (const Color& sign : {theme.negative, theme.positive})
        CHECK(seen_distance(head, sign, kinds_of_vision()[0]) > 0.1F);
    }
    for (const Eigen::Matrix3f& vision : kinds_of_vision()) {
      CHECK(seen_distance(theme.negative, theme.positive, vision) > 0.1F);
      for (int head = 0; head < 8; ++head) {
        CAPTURE(head);
        CHECK(seen_distance(theme.head(head), theme.head(head + 1), vision) > 0.06F);
        for (int other = head + 1; other < 4; ++other)
          CHECK(seen_distance(theme.head(head), theme.head(other), vision) > 0.06F);
      }
    }
  }
}

TEST_CASE("in every theme, text stands out from what it is written on") {
  for (const Palette palette : {Palette::light, Palette::dark, Palette::contrast}) {
    const Theme theme = Theme::of(palette);
    const float least = palette == Palette::contrast ? 7 : 4.5F;  // WCAG's AAA and AA
    for (const Color& ink : {theme.ink, theme.muted, theme.accent, theme.warning, theme.error, theme.good})
      CHECK(contrast(ink, theme.panel) >= least);
    for (const auto& [ink, wash] : {std::pair{theme.accent, theme.accent_wash},
                                    {theme.warning, theme.warning_wash},
                                    {theme.error, theme.error_wash}})
      CHECK(contrast(ink, wash) >= least);
    for (int head = 0; head < 8; ++head) CHECK(contrast(theme.head_ink(head), theme.panel) >= least);
  }
}

TEST_SUITE_END();
