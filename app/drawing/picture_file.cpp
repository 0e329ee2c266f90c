#include "app/drawing/picture_file.hpp"

#include <libexif/exif-data.h>
#include <png.h>
#include <turbojpeg.h>

#include "core/base/error.hpp"

namespace llmx {
namespace {

constexpr double kMostPixels = 64e6;
constexpr double kWidestKept = 1920, kTallestKept = 1080;

[[noreturn]] void refuse_damaged(const std::string& source, const char* reason) {
  throw Error("{} is damaged ({}). Save it again as a PNG or a JPEG.", source, reason);
}

void check_bytes(std::uint64_t size, const std::string& source) {
  if (size > kPictureFileLimit)
    throw Error("{} is larger than the limit of {} MiB. Save a smaller copy.", source, kPictureFileLimit >> 20U);
}

Image white_image(std::int64_t width, std::int64_t height, const std::string& source) {
  if (static_cast<double>(width * height) > kMostPixels) {
    throw Error("{} has {} × {} pixels, and the limit is {:.0f} million. Save a smaller copy.", source, width, height,
                kMostPixels / 1e6);
  }
  return {static_cast<int>(width), static_cast<int>(height), std::vector<Pixel>(width * height, 0xFFFFFFFFU)};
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

Image decode_jpeg(std::string_view bytes, const std::string& source) {
  const std::shared_ptr<void> owner(tj3Init(TJINIT_DECOMPRESS), tj3Destroy);
  tjhandle decoder = owner.get();
  const auto* data = reinterpret_cast<const unsigned char*>(bytes.data());
  tj3Set(decoder, TJPARAM_SCANLIMIT, 500);
  if (tj3DecompressHeader(decoder, data, bytes.size()) != 0) refuse_damaged(source, tj3GetErrorStr(decoder));
  if (tj3Get(decoder, TJPARAM_JPEGWIDTH) < 1) refuse_damaged(source, "it holds no picture");
  if (tj3Get(decoder, TJPARAM_COLORSPACE) >= TJCS_CMYK)
    throw Error("{} has a printer's colours (CMYK). Save it again in RGB.", source);
  Image image = white_image(tj3Get(decoder, TJPARAM_JPEGWIDTH), tj3Get(decoder, TJPARAM_JPEGHEIGHT), source);
  if (tj3Decompress8(decoder, data, bytes.size(), reinterpret_cast<unsigned char*>(image.pixels.data()), 0,
                     TJPF_RGBA) != 0)
    refuse_damaged(source, tj3GetErrorStr(decoder));
  return image;
}

/// How a camera was held, from 1 to 8 as Exif numbers it.
int orientation_of(std::string_view bytes) {
  const std::shared_ptr<ExifData> exif(
      exif_data_new_from_data(reinterpret_cast<const unsigned char*>(bytes.data()), bytes.size()), exif_data_unref);
  const ExifEntry* entry = exif ? exif_content_get_entry(exif->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION) : nullptr;
  if (entry == nullptr || entry->size < 2) return 1;
  const int orientation = exif_get_short(entry->data, exif_data_get_byte_order(exif.get()));
  return orientation >= 1 && orientation <= 8 ? orientation : 1;
}

Image upright(const Image& stored, int orientation) {
  const bool swaps = orientation >= 5;
  const bool flips_x = std::ranges::count(std::array{2, 3, 7, 8}, orientation) > 0;
  const bool flips_y = std::ranges::count(std::array{3, 4, 6, 7}, orientation) > 0;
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

}  // namespace

std::shared_ptr<const PictureFile> decode_picture(std::string name, std::string bytes, const std::string& source) {
  check_bytes(bytes.size(), source);
  const bool is_jpeg = bytes.starts_with("\xFF\xD8");
  if (!is_jpeg && !bytes.starts_with("\x89PNG"))
    throw Error("{} is neither a PNG nor a JPEG. Save it again as one of those.", source);
  const Image whole = is_jpeg ? upright(decode_jpeg(bytes, source), orientation_of(bytes)) : decode_png(bytes, source);
  const double factor = std::min(kWidestKept / whole.width, kTallestKept / whole.height);
  const auto side = [&](int length) { return static_cast<int>(std::lround(length * factor)); };
  return std::make_shared<const PictureFile>(
      PictureFile{std::move(name), std::move(bytes),
                  std::make_shared<const Image>(shrunk(whole, side(whole.width), side(whole.height)))});
}

std::shared_ptr<const PictureFile> read_picture(const fs::path& path) {
  const File file(path, File::Mode::read);
  check_bytes(file.size(), path.string());
  return decode_picture(path.filename().string(), file.read_all(kPictureFileLimit), path.string());
}

}  // namespace llmx
