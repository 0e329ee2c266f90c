#include "app/story/parts/chips.hpp"
#include "app/story/parts/toolbar.hpp"
#include "app/story/steps/steps.hpp"

namespace llmx {
namespace {

constexpr float kIdRoom = 46;

Chips draw_text(Stage& stage, float apart) {
  const auto add_rare_word = [](Scene& scene) {
    actions::set_text(scene, scene.input.text + " antidisestablishmentarianism", TextOrigin::listed);
  };
  Toolbar(stage)
      .button("try/rare", {"Add a rare word", Icon::none, stage.scene.input.ids ? Action() : add_rare_word})
      .button("try/type", {"Type your own text", Icon::none, [](Scene& scene) { scene.view.typing = true; }});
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
  stage.set_caption({{"id", std::to_string(stage.run().tokens[stage.token()].id)}});
}

}  // namespace

std::vector<Beat> token_beats() { return {text, pieces, ids}; }

}  // namespace llmx
