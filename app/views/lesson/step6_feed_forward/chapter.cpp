
#include "app/views/lesson/questions.hpp"
#include "app/views/lesson/step6_feed_forward/experts.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::step6 {
namespace {

constexpr float kFaint = 0.6F;

Activation activation_in_use(const Stage& stage) { return stage.run().switches().activation_in(stage.layer_config()); }

void draw_toolbar(Stage& stage) {
  Toolbar toolbar(stage);
  toolbar.layers();
  const Activation own = stage.layer_config().activation;
  const Activation gelu = own == Activation::gelu_exact ? own : Activation::gelu_tanh;
  for (const Activation choice : {Activation::relu, gelu, Activation::silu}) {
    if (choice == Activation::silu && own != choice) continue;
    const auto use = [=](AppState& state) {
      state.scene.inputs.interventions.switches.activation = choice == own ? std::nullopt : std::optional(choice);
    };
    toolbar.button("activation/" + activation_title(choice), {activation_title(choice),
                                                              Icon::none,
                                                              use,
                                                              {},
                                                              stage.say("step6.in_every_layer"),
                                                              chosen_if(choice == activation_in_use(stage))});
  }
  if (!stage.scene.inputs.model.is_sandbox()) return;
  const auto widths = [recipe = stage.scene.inputs.model.recipe, &say = stage.words()] {
    Menu menu{{{say("labels.trains_new_model")}}};
    for (const int widening : {1, 2, 4, 8}) {
      sandbox::Recipe wider = recipe;
      wider.widening = widening;
      menu.add({std::to_string(widening * recipe.d_model), fmt::format("{} × ~d~_{{model}}", widening),
                Action(actions::resize, wider), wider == recipe});
    }
    return menu;
  };
  toolbar.button("d_ff",
                 {.label = fmt::format("~d~_{{ff}} = {}", stage.config().d_ff), .icon = Icon::down, .menu = widths});
}

void add_and_norm(Stage& stage, float t) {
  draw_toolbar(stage);
  stage.set_caption();
  if (feed_forward_wiring(stage.layer_config()).reads == Hook::resid_pre)
    return draw_row_sweep(
        stage, draw_chain(stage, stage.area, {{stage.view(Tensor::resid_pre)}, {stage.view(Tensor::mlp_in), "→", t}}),
        t);
  std::vector<ChainItem> items = {
      {stage.view(Tensor::resid_pre), "", 1, kFaint},
      {stage.view(Tensor::attn_out), "+"},
      {stage.view(tensor_of(attention_wiring(stage.layer_config()).sum)), "=", ease(t, 0.25F, 0.5F), kFaint},
      {stage.view(Tensor::mlp_in), "→", ease(t, 0.55F, 0.95F)}};
  if (stage.layer_config().norm == NormPlace::none) {  // the sum itself is read
    items.pop_back();
    items.back().opacity = 1;
  }
  items[2].may_start_line = true;
  share_scale({&items[0].view, &items[1].view, &items[2].view});
  Rect area = stage.area;
  if (stage.config().experts() > 0) draw_router(stage, area.take_bottom(area.h * 0.55F), t);
  const auto places = draw_chain(stage, area, items);
  draw_sliding_copy(stage, items[1].view, places[1], places[2], ramp(t, 0, 0.55F));
}

/// `second` marks the lower of two products that have the same input.
void multiply(Stage& stage, const Rect& area, float t, const std::array<Tensor, 3>& tensors, bool second = false) {
  TensorView input = stage.view(tensors[0]);
  if (second) input.id += "/again";
  const auto places = draw_chain(stage, area,
                                 {{input},
                                  {stage.view(tensors[1]), "×"},
                                  {.view = stage.view(tensors[2]), .sign = "=", .written = t, .may_start_line = true}},
                                 second ? "again" : "");
  if (!second) draw_row_sweep(stage, {places[0], places[2]}, t);
}

void widen(Stage& stage, float t) {
  draw_toolbar(stage);
  const bool gated = stage.layer_config().gated;
  multiply(stage, stage.area.row(0, gated ? 2 : 1), t, {Tensor::mlp_in, Tensor::w_in, Tensor::mlp_pre});
  if (gated) multiply(stage, stage.area.row(1, 2), t, {Tensor::mlp_in, Tensor::w_linear, Tensor::mlp_linear}, true);
  stage.set_caption();
}

void narrow(Stage& stage, float t) {
  draw_toolbar(stage);
  stage.set_caption();
  const SubLayer sub = feed_forward_wiring(stage.layer_config());
  Rect area = stage.area;
  const bool has_experts = stage.config().experts() > 0;
  if (has_experts) draw_weighting(stage, area.take_top(area.h * 0.42F), t);
  if (sub.norms_output()) {
    TensorView result = stage.view(Tensor::mlp_result);
    result.id += "/again";
    draw_chain(stage, area.take_bottom(area.h * 0.34F), {{result, "", t}, {stage.view(Tensor::mlp_out), "→", t}},
               "again");
  }
  multiply(stage, area, t, {has_experts ? Tensor::weighted : Tensor::mlp_post, Tensor::w_out, tensor_of(sub.result)},
           has_experts);
}

void draw_curve(Stage& stage, const Rect& area, const MatrixView& inputs, float t) {
  constexpr float kRange = 4;
  constexpr Index kMostDots = 256;
  const Activation used = activation_in_use(stage);
  const Plot plot(stage, "curve", area, {stage.say("step6.before"), -kRange, kRange, false, {-4, -2, 0, 2, 4}},
                  {stage.say("step6.after"), -1, kRange, false, {0, 2, 4}});
  for (const Activation shown : {used == Activation::relu ? Activation::gelu_tanh : Activation::relu, used}) {
    std::vector<Vec2> points;
    for (int i = -40; i <= 40; ++i) points.push_back({kRange * i / 40, activate(shown, kRange * i / 40)});
    plot.line(shown == used ? "used" : "other", points, shown == used ? stage.theme.ink : stage.theme.frame, 1.5F);
  }
  const Index dots = std::min(inputs.cols(), kMostDots);
  for (Index i = 0; i < dots; ++i) {
    const float input = inputs(0, i * inputs.cols() / dots);
    if (std::abs(input) > kRange) continue;
    const Vec2 at = plot.at(input, mix(-1, activate(used, input), ease(t, 0, 0.5F)));
    stage.canvas.dot(fmt::format("curve/value{}", i), at, 3.5F,
                     (input < 0 ? stage.theme.negative : stage.theme.positive).faded(0.55F));
  }
}

void activation(Stage& stage, float t) {
  draw_toolbar(stage);
  Rect area = stage.area;
  const Rect below = area.take_bottom(area.h * 0.42F);
  std::vector<ChainItem> items = {
      {stage.view(Tensor::mlp_pre)},
      {stage.view(stage.layer_config().gated ? Tensor::mlp_gate : Tensor::mlp_post), "→", ease(t, 0.45F, 1)}};
  items[1].view.scale = items[0].view.scale;
  if (stage.layer_config().gated)
    items.insert(items.end(),
                 {{stage.view(Tensor::mlp_linear), "×"}, {stage.view(Tensor::mlp_post), "=", ease(t, 0.6F, 1)}});
  draw_chain(stage, area, items);
  const Matrix inputs = neurons_in_use(stage.run(), stage.pointed_token());
  draw_curve(stage, below.at_most(560, below.h), inputs, t);
  stage.set_caption({{"token", stage.run().tokens[stage.pointed_token()].label},
                     {"activation", activation_title(activation_in_use(stage))},
                     {"negative", percent(static_cast<double>((inputs.array() < 0).count()) / inputs.cols())}});
}

void neurons(Stage& stage, float t) {
  draw_toolbar(stage);
  if (stage.config().experts() > 0) return draw_chosen_experts(stage, t);
  Rect area = stage.area;
  const Rect side = area.take_right(area.w * 0.4F, 24);
  const TensorView view = stage.view(Tensor::mlp_post);
  const Rect cells = draw_chain(stage, area, {{view}})[0];
  const Index token = stage.pointed_token();
  const auto values = stage.run().shown_layer()[Hook::mlp_post].row(token);
  std::vector<Index> order = numbers_from<Index>(0, values.size());
  const Index count = std::min<Index>(10, values.size());
  std::ranges::partial_sort(order, order.begin() + count, std::greater(), [&](Index neuron) { return values[neuron]; });

  std::vector<RankedBar> bars;
  for (const Index neuron : std::span(order).first(count)) {
    const auto inspect = [cell = view.cell(token, neuron)](AppState& state) { state.scene.view.inspected = {cell}; };
    bars.push_back({stage.say("step6.neuron", {{"neuron", neuron}}),
                    short_number(values[neuron]),
                    values[neuron] / std::max(1e-9F, values[order[0]]),
                    {},
                    inspect});
    const auto marked = stage.canvas.faded(ease(t, 0, 0.4F));
    draw_outline(stage, fmt::format("neuron{}/cell", bars.size()),
                 cells.row(token, stage.run().length()).column(neuron, values.size()).inset(-1), stage.theme.accent, 2);
  }
  draw_ranking(stage, "neuron", side, stage.say("step6.neurons.heading", {{"token", stage.run().tokens[token].label}}),
               bars, ease(t, 0, 0.4F));
  stage.set_caption();
}

Activation other_activation(const Config& config) {
  return config.layers[0].activation == Activation::relu ? Activation::gelu_tanh : Activation::relu;
}

/// Does the top word survive another activation?
Question make_question() {
  Question question = ask_about_change([](const Answer&, const Config& config) {
    Interventions interventions;
    interventions.switches.activation = other_activation(config);
    return interventions;
  });
  question.values = [](const Run& run) {
    return Values{{"other_activation", activation_title(other_activation(run.config()))}};
  };
  return question;
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "arrive", .draw = reflowing<add_and_norm>},
                    {.id = "widen", .draw = reflowing<widen>},
                    {.id = "bend", .draw = reflowing<activation>},
                    {.id = "neurons", .draw = neurons},
                    {.id = "narrow", .draw = reflowing<narrow>}},
          .question = make_question(),
          .worked = {{.id = "neurons",
                      .draw = on_board<worked_pictures::neurons>,
                      .beside = {"widen", "bend", "neurons", "narrow"}}}};
}

}  // namespace llmx::step6
