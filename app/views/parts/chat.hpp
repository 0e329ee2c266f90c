#pragma once

#include "app/views/context.hpp"

namespace llmx {

/// The conversation up to the reply, from the top of `area` on. Gives its height.
float draw_turns(Canvas& canvas, const Context& context, const Rect& area);
/// For the user's next message, which follows the reply as it has been written so far.
void draw_chat_box(Canvas& canvas, const Context& context, const Rect& place);
void add_chat_items(Menu& menu, const Words& say, const Scene& scene);

}  // namespace llmx
