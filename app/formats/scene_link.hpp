#pragma once

#include "app/formats/scene_file.hpp"

/// A scene in the fragment of an address. docs/formats.md describes it.
namespace llmx {

constexpr std::size_t kLongestFragment = 16'000;

/// Without a query or a fragment. Throws an Error for what is not a site's address.
std::string site_address(const std::string& typed);

/// With any question that is open in the `room`, and without the Lab's results, since a link carries no numbers. Throws
/// an Error for a scene that no link can hold.
std::string link_to(Scene scene, const Presentation& room, const std::string& site);
/// The same for what is on screen, in the language that the user has chosen, if any. With `as_frame`, it is the HTML
/// that shows that alone inside another page.
std::string link_to(const AppState& state, const Results& results, const std::string& site, bool as_frame);
/// Throws an Error while a slide without a model covers the scene.
void require_scene_to_link(const AppState& state);
/// `fragment` is what follows the #. A link with a question gives a deck of one scene.
SceneFile read_link(std::string_view fragment, const Lesson& lesson);

/// As adopt(), for what anyone may have sent. Whatever would take long to make waits for the user's agreement. A deck
/// opens as a published one.
void adopt_from_link(AppState& state, const SceneFile& file);

}  // namespace llmx
