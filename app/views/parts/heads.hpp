#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

struct HeadsOptions {
  /// With the gain on one line, for a screen that needs the room below.
  bool compact = false;
  /// The row to outline in every heatmap, as it sweeps; the followed token's if none.
  std::optional<float> query = {};
};

struct HeadsLayout {
  Rect area;  // what was used
  /// For each head, where its ribbon starts. A thumbnail has none.
  std::vector<std::optional<Rect>> outlets;
};

/// Every head's heatmap with its gain: a card each if they fit, and otherwise one card and thumbnails.
HeadsLayout draw_heads(Stage& stage, Rect area, const HeadsOptions& options = {});

/// A head of the shown layer, by what was measured: a sandbox's skills, or else its behaviour.
struct RoleText {
  std::string full, brief, explanation;
};
RoleText describe_role(const Context& context, int head);

/// The top of `room`, as far as a pattern needs it: cross-attention grows with each written token.
Rect pattern_place(const Run& run, Rect room);

/// The beat's caption, about the key that the followed token looks at most. If that is the first token, it says why.
void caption_strongest_key(Stage& stage);
/// The key that a query looks at most.
Index strongest_key(const Run& run, int head, Index query);

/// From 0 to 2, with a tick and a slight pull at 1.
void draw_gain_slider(Canvas& canvas, const std::string& id, const Rect& rect, const std::vector<HeadId>& heads,
                      const AppState& state, float knob = 7);
/// Off the bottom of `area`.
void take_reset_button(Canvas& canvas, const Context& context, Rect& area);

}  // namespace llmx
