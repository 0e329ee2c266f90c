#include "app/render/image.hpp"

#include <png.h>

#include <zlib.h>
#include <array>
#include "core/base/error.hpp"

namespace llmx {
namespace {

/// libpng's simple interface does not write this chunk.
std::string resolution_chunk(float points_per_pixel) {
  std::array<png_byte, 21> chunk = {0, 0, 0, 9, 'p', 'H', 'Y', 's'};
  const auto pixels_per_metre = static_cast<png_uint_32>(std::lround(72 / 0.0254F / points_per_pixel));
  png_save_uint_32(&chunk[8], pixels_per_metre);
  png_save_uint_32(&chunk[12], pixels_per_metre);
  chunk[16] = PNG_RESOLUTION_METER;
  png_save_uint_32(&chunk[17], crc32(0, &chunk[4], 13));
  return {chunk.begin(), chunk.end()};
}

}  // namespace

Pixel to_pixel(const Color& color) {
  const auto byte = [](float share) { return static_cast<Pixel>(std::lround(std::clamp(share, 0.0F, 1.0F) * 255)); };
  return byte(color.r) | byte(color.g) << 8U | byte(color.b) << 16U | byte(color.a) << 24U;
}

std::string to_hex(const Color& color) {
  const Pixel pixel = to_pixel(color);
  return fmt::format("#{:02x}{:02x}{:02x}", pixel & 255U, pixel >> 8U & 255U, pixel >> 16U & 255U);
}

Color to_color(Pixel pixel) {
  const auto share = [pixel](unsigned shift) { return (pixel >> shift & 255U) / 255.0F; };
  return {share(0), share(8), share(16), share(24)};
}

std::string encode_png(const Image& image, std::optional<float> points_per_pixel) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  header.width = image.width;
  header.height = image.height;
  header.format = PNG_FORMAT_RGBA;
  std::string bytes(PNG_IMAGE_PNG_SIZE_MAX(header), '\0');
  png_alloc_size_t size = bytes.size();
  if (png_image_write_to_memory(&header, bytes.data(), &size, 0, image.pixels.data(), 0, nullptr) == 0) {
    throw Error("Cannot encode the PNG: {}. Try a smaller size.", header.message);
  }
  bytes.resize(size);
  constexpr std::size_t kEndOfHeader = 33;
  if (points_per_pixel) bytes.insert(kEndOfHeader, resolution_chunk(*points_per_pixel));
  return bytes;
}

}  // namespace llmx
