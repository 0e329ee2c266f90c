#include "app/drawing/picture_file.hpp"

#include <zlib.h>

#include <algorithm>
#include <array>
#include <cstdint>

// Both formats are a series of labelled parts. Only those that a decoder needs are kept, so a kind of tag that is
// invented later goes too.
namespace llmx {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kExifLabel = "Exif\0\0"sv;
constexpr std::size_t kPngSignature = 8;

/// As much of that part as there is.
std::string_view slice(std::string_view bytes, std::uint64_t first, std::uint64_t count) {
  return first >= bytes.size() ? "" : bytes.substr(first, std::min<std::uint64_t>(count, bytes.size()));
}

std::uint64_t number_in(std::string_view bytes, bool is_big_endian = true) {
  std::uint64_t value = 0;
  for (std::size_t at = 0; at < bytes.size(); ++at)
    value = value << 8U | static_cast<unsigned char>(bytes[is_big_endian ? at : bytes.size() - 1 - at]);
  return value;
}

std::string big_endian(std::uint64_t value, unsigned size) {
  std::string bytes;
  while (size-- > 0) bytes += static_cast<char>(value >> 8 * size & 255U);
  return bytes;
}

/// Exif is a byte order, the place of a directory, and there entries of 12 bytes: a tag, a type, a count and a value.
int orientation_in(std::string_view exif) {
  constexpr std::uint64_t kOrientationTag = 0x112;
  if (exif.starts_with(kExifLabel)) exif.remove_prefix(kExifLabel.size());
  const auto read = [&](std::uint64_t at, int size) {
    return number_in(slice(exif, at, size), exif.starts_with("MM"));
  };
  const std::uint64_t directory = read(4, 4);
  for (std::uint64_t entry = 0; entry < read(directory, 2); ++entry) {
    const std::uint64_t at = directory + 2 + 12 * entry;
    const std::uint64_t value = read(at + 8, 2);
    if (read(at, 2) == kOrientationTag && value >= 1 && value <= 8) return static_cast<int>(value);
  }
  return 1;
}

std::string exif_of(int orientation) {
  return std::string("MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01"sv) + big_endian(orientation, 2) +
         std::string(6, '\0');
}

/// A chunk is a length, a name, that many bytes and a checksum.
BarePicture bare_png(std::string_view bytes) {
  constexpr std::array kNeeded = {"IHDR"sv, "PLTE"sv, "tRNS"sv, "gAMA"sv, "cHRM"sv, "sRGB"sv, "IDAT"sv, "IEND"sv};
  BarePicture bare{std::string(slice(bytes, 0, kPngSignature))};
  for (std::size_t at = kPngSignature; at < bytes.size();) {
    const std::uint64_t length = number_in(slice(bytes, at, 4));
    const std::string_view chunk = slice(bytes, at, length + 12);
    const std::string_view name = slice(chunk, 4, 4);
    if (name == "eXIf") bare.orientation = orientation_in(slice(chunk, 8, length));
    if (contains(kNeeded, name)) bare.bytes += chunk;
    if (name == "IEND") break;
    at += chunk.size();
  }
  return bare;
}

/// In a scan's data, 0xFF is followed by 0 or by the number of a restart, and starts no segment.
std::size_t next_jpeg_segment(std::string_view bytes, std::size_t at) {
  for (at = bytes.find('\xFF', at); at < bytes.size() - 1; at = bytes.find('\xFF', at + 1)) {
    const auto kind = static_cast<unsigned char>(bytes[at + 1]);
    if (kind >= 0xC0 && kind != 0xFF && (kind < 0xD0 || kind > 0xD8)) return at;
  }
  return bytes.size();
}

/// A segment is 0xFF, its kind, a length that counts itself, and the contents.
BarePicture bare_jpeg(std::string_view bytes) {
  constexpr unsigned kEnd = 0xD9, kScan = 0xDA, kJfif = 0xE0, kExif = 0xE1, kAdobe = 0xEE;
  constexpr std::size_t kColourHeader = 12;
  BarePicture bare{std::string(slice(bytes, 0, 2))};
  for (std::size_t at = next_jpeg_segment(bytes, 2); at < bytes.size();) {
    const auto kind = static_cast<unsigned char>(bytes[at + 1]);
    if (kind == kEnd) {
      bare.bytes += slice(bytes, at, 2);
      break;
    }
    const std::string_view segment =
        slice(bytes, at, 2 + std::max<std::uint64_t>(2, number_in(slice(bytes, at + 2, 2))));
    const std::string_view contents = slice(segment, 4, segment.size());
    const std::size_t next = next_jpeg_segment(bytes, at + segment.size());
    // These two say how the colours are coded. JFIF's ends with the size of a thumbnail, which becomes 0 × 0.
    const bool is_jfif = kind == kJfif && contents.starts_with("JFIF\0"sv);
    if (kind < kJfif) {
      bare.bytes += kind == kScan ? slice(bytes, at, next - at) : segment;
    } else if (is_jfif || (kind == kAdobe && contents.starts_with("Adobe"))) {
      const std::string header = std::string(slice(contents, 0, kColourHeader)) + std::string(is_jfif ? 2 : 0, '\0');
      bare.bytes += std::string(slice(segment, 0, 2)) + big_endian(header.size() + 2, 2) + header;
    } else if (kind == kExif && contents.starts_with(kExifLabel) && bare.orientation == 1) {
      bare.orientation = orientation_in(contents);
    }
    at = next;
  }
  return bare;
}

}  // namespace

BarePicture without_metadata(std::string_view bytes) { return is_jpeg(bytes) ? bare_jpeg(bytes) : bare_png(bytes); }

std::string with_orientation(BarePicture picture) {
  std::string& bytes = picture.bytes;
  if (picture.orientation == 1) return std::move(bytes);
  const std::string exif = exif_of(picture.orientation);
  if (is_jpeg(bytes)) {
    const std::size_t place =
        slice(bytes, 2, 2) == "\xFF\xE0" ? 4 + number_in(slice(bytes, 4, 2)) : 2;  // after any JFIF
    const std::string contents = std::string(kExifLabel) + exif;
    bytes.insert(place, "\xFF\xE1" + big_endian(contents.size() + 2, 2) + contents);
  } else {
    constexpr std::size_t kAfterHeader = kPngSignature + 25;
    const std::string named = "eXIf" + exif;
    const uLong checksum = crc32(0, reinterpret_cast<const Bytef*>(named.data()), named.size());
    bytes.insert(kAfterHeader, big_endian(exif.size(), 4) + named + big_endian(checksum, 4));
  }
  return std::move(bytes);
}

}  // namespace llmx
