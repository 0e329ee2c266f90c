#include "app/story/parts/chain.hpp"
#include "app/story/parts/toolbar.hpp"
#include "app/story/steps/steps.hpp"

namespace llmx {
namespace {

TensorView first_stream(const Stage& stage) { return view_of(stage.results.run, {Tensor::resid_pre, 0}, stage.theme); }

void vectors(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  draw_chain(stage, stage.area,
             {{stage.view(Tensor::token_vectors)}, {stage.view(Tensor::position_vectors), "", 1, ease(t, 0, 0.8F)}});
  stage.set_caption({{"position", std::to_string(stage.token())}});
}

void add(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  const TensorView tokens = stage.view(Tensor::token_vectors);
  const TensorView positions = stage.view(Tensor::position_vectors);
  const auto places =
      draw_chain(stage, stage.area, {{tokens}, {positions, "+"}, {first_stream(stage), "=", 1, ease(t, 0.3F, 0.45F)}});
  draw_sliding_copy(stage, tokens, places[0], places[2], ramp(t, 0, 0.55F));
  draw_sliding_copy(stage, positions, places[1], places[2], ramp(t, 0.45F, 1));
  stage.set_caption();
}

void draw_swap_choice(Stage& stage, const Rect& row, std::pair<Index, Index> swapped, float t) {
  const std::array slots = {row.column(0, 2, 60).at_most(150, 32), row.column(1, 2, 60).at_most(150, 32)};
  draw_operator(stage, "swap/sign", row.centre(), "⇄");
  for (std::size_t side = 0; side < 2; ++side) {
    const Index own = side == 0 ? swapped.first : swapped.second;
    const int other = static_cast<int>(side == 0 ? swapped.second : swapped.first);
    const auto menu = [run = stage.results.run, own, other, side] {
      Menu words;
      for (int at = 0; at < run->length(); ++at) {
        const auto choose = [=](Scene& scene) {
          scene.view.swap = side == 0 ? std::pair{at, other} : std::pair{other, at};
        };
        words.items.push_back({literal(run->tokens[at].label), "", choose, at == own, true});
      }
      return words;
    };
    // They pass each other, one above and one below.
    const float arc = std::sin(3.14159F * ease(t, 0.1F, 0.5F)) * (side == 0 ? -24.0F : 24.0F);
    const Rect place = mix(slots.at(side), slots.at(1 - side), ease(t, 0.1F, 0.5F)).moved(0, arc);
    draw_button(stage.canvas, fmt::format("swap/token{}", side), place,
                {stage.token_text(own), Icon::down, {}, menu, "Choose another word", Button::Look::chosen, 15});
  }
}

void order(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  Rect area = stage.area;
  Rect side = area.take_right(area.w * 0.55F, 20);
  draw_chain(stage, area, {{first_stream(stage)}});
  if (!stage.results.swap) {
    stage.set_caption({}, "waiting");
    return draw_waiting(stage, side);
  }
  const SwapResult& result = *stage.results.swap;
  side = side.at_most(side.w, 420);
  draw_swap_choice(stage, side.take_top(84, 4), result.swapped, t);
  for (std::size_t i = 0; i < 2; ++i) {
    const SwapResult::Case& measured = result.cases.at(i);
    const std::string id = fmt::format("swap/case{}", i);
    const Rect card = side.row(i, 2, 10);
    stage.canvas.box(id, card, {{}, stage.theme.border, 8});
    const std::string heading =
        stage.say(i == 0 ? "step3.beat3.with" : "step3.beat3.without", {{"word", stage.word(measured.before.id)}});
    draw_ranking(stage, id + "/", card.inset(14, 8), heading,
                 {{"before", percent(measured.before.probability), measured.before.probability},
                  {"swapped", percent(measured.after.probability),
                   mix(measured.before.probability, measured.after.probability, ease(t, 0.3F, 0.7F))}});
  }
  const auto share = [&](std::size_t i) { return fmt::format("{:.2f}%", 100 * result.cases.at(i).moved); };
  stage.set_caption({{"with", share(0)}, {"without", share(1)}}, result.cases[1].moved < 1e-4F ? "" : "leaks");
}

}  // namespace

std::vector<Beat> position_beats() { return {vectors, add, order}; }

}  // namespace llmx
