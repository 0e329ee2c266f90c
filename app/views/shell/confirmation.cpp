#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {

void draw_confirmation(const Words& say, Canvas& canvas, const Confirmation& confirmation, const Rect& screen) {
  constexpr float kWidth = 560;
  const auto on_top = canvas.modal();
  const TextStyle style{kBodyText};
  const std::string text = literal(confirmation.text);
  const float height = canvas.paragraph_height(kWidth - 56, text, style);
  Rect area = draw_dialog(canvas, "confirm", screen, {kWidth, height + 136}, literal(confirmation.title),
                          assign(&FileUiState::confirmation, {}), say("dialogs.cancel"));
  Rect row = area.take_bottom(34);
  canvas.paragraph("confirm/text", area, text, style);
  for (const Confirmation::Choice& choice : confirmation.choices) {
    const auto choose = [edit = choice.edit](AppState& state) {
      state.window.files.confirmation.reset();
      edit(state);
    };
    const bool is_safe = &choice == confirmation.choices.data();
    take_button(canvas, "confirm/" + choice.id, row, Align::right,
                {.label = choice.label, .action = choose, .look = filled_if(is_safe), .size = kBodyText});
  }
}

}  // namespace llmx
