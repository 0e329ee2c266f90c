#pragma once

#include "app/state/lesson.hpp"

/// Version 0.1 named beats by their numbers, from 1, and users' files and scripts still do.
namespace llmx {

/// The ids that the step's numbers stand for, in order.
std::vector<std::string_view> numbered_beats(int step);

/// The end of the beat that an id or a number names. An id needs no step. Throws an Error that lists the choices.
Moment parse_beat(const Lesson& lesson, std::optional<int> step, const std::string& name);

}  // namespace llmx
