#include "app/views/lesson/questions.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/parts/turning.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::step3 {
namespace {

constexpr Measurement<SwapResult> kSwap{kFollowsPrediction, [](const Situation& now) -> Request<SwapResult> {
                                          return {measure_swap, now.run, tokens_to_swap(*now.run, now.scene.view.swap)};
                                        }};

TensorView first_stream(const Stage& stage) {
  return view_of(stage, stage.results.run.value,
                 {Tensor::resid_pre, stage.config().first_layer_with(stage.run().layer)}, stage.theme);
}

void vectors(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  const Tensor order = std::array{Tensor::position_vectors, Tensor::angles, Tensor::distance_table}.at(
      static_cast<std::size_t>(stage.config().positions()));
  std::vector<ChainItem> items = {{stage.view(Tensor::token_vectors)},
                                  {.view = stage.view(order), .written = ease(t, 0, 0.8F), .may_start_line = true}};
  if (order == Tensor::position_vectors) share_scale({&items[0].view, &items[1].view});
  draw_chain(stage, stage.area, items);
  stage.set_caption({{"position", stage.token()}});
}

void add_vectors(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  const Config& config = stage.config();
  std::vector<ChainItem> items = {{stage.view(Tensor::token_vectors)}, {stage.view(Tensor::position_vectors), "+"}};
  if (config.sentence_types > 0) items.push_back({stage.view(Tensor::sentence_vectors), "+"});
  items.push_back({first_stream(stage), config.norms_embedding ? "→" : "=", ease(t, 0.3F, 0.45F)});
  items[2].may_start_line = true;
  // The third is the sum or, where the sum goes through a norm, the sentence vectors if there are any.
  share_scale({&items[0].view, &items[1].view, &items[config.norms_embedding ? items.size() - 2 : 2].view});
  const auto places = draw_chain(stage, stage.area, items);
  const float each = 0.9F / (items.size() - 1);
  for (std::size_t i = 0; i + 1 < items.size(); ++i)
    draw_sliding_copy(stage, items[i].view, places[i], places.back(), ramp(t, each * i, each * (i + 1) + 0.1F));
}

void turn(Stage& stage, float t) {
  Toolbar(stage).layers().heads().model_switch(&Switches::position);
  draw_on_board(stage, turning_of_run, t);
}

void add_bias(Stage& stage, float t) {
  Toolbar(stage).heads().model_switch(&Switches::position);
  const int head = stage.run().head;
  std::vector<ChainItem> items = {{stage.view(Tensor::dots, head)},
                                  {stage.view(Tensor::distance_bias, head), "+"},
                                  {stage.view(Tensor::scores, head), "=", ease(t, 0.4F, 0.7F)}};
  share_scale({&items[0].view, &items[1].view, &items[2].view});
  const auto places = draw_chain(stage, stage.area, items);
  draw_sliding_copy(stage, items[1].view, places[1], places[2], ramp(t, 0, 0.7F));
}

void add(Stage& stage, float t) {
  std::array{add_vectors, turn, add_bias}.at(static_cast<std::size_t>(stage.config().positions()))(stage, t);
  stage.set_caption();
}

void draw_swap_choice(Stage& stage, const Rect& row, std::pair<Index, Index> swapped, float t) {
  const std::array slots = {row.column(0, 2, 60).at_most(150, 32), row.column(1, 2, 60).at_most(150, 32)};
  draw_operator(stage, "swap/sign", row.centre(), "⇄");
  for (std::size_t side = 0; side < 2; ++side) {
    const Index own = side == 0 ? swapped.first : swapped.second;
    const int other = static_cast<int>(side == 0 ? swapped.second : swapped.first);
    const auto menu = [run = stage.results.run.value, own, other, side] {
      Menu words;
      for (int at = 0; at < run->length(); ++at) {
        const auto choose = assign(&View::swap, side == 0 ? std::pair{at, other} : std::pair{other, at});
        words.add({literal(run->tokens[at].label), "", choose, at == own, true});
      }
      return words;
    };
    // They pass each other, one above and one below.
    const float arc = std::sin(3.14159F * ease(t, 0.1F, 0.5F)) * (side == 0 ? -24.0F : 24.0F);
    const Rect place = mix(slots.at(side), slots.at(1 - side), ease(t, 0.1F, 0.5F)).moved(0, arc);
    draw_button(stage.canvas, fmt::format("swap/token{}", side), place,
                {stage.token_text(own),
                 Icon::down,
                 {},
                 menu,
                 stage.say("step3.choose_another_word"),
                 Button::Look::chosen,
                 15});
  }
}

void order(Stage& stage, float t) {
  Toolbar(stage).model_switch(&Switches::position);
  Rect area = stage.area;
  Rect side = area.take_right(area.w * 0.55F, 20);
  draw_chain(stage, area, {{first_stream(stage)}});
  if (!stage.results[kSwap]) {
    stage.set_caption({}, "waiting");
    return draw_waiting(stage, side);
  }
  const SwapResult& result = *stage.results[kSwap];
  side = side.at_most(side.w, 420);
  draw_swap_choice(stage, side.take_top(84, 4), result.swapped, t);
  for (std::size_t i = 0; i < 2; ++i) {
    const SwapResult::Case& measured = result.cases.at(i);
    const std::string id = fmt::format("swap/case{}", i);
    const Rect card = side.row(i, 2, 10);
    stage.canvas.box(id, card, {{}, stage.theme.border, kCorner});
    const std::string heading =
        stage.say(i == 0 ? "step3.swap.with" : "step3.swap.without", {{"word", stage.word(measured.before.id)}});
    draw_ranking(stage, id + "/", card.inset(14, 8), heading,
                 {{stage.say("step3.before"), percent(measured.before.probability), measured.before.probability},
                  {stage.say("step3.swapped"), percent(measured.after.probability),
                   mix(measured.before.probability, measured.after.probability, ease(t, 0.3F, 0.7F))}});
  }
  const auto share = [&](std::size_t i) { return fmt::format("{:.2f}%", 100 * result.cases.at(i).moved); };
  stage.set_caption({{"with", share(0)}, {"without", share(1)}}, result.cases[1].moved < 1e-4F ? "" : "leaks");
}

/// Without position, does the loss double? A model that has no such loss is asked about its top word.
Question make_question() {
  const auto change = [](const Answer&, const Config&) {
    Interventions interventions;
    interventions.switches.position = false;
    return interventions;
  };
  return ask_about_change(change, [](const Run& run, Values& values, const Compute& compute) {
    if (!run.config().is_causal(0)) return keeps_top_word(run, values, compute);
    const auto loss_of = [&](const Trace& trace) {
      return next_token_loss(*run.model->transformer, trace.prompt.ids, *trace.outputs.back(), compute).value_or(0);
    };
    const double plain_loss = loss_of(run.plain_trace);
    const double loss = loss_of(run.trace);
    values.insert({{"plain_loss", fmt::format("{:.2f}", plain_loss)}, {"loss", fmt::format("{:.2f}", loss)}});
    return loss > 2 * plain_loss;
  });
}

}  // namespace

Chapter chapter() {
  return {
      .beats = {{.id = "places", .draw = reflowing<vectors>},
                {.id = "add", .draw = add},
                {.id = "swap", .draw = order, .needs = {&kSwap}, .shows_prediction = true}},
      .question = make_question(),
      .worked = {{.id = "position", .draw = on_board<worked_pictures::position>, .beside = {"places", "add", "swap"}}}};
}

}  // namespace llmx::step3
