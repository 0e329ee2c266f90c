#include "app/drawing/pixels.hpp"

#include <algorithm>
#include <array>

namespace llmx {
namespace {

Pixel mean_of_block(const Image& image, std::int64_t left, std::int64_t top, std::int64_t right, std::int64_t bottom) {
  std::array<std::int64_t, 4> sums{};
  for (std::int64_t y = top; y < bottom; ++y) {
    for (std::int64_t x = left; x < right; ++x) {
      for (unsigned channel = 0; channel < 4; ++channel)
        sums.at(channel) += image.pixels[y * image.width + x] >> 8 * channel & 255U;
    }
  }
  const std::int64_t count = (right - left) * (bottom - top);
  Pixel mean = 0;
  for (unsigned channel = 0; channel < 4; ++channel)
    mean |= static_cast<Pixel>((sums.at(channel) + count / 2) / count) << 8 * channel;
  return mean;
}

}  // namespace

Image shrunk(const Image& image, int width, int height) {
  Image small{std::clamp(width, 1, image.width), std::clamp(height, 1, image.height), {}};
  small.pixels.reserve(static_cast<std::size_t>(small.width) * small.height);
  for (std::int64_t y = 0; y < small.height; ++y) {
    for (std::int64_t x = 0; x < small.width; ++x) {
      small.pixels.push_back(mean_of_block(image, x * image.width / small.width, y * image.height / small.height,
                                           (x + 1) * image.width / small.width, (y + 1) * image.height / small.height));
    }
  }
  return small;
}

Image upright(const Image& stored, int orientation) {
  const bool swaps = orientation >= 5;
  const bool flips_x = contains(std::array{2, 3, 7, 8}, orientation);
  const bool flips_y = contains(std::array{3, 4, 6, 7}, orientation);
  Image image{swaps ? stored.height : stored.width, swaps ? stored.width : stored.height, {}};
  image.pixels.reserve(stored.pixels.size());
  for (int y = 0; y < image.height; ++y) {
    for (int x = 0; x < image.width; ++x) {
      const auto [column, row] = swaps ? std::pair(y, x) : std::pair(x, y);
      image.pixels.push_back(stored.pixels[(flips_y ? stored.height - 1 - row : row) * stored.width +
                                           (flips_x ? stored.width - 1 - column : column)]);
    }
  }
  return image;
}

}  // namespace llmx
