#pragma once

#include "app/state/guide.hpp"
#include "app/views/parts/dials.hpp"
#include "core/analysis/descent.hpp"

/// The short courses that follow the guided path.
namespace llmx {

/// The first screen, the stops of each course, and the two pages that list them.
std::vector<Page> all_stops();

// Each has its pictures, its measurements and its stops in one file, and its words in the lesson file of its name.
std::vector<Page> learns_course();
std::vector<Page> copies_course();
std::vector<Page> cache_course();
std::vector<Page> turning_course();
std::vector<Page> assistant_course();

constexpr const char* kTrainedSentence = "recently , after the blizzard , Omar found that the ropes beside the chair";

inline Inputs on_sandbox(const std::string& text = kTrainedSentence, const sandbox::Recipe& recipe = {}) {
  return {.model = {.recipe = recipe}, .input = {.text = text, .origin = TextOrigin::listed}};
}
inline Inputs on_real_model(const char* source, const char* text) {
  return {.model = {.source = source}, .input = {.text = text, .origin = TextOrigin::listed}};
}

/// Leaves a course for that beat, with the stop's model.
inline void explore_at(AppState& state, std::string_view beat) {
  guide::explore(state);
  actions::seek(state, state.lesson->end_of(beat));
}

/// For a question that changes nothing on screen, and is about the stop as it was written.
inline void as_written(const Answer& /*answer*/, const Model* /*model*/, AppState& /*state*/) {}

/// A slider that chooses the text among those. Each has a name to be shown by.
void draw_text_stepper(Stage& stage, const Rect& area, const std::string& name,
                       const std::vector<std::pair<std::string, std::string>>& texts);

}  // namespace llmx
