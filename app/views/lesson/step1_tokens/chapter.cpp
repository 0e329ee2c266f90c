#include "app/views/lesson/questions.hpp"
#include "app/views/parts/chips.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::step1 {
namespace {

constexpr float kIdRoom = 46;

Chips draw_text(Stage& stage, float apart) {
  const auto add_rare_word = [](AppState& state) {
    actions::set_text(state, state.scene.inputs.input.text + " antidisestablishmentarianism", TextOrigin::listed);
  };
  Toolbar(stage)
      .button("try/rare",
              button_for(stage, "step1.add_rare_word", stage.scene.inputs.input.ids ? Action() : add_rare_word))
      .button("try/type", button_for(stage, "step1.type_your_own", assign(&View::typing, true)));
  const Chips chips = lay_out_chips(stage, stage.area, kIdRoom, apart);
  draw_chips(stage, chips, apart);
  return chips;
}

void text(Stage& stage, float t) {
  const Chips chips = draw_text(stage, 0);
  for (std::size_t i = 2; i < chips.places.size(); ++i) {
    const Rect& place = chips.places[i];
    if (place.y != chips.places[i - 1].y) continue;
    const Vec2 cut{(place.x + chips.places[i - 1].right()) / 2, place.mid_y()};
    stage.canvas.box(fmt::format("cut{}", i), Rect::around(cut, 1.5F, place.h * in_turn(t, i, chips.places.size())),
                     {stage.theme.accent});
  }
  stage.set_caption();
}

void pieces(Stage& stage, float t) {
  draw_text(stage, ease(t, 0, 0.5F));
  const auto split = std::ranges::count_if(stage.run().tokens, &Token::continues_word);
  stage.set_caption({}, split > 0 ? "split" : "");
}

void ids(Stage& stage, float t) {
  const Chips chips = draw_text(stage, 1);
  for (std::size_t i = 0; i < chips.places.size(); ++i) {
    const Index at = chips.first + static_cast<Index>(i);
    const float dropped = in_turn(t, i, chips.places.size());
    const auto appearing = stage.canvas.faded(dropped);
    const Rect& place = chips.places[i];
    stage.canvas.text(fmt::format("id{}", at), {place.mid_x(), place.bottom() + 7 + 10 * dropped},
                      std::to_string(stage.run().tokens[at].id),
                      {std::min(16.0F, std::max(kSmallText, 0.6F * chips.size)), stage.theme.accent, Align::centre,
                       true, INFINITY, false, true});
  }
  stage.set_caption({{"id", stage.run().tokens[stage.token()].id}});
}

constexpr const char* kLongWord = "butterflies";

/// Is a long word one token?
Question make_question() {
  const auto show = [](const Answer&, const Model*, AppState& state) { append_word(state, kLongWord); };
  const auto settle = [](const Answer&, const ModelPtr& model, const Compute&) {
    std::vector<std::string> labels =
        mapped(tokens_of_word(*model, kLongWord), [&](const TokenId id) { return token_label(model->vocabulary, id); });
    return QuizResult{labels.size() == 1 ? 0 : 1, {{"count", labels.size()}, {"pieces", joined(labels, " ")}}};
  };
  return {.show = show, .settle = settle, .values = [](const Run&) { return Values{{"long_word", kLongWord}}; }};
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "text", .draw = reflowing<text>},
                    {.id = "pieces", .draw = reflowing<pieces>},
                    {.id = "ids", .draw = reflowing<ids>}},
          .question = make_question(),
          .worked = {{.id = "tokens", .draw = on_board<worked_pictures::tokens>, .beside = {"text", "pieces", "ids"}}}};
}

}  // namespace llmx::step1
