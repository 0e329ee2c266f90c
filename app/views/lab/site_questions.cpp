// The buttons by which a circuit is traced backwards.
#include "app/views/lab/lab.hpp"
#include "core/lab/sites.hpp"

namespace llmx {
namespace {

/// The Lab's sweep of all heads. A path is followed by patching where the prompts allow it, since zeroing a sender
/// would also take out what it writes on every prompt.
lab::ExperimentSpec sweep_of_heads(const Context& context) {
  lab::ExperimentSpec plan = lab_actions::plan_of(context.state, context.results, lab::Kind::sweep);
  if (plan.ablation == lab::Ablation::zero && plan.prompts->table.has("corrupted"))
    plan.ablation = lab::Ablation::patch;
  plan.site = lab::SiteKind::head;
  plan.position = "all";
  plan.heads.clear();
  plan.neurons.clear();
  plan.receivers.clear();
  return plan;
}

Action ask(const Context& context, const lab::ExperimentSpec& plan) {
  if (context.results.model.training || !context.config().predicts()) return {};
  return [plan](AppState& state) { lab_actions::follow_up(state, plan); };
}

Action ask_what_feeds(const Context& context, const Site& receiver) {
  if (context.config().layer_of(receiver.layer) == 0 && receiver.hook != Hook::mlp_in) return {};
  lab::ExperimentSpec plan = sweep_of_heads(context);
  plan.receivers = {receiver};
  return ask(context, plan);
}

Action ask_where(const Context& context, const Site& site) {
  lab::ExperimentSpec plan = sweep_of_heads(context);
  while (lab::hook_of(plan.site) != site.hook) plan.site = static_cast<lab::SiteKind>(static_cast<int>(plan.site) + 1);
  plan.position = "each";
  plan.heads = {site.head().value_or(site.layer)};
  if (plan.site == lab::SiteKind::neuron) plan.neurons = {site.unit.value_or(0)};
  return ask(context, plan);
}

}  // namespace

Button watch_button(const Context& context, const lab::ResultPtr& record, const lab::ResultRow* line) {
  const bool is_ready =
      line != nullptr && record->plan.kind != lab::Kind::heads && lab_actions::is_about(*record, *context.run().model);
  return {.label = context.say("lab.watch"),
          .action = is_ready ? lab_actions::watch(record, *line) : Action(),
          .tooltip = context.say("lab.watch.about")};
}

void take_questions(Stage& stage, Rect& area, const Site& site, const lab::ResultPtr& record,
                    const lab::ResultRow* line) {
  Canvas& canvas = stage.canvas;
  const Rect last = area.take_bottom(24, 4);
  draw_button(
      canvas, "detail/where", last.part({0, 0, 0.57F, 1}),
      {.label = stage.say("lab.where"), .action = ask_where(stage, site), .tooltip = stage.say("lab.where.about")});
  draw_button(canvas, "detail/watch", last.part({0.59F, 0, 0.41F, 1}), watch_button(stage, record, line));
  if (!site.head() && site.hook < Hook::mlp_in) return;

  Rect row = area.take_bottom(24, 8);
  row.take_left(canvas.text("detail/feeds", row.left_middle(), stage.say("lab.feeds"), {kSmallText}).w, 4);
  if (!site.head()) {
    take_button(canvas, "detail/feeds/input", row, Align::left,
                {.label = stage.say("lab.feeds.input"),
                 .action = ask_what_feeds(stage, {site.layer, Hook::mlp_in}),
                 .tooltip = stage.say("lab.feeds.about")});
    return;
  }
  const std::array<std::pair<Hook, const char*>, 3> inputs = {{{Hook::q, "q"}, {Hook::k, "k"}, {Hook::v, "v"}}};
  const std::array<Rect, 3> places = {Rect{0, 0, 0.37F, 1}, Rect{0.385F, 0, 0.265F, 1}, Rect{0.665F, 0, 0.335F, 1}};
  for (std::size_t at = 0; at < inputs.size(); ++at) {
    const auto& [hook, name] = inputs.at(at);
    draw_button(canvas, fmt::format("detail/feeds/{}", name), row.part(places.at(at)),
                {.label = stage.say(fmt::format("lab.feeds.{}", name)),
                 .action = ask_what_feeds(stage, {site.layer, hook, site.unit}),
                 .tooltip = stage.say("lab.feeds.about"),
                 .size = kSmallText});
  }
}

}  // namespace llmx
