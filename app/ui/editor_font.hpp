#pragma once

#include "app/render/fonts.hpp"

struct ImFont;

namespace llmx {

/// Gives ImGui's text boxes the letters that our own layout has found fonts for.
class EditorFont {
 public:
  explicit EditorFont(Fonts& fonts);

  /// Call it before a text is shown in a box.
  void prepare(std::string_view text);

 private:
  Fonts& fonts_;
  ImFont* font_;
  std::size_t merged_;  // of the fonts' typefaces, those before this one have been dealt with
};

}  // namespace llmx
