#include "app/render/image.hpp"

#include <png.h>

#include "core/base/error.hpp"

namespace llmx {

Pixel to_pixel(const Color& color) {
  const auto byte = [](float share) { return static_cast<Pixel>(std::lround(std::clamp(share, 0.0F, 1.0F) * 255)); };
  return byte(color.r) | byte(color.g) << 8U | byte(color.b) << 16U | byte(color.a) << 24U;
}

Color to_color(Pixel pixel) {
  const auto share = [pixel](unsigned shift) { return (pixel >> shift & 255U) / 255.0F; };
  return {share(0), share(8), share(16), share(24)};
}

std::string encode_png(const Image& image) {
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
  return bytes;
}

}  // namespace llmx
