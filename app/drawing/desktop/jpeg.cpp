#include "app/drawing/jpeg.hpp"

#include <libexif/exif-data.h>
#include <turbojpeg.h>

#include "core/base/error.hpp"

namespace llmx {
namespace {

Image decode_as_stored(std::string_view bytes, const std::string& source) {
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

Image decode_jpeg(std::string_view bytes, const std::string& source) {
  return upright(decode_as_stored(bytes, source), orientation_of(bytes));
}

}  // namespace llmx
