#pragma once

#include <optional>
#include <string>
#include <vector>
#include "core/math/matrix.hpp"

/// What the cells of a prompt set hold, besides plain text.
namespace llmx::lab {

/// Such as "12", or "12.0" as pandas writes it in a column that has gaps.
std::optional<Index> whole_number(const std::string& text);

/// The members of a list as JSON or Python writes it, or else the cell alone. "[1]" and "[]" are more likely text, and
/// stay so unless `holds_ids`.
std::vector<std::string> members_of(const std::string& cell, bool holds_ids = false);

}  // namespace llmx::lab
