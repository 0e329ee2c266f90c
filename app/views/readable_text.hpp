#pragma once

#include "app/drawing/drawing.hpp"

namespace llmx {

/// A part of the screen, for a screen reader.
struct Passage {
  enum class Kind : std::uint8_t { heading, paragraph, news, button };

  Kind kind;
  std::string id;  // a button's is that of its control
  std::string text;

  bool operator==(const Passage&) const = default;
};

/// The narration, the questions, the prediction and the messages, and every button that has a label. Of a screen with a
/// dialog, only the dialog.
std::vector<Passage> readable_text(const Drawing& drawing);

}  // namespace llmx
