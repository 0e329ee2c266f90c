#pragma once

#include <optional>

#include "app/render/typeface.hpp"
#include "core/base/file.hpp"

namespace llmx {

/// Where characters come from that the built-in fonts lack.
class SystemFonts {
 public:
  virtual ~SystemFonts() = default;
  /// One that has the character, and that it has not given before. It is valid for as long as this lives.
  virtual std::optional<Typeface> find(char32_t point) = 0;
};

std::unique_ptr<SystemFonts> open_system_fonts();

struct FontFile {
  fs::path path;
  int index = 0;  // in a collection
};

/// An installed font that has the character. Any thread may ask. Linux and Windows each have their font_search.cpp.
std::optional<FontFile> find_system_font(char32_t point);

}  // namespace llmx
