#pragma once

#include "app/views/context.hpp"

/// A drawing as HTML, for whoever cannot see it.
namespace llmx {

/// Its passages and controls in reading order, and then whatever other text it shows. Each has its id as `data-id`, a
/// control has its place as `data-rect`, and what is to be read out once it changes has `data-news`. `tooltip` is
/// markup about the place that has the keyboard's focus.
std::string screen_html(const Context& context, const Drawing& drawing, const std::string& tooltip = {});
/// The same without controls and headings, to stand under a picture in a document.
std::string picture_html(const Context& context, const Drawing& drawing);

/// A table of where each token's row of attention is largest. The tokens are markup.
Passage where_tokens_look(const Words& say, const std::string& id, const std::string& title, const Grid& pattern,
                          const std::vector<std::string>& queries, const std::vector<std::string>& keys);

}  // namespace llmx
