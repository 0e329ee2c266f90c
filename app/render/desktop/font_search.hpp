#pragma once

#include <optional>

#include "core/base/file.hpp"

namespace llmx {

struct FontFile {
  fs::path path;
  int index = 0;  // in a collection
};

/// An installed font that has the character. Any thread may ask. Linux and Windows each have their font_search.cpp.
std::optional<FontFile> find_system_font(char32_t point);

}  // namespace llmx
