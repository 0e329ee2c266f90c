#pragma once

#include "app/views/lesson/steps.hpp"

/// The beats of this chapter that have files of their own.
namespace llmx::step5 {

void sum(Stage& stage, float t);
void without_projection(Stage& stage, float t);
void cost(Stage& stage, float t);

}  // namespace llmx::step5
