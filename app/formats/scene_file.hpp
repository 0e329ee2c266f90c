#pragma once

#include "app/state/deck.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {

/// Scene and deck files. docs/formats.md describes them.

/// A scene file reads as a deck of one slide with no title.
struct SceneFile {
  bool is_deck = false;
  Deck deck;
  /// For a deck with changes that were never saved: its own file is then elsewhere, if it has one.
  bool is_draft = false;
};

/// Their names stand in place of a path.
constexpr std::array kShippedDecks = {"attention-10", "transformer-45"};

/// `source` is a file, or the name of a shipped deck.
SceneFile read_scene_file(const std::string& source, const Lesson& lesson, const std::string& encoding = {});

/// What the shipped decks carry.
ModelBundle read_shipped_models();

/// Empty if there is no such file.
std::string checksum_of(const fs::path& path);

/// Of the bundle, which may be null, a scene carries only what it shows.
void write_scene(const fs::path& path, const Scene& scene, const ModelBundle* bundle, const Lesson& lesson);
void write_deck(const fs::path& path, const Deck& deck, const ModelBundle& bundle, bool as_draft = false);

/// Shows the scene, or opens the deck at that place.
void adopt(AppState& state, const SceneFile& file, int slide = 0, int cues = 0);

// A deck for a class: every scene and click as the room saw it, and nothing else.
/// Without the notes, the names of pictures' files, the lecturer's own answers, and what the Lab has but does not show.
std::vector<Slide> slides_for_students(std::vector<Slide> slides);

/// The file also names no folder outside its own: such a model is looked for in models/ beside it. Gives a sentence for
/// each that has to be copied there. Throws an Error if `path` is the deck's own file.
std::vector<std::string> write_student_deck(const fs::path& path, const Deck& deck, ModelBundle bundle);

}  // namespace llmx
