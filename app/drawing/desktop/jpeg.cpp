#include "app/drawing/picture_file.hpp"

#include <turbojpeg.h>

#include "core/base/error.hpp"

namespace llmx {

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

}  // namespace llmx
