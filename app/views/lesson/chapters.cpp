#include "app/views/lesson/chapters.hpp"
#include "app/views/courses/courses.hpp"

namespace llmx {

AppState first_state(Words words) {
  AppState state;
  state.lesson = std::make_shared<const Lesson>(
      std::vector{step0::chapter(), step1::chapter(), step2::chapter(), step3::chapter(), step4::chapter(),
                  step5::chapter(), step6::chapter(), step7::chapter(), step8::chapter()},
      all_stops(), std::move(words));
  state.scene.inputs.input.text = kSandboxExamples[0].text;
  return state;
}

}  // namespace llmx
