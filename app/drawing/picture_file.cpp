#include "app/drawing/picture_file.hpp"

#include <png.h>

#include "core/base/error.hpp"

namespace llmx {
namespace {

constexpr double kMostPixels = 64e6;
constexpr double kWidestKept = 1920, kTallestKept = 1080;

void check_bytes(std::uint64_t size, const std::string& source) {
  if (size > kPictureFileLimit)
    throw Error("{} is larger than the limit of {} MiB. Save a smaller copy.", source, kPictureFileLimit >> 20U);
}

Image decode_png(std::string_view bytes, const std::string& source) {
  png_image header{};
  header.version = PNG_IMAGE_VERSION;
  const std::shared_ptr<png_image> owner(&header, png_image_free);
  if (png_image_begin_read_from_memory(&header, bytes.data(), bytes.size()) == 0)
    refuse_damaged(source, header.message);
  Image image = white_image(header.width, header.height, source);
  header.format = PNG_FORMAT_RGBA;
  header.flags |= PNG_IMAGE_FLAG_16BIT_sRGB;
  if (png_image_finish_read(&header, nullptr, image.pixels.data(), 0, nullptr) == 0)
    refuse_damaged(source, header.message);
  // A figure with a clear background is drawn for white paper.
  for (Pixel& pixel : image.pixels) {
    const Pixel alpha = pixel >> 24U;
    const auto on_white = [&](unsigned shift) {
      return (255 - (255 - (pixel >> shift & 255U)) * alpha / 255) << shift;
    };
    pixel = on_white(0) | on_white(8) | on_white(16) | 0xFF000000U;
  }
  return image;
}

}  // namespace

void refuse_damaged(const std::string& source, const char* reason) {
  throw Error("{} is damaged ({}). Save it again as a PNG or a JPEG.", source, reason);
}

Image white_image(std::int64_t width, std::int64_t height, const std::string& source) {
  if (static_cast<double>(width * height) > kMostPixels) {
    throw Error("{} has {} × {} pixels, and the limit is {:.0f} million. Save a smaller copy.", source, width, height,
                kMostPixels / 1e6);
  }
  return {static_cast<int>(width), static_cast<int>(height), std::vector<Pixel>(width * height, 0xFFFFFFFFU)};
}

std::shared_ptr<const PictureFile> decode_picture(std::string name, std::string bytes, const std::string& source) {
  check_bytes(bytes.size(), source);
  if (!is_jpeg(bytes) && !is_png(bytes))
    throw Error("{} is neither a PNG nor a JPEG. Save it again as one of those.", source);
  BarePicture bare = without_metadata(bytes);
  const Image whole =
      upright(is_jpeg(bytes) ? decode_jpeg(bare.bytes, source) : decode_png(bare.bytes, source), bare.orientation);
  bytes = with_orientation(std::move(bare));
  const double factor = std::min(kWidestKept / whole.width, kTallestKept / whole.height);
  const auto side = [&](int length) { return static_cast<int>(std::lround(length * factor)); };
  return share(
      PictureFile{std::move(name), std::move(bytes), share(shrunk(whole, side(whole.width), side(whole.height)))});
}

std::shared_ptr<const PictureFile> read_picture(const fs::path& path) {
  const File file(path, File::Mode::read);
  check_bytes(file.size(), path.string());
  return decode_picture(path.filename().string(), file.read_all(kPictureFileLimit), path.string());
}

}  // namespace llmx
