#include "core/base/checksum.hpp"

#include <fmt/ranges.h>
#include <xxhash.h>

#include <utility>

#include "core/base/error.hpp"

namespace llmx {
namespace {

std::string file_digest(DigestKind kind, std::string_view prefix, const File& file, const std::stop_token& stop) {
  constexpr std::uint64_t kChunkBytes = 1U << 20U;
  const std::uint64_t size = file.size();
  std::uint64_t at = 0;
  std::string chunk;
  const auto next = [&]() -> std::string_view {
    if (!prefix.empty()) return std::exchange(prefix, {});
    throw_if_cancelled(stop);
    chunk.resize(std::min(kChunkBytes, size - at));
    file.read(at, std::as_writable_bytes(std::span(chunk)));
    at += chunk.size();
    return chunk;
  };
  return fmt::format("{:02x}", fmt::join(digest(kind, next), ""));
}

}  // namespace

bool is_hex(std::string_view text, std::size_t digits) {
  return text.size() == digits && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string sha256(const File& file, const std::stop_token& stop) {
  return file_digest(DigestKind::sha256, "", file, stop);
}

std::string sha256(std::string_view bytes) {
  return fmt::format("{:02x}", fmt::join(digest(DigestKind::sha256, [&] { return std::exchange(bytes, {}); }), ""));
}

std::string git_blob_sha1(const File& file, const std::stop_token& stop) {
  return file_digest(DigestKind::sha1, fmt::format("blob {}", file.size()) + '\0', file, stop);
}

std::string quick_hash(std::span<const std::byte> bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

}  // namespace llmx
