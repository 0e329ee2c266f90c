#include "app/ui/editor_font.hpp"

#include <imgui_internal.h>

#include "core/base/utf8.hpp"

namespace llmx {
namespace {

constexpr std::size_t kFirstFallback = static_cast<std::size_t>(Face::mono) + 1;
constexpr std::size_t kMostMerged = 12;  // ImGui merges at most 16 into one

/// ImGui sizes a font by its line, so each is scaled to have the em of `regular`.
ImFont* add_to_imgui(const Typeface& typeface, const Typeface& regular, ImFont* merged_into) {
  ImFontConfig config;
  config.FontDataOwnedByAtlas = false;
  config.OversampleH = 2;
  config.FontNo = typeface.index;
  config.MergeMode = merged_into != nullptr;
  config.DstFont = merged_into;
  return ImGui::GetIO().Fonts->AddFontFromMemoryTTF(const_cast<char*>(typeface.bytes.data()),
                                                    static_cast<int>(typeface.bytes.size()),
                                                    16 * typeface.line_height / regular.line_height, &config);
}

}  // namespace

EditorFont::EditorFont(Fonts& fonts)
    : fonts_(fonts), font_(add_to_imgui(fonts.typefaces()[0], fonts.typefaces()[0], nullptr)), merged_(kFirstFallback) {
  prepare("");
}

void EditorFont::prepare(std::string_view text) {
  // One character at a time, since the text may be megabytes long.
  while (!text.empty()) {
    const std::size_t bytes = utf8::first_character(text).bytes;
    if (bytes > 1) fonts_.width(text.substr(0, bytes), kSmallText, Face::regular);
    text.remove_prefix(bytes);
  }
  const std::deque<Typeface>& typefaces = fonts_.typefaces();
  for (; merged_ < std::min(typefaces.size(), kFirstFallback + kMostMerged); ++merged_) {
    add_to_imgui(typefaces[merged_], typefaces[0], font_);
    // ImGui remembers that it found no glyph for the letter which was just typed.
    ImFontAtlasFontDiscardBakes(ImGui::GetIO().Fonts, font_, 0);
  }
}

}  // namespace llmx
