
#include "app/state/presenting.hpp"

namespace llmx::presenting {

void draw_to(AppState& state, Vec2 point) {
  constexpr float kShortestStep = 0.003F;
  std::vector<Stroke>& strokes = state.presentation.strokes;
  if (strokes.empty() || strokes.back().is_finished) {
    strokes.push_back({state.presentation.aid == PointerAid::highlighter, {point}});
    return;
  }
  const Vec2 step = point - strokes.back().points.back();
  if (std::hypot(step.x, step.y) >= kShortestStep) strokes.back().points.push_back(point);
}

void lift_pen(AppState& state) {
  if (!state.presentation.strokes.empty()) state.presentation.strokes.back().is_finished = true;
}

void begin_choice(AppState& state, bool shows_all) {
  if (current_slide(state) == nullptr) return;
  state.presentation.choice = {shows_all, state.deck.slide};
  state.presentation.blank = state.scene.view.help = false;
}

void move_choice(AppState& state, int by) {
  std::optional<SceneChoice>& choice = state.presentation.choice;
  if (!choice || current_slide(state) == nullptr) return;
  choice = {choice->shows_all,
            std::clamp(choice->slide + by, 0, static_cast<int>(state.deck.current->slides.size()) - 1)};
}

void type_in_choice(AppState& state, std::optional<int> digit) {
  constexpr std::size_t kMostDigits = 3;
  std::optional<SceneChoice>& choice = state.presentation.choice;
  if (!choice) return;
  if (digit && choice->digits.size() < kMostDigits) choice->digits += std::to_string(*digit);
  if (!digit && !choice->digits.empty()) choice->digits.pop_back();
  choice->slide = choice->digits.empty() ? state.deck.slide : std::stoi(choice->digits) - 1;
}

bool is_valid_choice(const AppState& state) {
  const std::optional<SceneChoice>& choice = state.presentation.choice;
  return choice && state.deck.current && choice->slide >= 0 && choice->slide < std::ssize(state.deck.current->slides);
}

void accept_choice(AppState& state) {
  std::optional<SceneChoice>& choice = state.presentation.choice;
  if (!choice) return;
  if (!is_valid_choice(state)) {
    choice = {choice->shows_all, state.deck.slide};
  } else if (choice->slide == state.deck.slide && choice->digits.empty()) {
    choice.reset();
  } else {
    go_to(state, choice->slide, 0);
  }
}

}  // namespace llmx::presenting
