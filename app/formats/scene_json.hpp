#pragma once

#include "app/state/deck.hpp"
#include "app/state/lesson.hpp"
#include "app/state/map/map_view.hpp"
#include "app/state/model_bundle.hpp"
#include "app/state/scene.hpp"
#include "core/base/json.hpp"
#include "core/families/descriptions.hpp"
#include "core/families/model.hpp"

namespace llmx {

/// Scenes and cues as JSON. `folder` is that of the file: a model's folder is written relative to it, so that the two
/// can move together, unless they have only the root in common.

OrderedJson describe_scene(const Scene& scene, const fs::path& folder);
Scene read_scene(const Fields& fields, const fs::path& folder, const Lesson& lesson);

/// The fields "choices" and "right", of a click or of a deck's scene.
void describe_choices(const Choices& choices, OrderedJson& json);
Choices read_choices(const Fields& fields);

OrderedJson describe_cue(const Cue& cue);
Cue read_cue(const Fields& fields, const Lesson& lesson);

/// The field "chat", if there is one.
std::optional<Conversation> read_chat(const Fields& fields);

/// Whether a model's source is a folder, which need not exist.
bool names_a_folder(const std::string& source);
/// By their names alone.
bool lies_in(const fs::path& path, const fs::path& folder);
std::string portable_source(const std::string& source, const fs::path& folder);
std::string resolve_source(const std::string& source, const fs::path& folder);

OrderedJson describe_edits(const WeightEdits& edits);
/// From the list under `key`, if there is one. Throws an Error for a weight that the worked model does not have.
WeightEdits read_edits(const Fields& fields, const char* key);

/// The Lab's settings, its prompts, and the runs that its page shows.
OrderedJson describe_lab(const Scene& scene, const fs::path& folder);
void read_lab(const Fields& fields, const fs::path& folder, Scene& scene);

/// Only what differs from a fresh map.
OrderedJson describe_map(const MapView& map);
MapView read_map(const Fields& fields);

/// Only what differs from a fresh view.
OrderedJson describe_view(const View& view);
View read_view(const Fields& fields);

/// Sandbox models and comparisons, with their numbers as base64. Pretrained models are left out.
OrderedJson describe_bundle(const ModelBundle& bundle, const fs::path& folder);
ModelBundle read_bundle(const Fields& fields, const fs::path& folder);

// Version 0.1 named beats by their numbers, from 1, and users' files and scripts still do.
/// The ids that the step's numbers stand for, in order.
std::vector<std::string_view> numbered_beats(int step);

/// Two stops of version 0.2 showed a side beat's picture, and have left the path.
struct FormerStop {
  std::string_view id, beat, nearest_stop;
};
constexpr std::array<FormerStop, 2> kFormerStops = {{{"plane", "plane", "embedding"}, {"lead", "votes", "votes"}}};

/// The end of the beat that an id or a number names. An id needs no step. Throws an Error that lists the choices.
Moment parse_beat(const Lesson& lesson, std::optional<int> step, const std::string& name);

}  // namespace llmx
