#include "app/views/lesson/step6_feed_forward/experts.hpp"

#include "app/views/parts/chain.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx::step6 {
namespace {

/// The largest share first.
std::vector<int> experts_of(const Run& run, Index token) {
  const auto shares = run.shown_layer()[Hook::routing].row(token);
  std::vector<int> experts = ranked(run.config().experts(), [&](int expert) { return shares[expert]; });
  std::erase_if(experts, [&](int expert) { return shares[expert] == 0; });
  return experts;
}

Site site_of(const Stage& stage, int expert) { return {stage.head().sibling(0), Hook::expert, expert}; }

void draw_expert(Stage& stage, int expert, Rect row, float grown) {
  Canvas& canvas = stage.canvas;
  const Site site = site_of(stage, expert);
  const std::string id = fmt::format("expert{}", expert);
  const float share = stage.run().shown_layer()[Hook::routing](stage.pointed_token(), expert);
  const float gain = stage.scene.inputs.interventions.site_gain(site);
  const std::string name = stage.say("step6.expert", {{"expert", expert}});
  Button mute{stage.say(gain == 1 ? "step6.mute" : "step6.restore"),
              Icon::none,
              Action(actions::set_site_gain, site, gain == 1 ? 0.0F : 1.0F),
              {},
              name,
              chosen_if(gain != 1)};
  draw_button(canvas, id + "/mute", row.take_right(72, 8).at_most(72, std::min(26.0F, row.h - 2)), mute);
  canvas.label(id + "/name", row.take_left(78, 6), name, {kBodyText});
  canvas.label(id + "/share", row.take_right(40, 6), percent(share), {kNoteText, {}, Align::right});
  draw_bar(canvas, id, row.at_most(INFINITY, row.h * 0.45F), std::abs(gain) * share * grown,
           gain == 1 ? std::nullopt : std::optional(share), stage.theme.accent);
}

}  // namespace

void draw_router(Stage& stage, const Rect& area, float t) {
  TensorView input = stage.view(Tensor::mlp_in);
  input.id += "/again";
  draw_chain(stage, area,
             {{input},
              {stage.view(Tensor::w_router), "×"},
              {stage.view(Tensor::router), "=", ease(t, 0.4F, 0.7F)},
              {stage.view(Tensor::routing), "→", ease(t, 0.7F, 1)}},
             "again");
}

void draw_chosen_experts(Stage& stage, float t) {
  const Run& run = stage.run();
  const Index token = stage.pointed_token();
  Rect area = stage.area;
  Rect side = area.take_right(area.w * 0.46F, 24);
  const Rect cells = draw_chain(stage, area, {{stage.view(Tensor::routing)}})[0];

  // A muted expert stays in the list, whichever token is followed, so that it can be brought back.
  std::vector<int> experts = experts_of(run, token);
  for (int expert = 0; expert < run.config().experts(); ++expert) {
    if (run.interventions.site_gain(site_of(stage, expert)) != 1 && !contains(experts, expert))
      experts.push_back(expert);
  }
  const float pitch = std::clamp((side.h - 30) / std::max<float>(1, experts.size()), 22.0F, 38.0F);
  side = side.at_most(side.w, 30 + pitch * experts.size());
  const std::string heading = stage.say("step6.experts.heading", {{"token", run.tokens[token].label}});
  stage.canvas.figure({"experts", heading, side});
  stage.canvas.label("experts/heading", side.take_top(24, 6), heading, within(side.w, bold(kBodyText)));
  for (const int expert : experts) {
    if (side.h < pitch - 0.5F) break;
    draw_expert(stage, expert, side.take_top(pitch), ease(t, 0, 0.4F));
    const auto marked = stage.canvas.faded(ease(t, 0, 0.4F));
    const Rect cell = cells.row(token, run.length()).column(expert, run.config().experts());
    draw_outline(stage, fmt::format("expert{}/cell", expert), cell.inset(-1), stage.theme.accent, 2);
    if (cell.w >= 22 && cell.h >= 16)
      stage.canvas.label(fmt::format("expert{}/number", expert), cell, std::to_string(expert),
                         bold(kSmallText, Align::centre));
  }
  stage.set_caption();
}

void draw_weighting(Stage& stage, const Rect& area, float t) {
  draw_chain(stage, area,
             {{stage.view(Tensor::mlp_post)},
              {stage.view(Tensor::routing), "×"},
              {stage.view(Tensor::weighted), "=", ease(t, 0, 0.4F)}});
}

Matrix neurons_in_use(const Run& run, Index token) {
  const auto all = run.shown_layer()[Hook::mlp_pre].row(token);
  if (run.config().experts() == 0) return all;
  const std::vector<int> experts = experts_of(run, token);
  const Index width = run.config().expert_width();
  Matrix used = Matrix::Zero(1, std::max<Index>(1, std::ssize(experts)) * width);
  for (Index at = 0; const int expert : experts)
    used.middleCols(width * at++, width) = all.segment(expert * width, width);
  return used;
}

}  // namespace llmx::step6
