#pragma once

#include <string>
#include <string_view>

/// Byte-level vocabularies spell each of the 256 bytes as a printable character, a space as Ġ.
namespace llmx::byte_level {

std::string spell(std::string_view bytes);
/// The reverse. A character outside the alphabet stands for itself.
std::string unspell(std::string_view spelling);

}  // namespace llmx::byte_level
