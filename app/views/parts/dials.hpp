#pragma once

#include "app/views/parts/board.hpp"

namespace llmx {

/// A number that belongs to one picture, and that the learner drags. The view keeps it under its name.
struct Dial {
  const char* name;
  float low, high, step, usual;

  float of(const View& view) const;
  int whole(const View& view) const { return static_cast<int>(std::lround(of(view))); }
  Action set(float value) const;
};

constexpr float kDialHeight = 54;

/// A slider under its name and its value.
void draw_named_slider(Stage& stage, const std::string& id, Rect area, Slider slider);
void draw_dial(Stage& stage, const Dial& dial, const Rect& area, const std::string& name, const std::string& value,
               const Color& color = {});
/// It stops at `count` places, and is at number `now`.
void draw_stepper(Stage& stage, const std::string& id, const Rect& area, const std::string& name,
                  const std::string& value, int now, int count, const std::function<Action(int)>& choose);

/// Which of `count` frames a picture shows whose motion runs through them. The slider of draw_frame_slider() holds it.
int frame_at(const Stage& stage, float t, int count);
void draw_frame_slider(Stage& stage, const Rect& area, const std::string& name, const std::string& value, int frame,
                       int count);

}  // namespace llmx
