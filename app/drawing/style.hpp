#pragma once

/// The sizes that every screen chooses from, in layout units. Colours are in theme.hpp, and easing in geometry.hpp.
namespace llmx {

// Sizes of type. No text is smaller than the first, subscripts included.
constexpr float kSmallText = 12, kNoteText = 13, kBodyText = 14, kLargeText = 16, kLeadText = 18, kHeadingText = 20,
                kDisplayText = 28;

// Corners: of buttons, chips and cells; and of panels and cards.
constexpr float kCorner = 7, kCardCorner = 12;

// Room between neighbours, around a part, and for a finger.
constexpr float kGap = 8, kMargin = 16, kTouchSize = 44;

}  // namespace llmx
