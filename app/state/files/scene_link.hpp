#pragma once

#include "app/state/files/scene_file.hpp"

/// A scene in the fragment of an address. docs/formats.md describes it.
namespace llmx {

constexpr std::size_t kLongestFragment = 16'000;

/// Without a query or a fragment. Throws an Error for what is not a site's address.
std::string site_address(const std::string& typed);

/// Leaves the Lab's results out, since a link carries no numbers. Throws an Error for a scene that no link can hold.
std::string link_to(Scene scene, const std::string& site);
/// `fragment` is what follows the #.
SceneFile read_link(std::string_view fragment, const Lesson& lesson);

/// As adopt(), for what anyone may have sent. Whatever would take long to make waits for the user's agreement.
void adopt_from_link(AppState& state, const SceneFile& file, int slide = 0, int cues = 0);

}  // namespace llmx
