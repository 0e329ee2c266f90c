#include "app/views/shell/panels.hpp"
#include "app/widgets/forms.hpp"

namespace llmx {

void draw_confirmation(const Words& say, Canvas& canvas, const Confirmation& confirmation, const Rect& screen) {
  const auto on_top = canvas.modal();
  const float width = std::min(560.0F, screen.w - 2 * kGap);
  const TextStyle style{canvas.prose_size(kBodyText)};
  const std::string text = literal(confirmation.text);
  // On a narrow screen each choice has a row.
  const float buttons = canvas.is_narrow ? (kTouchSize + kGap) * confirmation.choices.size() : 34;
  const float height = canvas.paragraph_height(width - 56, text, style) + buttons + canvas.button_height(32) + 70;
  Rect area = draw_dialog(canvas, "confirm", screen, {width, height}, literal(confirmation.title),
                          assign(&FileUiState::confirmation, {}), say("dialogs.cancel"));
  Rect row = area.take_bottom(buttons);
  canvas.paragraph("confirm/text", area, text, style);
  for (const Confirmation::Choice& choice : confirmation.choices) {
    const auto choose = [edit = choice.edit](AppState& state) {
      state.window.files.confirmation.reset();
      edit(state);
    };
    const bool is_safe = &choice == confirmation.choices.data();
    const Button button{.label = choice.label, .action = choose, .look = filled_if(is_safe), .size = style.size};
    draw_button(canvas, "confirm/" + choice.id,
                canvas.is_narrow ? row.take_top(kTouchSize, kGap)
                                 : row.take_right(button_width(canvas, button), 5).at_most(INFINITY, 28),
                button);
  }
}

}  // namespace llmx
