#include "app/drawing/picture_file.hpp"

#include "core/base/web/page.hpp"

namespace llmx {

Image decode_jpeg(std::string_view bytes, const std::string& source) {
  const Json picture = ask_page("decodePicture", {}, std::as_bytes(std::span(bytes)));
  if (picture.is_null()) refuse_damaged(source, "the browser cannot read it");
  Image image = white_image(picture["width"], picture["height"], source);
  ask_page("takePixels", picture["id"], std::as_bytes(std::span(image.pixels)));
  return image;
}

}  // namespace llmx
