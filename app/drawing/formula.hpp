#pragma once

#include <string>
#include <string_view>

namespace llmx {

/// Markup for a user's text. All of it stays as typed, but for formulas between dollar signs, which take a little of
/// TeX's notation, as in $QK^T / \sqrt{d_k}$. docs/lecturing.md lists it.
std::string with_formulas(std::string_view text);

}  // namespace llmx
