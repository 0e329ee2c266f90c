#pragma once

#include "app/views/lesson/steps.hpp"

/// The beats of this chapter that have files of their own.
namespace llmx::step4 {

void three_views(Stage& stage, float t);
void overview(Stage& stage, float t);
void all_heads(Stage& stage, float t);

}  // namespace llmx::step4
