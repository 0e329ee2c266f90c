#pragma once

#include <array>
#include <memory>
#include <string>

#include <string_view>
#include "app/drawing/pixels.hpp"
#include "core/base/file.hpp"

namespace llmx {

constexpr std::size_t kPictureFileLimit = 16U << 20U;
constexpr std::array<std::string_view, 3> kPictureExtensions = {"png", "jpg", "jpeg"};

/// A user's PNG or JPEG file.
struct PictureFile {
  std::string name;
  std::string bytes;  // without its metadata, since a deck is passed on
  /// Upright, on white, and no larger than a screen needs.
  std::shared_ptr<const Image> image;
};

/// Both throw an Error that names a picture which is damaged or too large. `source` is what the message calls it.
std::shared_ptr<const PictureFile> decode_picture(std::string name, std::string bytes, const std::string& source);
std::shared_ptr<const PictureFile> read_picture(const fs::path& path);

/// Of a file without metadata, which a browser would act on and the desktop would not. `source` names the picture in
/// messages.
Image decode_jpeg(std::string_view bytes, const std::string& source);

// What the decoders share.
[[noreturn]] void refuse_damaged(const std::string& source, const char* reason);
/// Throws an Error for too many pixels.
Image white_image(std::int64_t width, std::int64_t height, const std::string& source);

// Takes from a PNG or JPEG file all that is not the picture: where and when it was taken, by whom and with what, its
// comments and thumbnails, and whatever follows its end. The compressed pixels are copied, so nothing of them is lost.
struct BarePicture {
  std::string bytes;
  /// How the camera was held, from 1 to 8 as Exif numbers it. The bytes no longer say.
  int orientation = 1;
};

inline bool is_jpeg(std::string_view bytes) { return bytes.starts_with("\xFF\xD8"); }
inline bool is_png(std::string_view bytes) { return bytes.starts_with("\x89PNG"); }

/// Of a PNG or a JPEG. A damaged one stays so, for its decoder to refuse.
BarePicture without_metadata(std::string_view bytes);
/// A file that every viewer shows upright. If it has to be turned, that one number is its only tag.
std::string with_orientation(BarePicture picture);

}  // namespace llmx
