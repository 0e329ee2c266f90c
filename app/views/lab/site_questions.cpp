// The buttons by which a circuit is traced backwards.
#include "app/views/lab/lab.hpp"

namespace llmx {
namespace {

/// The Lab's sweep of all heads. A path is followed by patching where the prompts allow it, since zeroing a sender
/// would also take out what it writes on every prompt.
lab::ExperimentSpec sweep_of_heads(const Context& context) {
  lab::ExperimentSpec spec = lab_actions::spec_of(context.state, context.results, "sweep");
  if (spec.ablation == lab::Ablation::zero && spec.prompts->table.has("corrupted"))
    spec.ablation = lab::Ablation::patch;
  spec.position = "all";
  lab::Sweep sweep;
  set_method(sweep, method_of(context.scene.lab.sweep()));
  spec.experiment = sweep;
  return spec;
}

Action ask(const Context& context, lab::ExperimentSpec spec) {
  if (context.results.model.training || !context.config().predicts()) return {};
  auto& sweep = std::get<lab::Sweep>(spec.experiment);
  lab_actions::settle_places(spec, sweep.site == lab::SiteKind::edge);
  if (!can_estimate(spec)) set_method(sweep, SweepMethod::measure);
  return Action(lab_actions::follow_up, spec);
}

Action ask_what_feeds(const Context& context, const Site& receiver) {
  if (context.config().layer_of(receiver.layer) == 0 && receiver.hook != Hook::mlp_in) return {};
  lab::ExperimentSpec spec = sweep_of_heads(context);
  std::get<lab::Sweep>(spec.experiment).receivers = {receiver};
  return ask(context, spec);
}

Action ask_where(const Context& context, const Site& site) {
  lab::ExperimentSpec spec = sweep_of_heads(context);
  spec.position = spec.prompts->table.has("subject") ? "spans" : "each";
  auto& sweep = std::get<lab::Sweep>(spec.experiment);
  while (sweep.hook() != site.hook) sweep.site = static_cast<lab::SiteKind>(static_cast<int>(sweep.site) + 1);
  sweep.directions = std::max(sweep.directions, site.direction + 1);
  sweep.heads = {site.head().value_or(site.layer)};
  if (site.hook == Hook::scores && !site.unit) sweep.window = std::max(1, context.scene.lab.sweep().window);
  if (sweep.site == lab::SiteKind::neuron) sweep.neurons = {site.unit.value_or(0)};
  return ask(context, spec);
}

}  // namespace

Button watch_button(const Context& context, const lab::ResultPtr& result, const lab::ResultRow* row) {
  const bool is_ready = row != nullptr && result->spec.kind().info().measures_metric &&
                        lab_actions::is_about(*result, *context.run().model);
  return button_for(context, "lab.watch", is_ready ? lab_actions::watch(result, *row) : Action());
}

void take_questions(Stage& stage, Rect& area, const Site& site, const lab::ResultPtr& result,
                    const lab::ResultRow* row) {
  Canvas& canvas = stage.canvas;
  const Rect last = area.take_bottom(24, 4);
  draw_button(canvas, "detail/where", last.part({0, 0, 0.57F, 1}),
              button_for(stage, "lab.where", ask_where(stage, site)));
  draw_button(canvas, "detail/watch", last.part({0.59F, 0, 0.41F, 1}), watch_button(stage, result, row));
  if (!site.head() && site.hook < Hook::mlp_in) return;

  Rect strip = area.take_bottom(24, 8);
  canvas.take_label("detail/feeds", strip, 4, stage.say("lab.feeds"), {kSmallText});
  if (!site.head()) {
    take_button(canvas, "detail/feeds/input", strip, Align::left,
                {.label = stage.say("lab.feeds.input"),
                 .action = ask_what_feeds(stage, {site.layer, Hook::mlp_in}),
                 .tooltip = stage.say("lab.feeds.about")});
    return;
  }
  const std::array<std::pair<Hook, const char*>, 3> inputs = {{{Hook::q, "q"}, {Hook::k, "k"}, {Hook::v, "v"}}};
  const std::array<Rect, 3> places = {Rect{0, 0, 0.37F, 1}, Rect{0.385F, 0, 0.265F, 1}, Rect{0.665F, 0, 0.335F, 1}};
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto& [hook, name] = inputs.at(at);
    draw_button(canvas, fmt::format("detail/feeds/{}", name), strip.part(places.at(at)),
                {.label = stage.say(fmt::format("lab.feeds.{}", name)),
                 .action = ask_what_feeds(stage, {site.layer, hook, site.unit}),
                 .tooltip = stage.say("lab.feeds.about"),
                 .size = kSmallText});
  }
}

}  // namespace llmx
