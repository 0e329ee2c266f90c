#pragma once

#include "app/formats/scene_file.hpp"

/// A deck for a class: every scene and click as the room saw it, and nothing else.
namespace llmx {

/// Without the notes, the names of pictures' files, the lecturer's own answers, and what the Lab has but does not show.
std::vector<Slide> slides_for_students(std::vector<Slide> slides);

/// The file also names no folder outside its own: such a model is looked for in models/ beside it. Gives a sentence for
/// each that has to be copied there. Throws an Error if `path` is the deck's own file.
std::vector<std::string> write_student_deck(const fs::path& path, const Deck& deck, ModelBundle bundle);

}  // namespace llmx
