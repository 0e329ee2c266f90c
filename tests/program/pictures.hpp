#pragma once

#include <png.h>

#include "tests/support/support.hpp"

namespace llmx::testing {

/// [height, 3 · width]: red, green and blue, from 0 to 255.
inline Matrix read_png(const fs::path& path) {
  png_image image{};
  image.version = PNG_IMAGE_VERSION;
  REQUIRE(png_image_begin_read_from_file(&image, path.c_str()) != 0);
  image.format = PNG_FORMAT_RGB;
  Eigen::Matrix<unsigned char, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor> bytes(image.height, 3 * image.width);
  REQUIRE(png_image_finish_read(&image, nullptr, bytes.data(), 0, nullptr) != 0);
  return bytes.cast<float>();
}

/// The same for the XWD file in which Xvfb keeps its screen.
inline Matrix read_xwd(const fs::path& path) {
  const std::string file = read_bytes(path);
  const auto byte = [&](Index at) { return static_cast<unsigned char>(file[at]); };
  const auto field = [&](Index number) { return Index{byte(4 * number + 2)} * 256 + byte(4 * number + 3); };
  const Index first_pixel = field(0) + 12 * field(19);  // after the header and the table of colours
  Matrix pixels(field(5), 3 * field(4));
  for (Index y = 0; y < pixels.rows(); ++y) {
    for (Index at = 0; at < pixels.cols(); ++at)
      pixels(y, at) = byte(first_pixel + y * field(12) + at / 3 * 4 + 2 - at % 3);
  }
  return pixels;
}

}  // namespace llmx::testing
