#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>
#include "core/base/file.hpp"

namespace llmx {

bool is_hex(std::string_view text, std::size_t digits);

/// All give lower-case hexadecimal.
std::string sha256(const File& file, const std::stop_token& stop);
std::string sha256(std::string_view bytes);
/// The name that Git gives these contents.
std::string git_blob_sha1(const File& file, const std::stop_token& stop);
/// 128 bits of XXH3, at the speed of memory. It tells changed contents apart, and is no guard against forgery.
std::string quick_hash(std::span<const std::byte> bytes);
inline std::string quick_hash(std::string_view text) { return quick_hash(std::as_bytes(std::span(text))); }

enum class DigestKind : std::uint8_t { sha1, sha256 };

/// Of the pieces that `next` gives, up to the first empty one.
std::vector<unsigned char> digest(DigestKind kind, const std::function<std::string_view()>& next);

}  // namespace llmx
