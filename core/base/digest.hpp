#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

namespace llmx {

enum class DigestKind : std::uint8_t { sha1, sha256 };

/// Of the pieces that `next` gives, up to the first empty one.
std::vector<unsigned char> digest(DigestKind kind, const std::function<std::string_view()>& next);

}  // namespace llmx
