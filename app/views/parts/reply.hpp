#pragma once

#include "app/views/parts/stage.hpp"

namespace llmx {

/// What the model writes with the user's changes and as trained, and which heads chose one of its words.
void draw_reply_panel(Canvas& canvas, const Context& context, Rect area);

constexpr float kReplyPanelWidth = 290;
inline bool can_reply(const Context& context) {
  return context.results.run && context.config().output == Output::next_token;
}
/// Whether the next word's panel has a button for it.
inline bool offers_reply(const Context& context) {
  return can_reply(context) && !context.run().model->sandbox && !context.run().model->worked &&
         !context.config().has_encoder();
}
/// Whether that panel takes the place of the next word's.
inline bool has_reply_panel(const Context& context) { return context.scene.shows_reply() && can_reply(context); }
/// A room has no panels, so there a picture that is about the reply gives it part of `area`. Says whether it did.
bool take_reply_for_room(Stage& stage, Rect& area);
/// Opens it.
Button reply_button(const Context& context);

}  // namespace llmx
