#pragma once

#include <string>
#include <string_view>

namespace llmx {

/// Leaves only letters, digits and - . _ ~ as they are.
std::string percent_encoded(std::string_view text);
/// As a form's value: + is a space, and a % that starts no byte stays.
std::string percent_decoded(std::string_view text);

}  // namespace llmx
