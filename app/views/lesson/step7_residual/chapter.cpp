#include "app/views/lesson/questions.hpp"
#include "app/views/lesson/steps.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chain.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/toolbar.hpp"
#include "app/views/worked/pictures.hpp"

namespace llmx::step7 {
namespace {

void draw_toolbar(Stage& stage) {
  Toolbar(stage).layers().model_switch(&Switches::norm).model_switch(&Switches::residual);
}

/// In double, since a stream with no norms can be too large to square in float.
double length_of(const MatrixView& row) { return row.cast<double>().norm(); }

void stream(Stage& stage, float t) {
  draw_toolbar(stage);
  const Switches& switches = stage.run().switches();
  Rect area = stage.area;
  area.take_bottom(area.h * 0.5F + 2);
  const std::array wiring = {attention_wiring(stage.layer_config()), feed_forward_wiring(stage.layer_config())};
  std::vector<ChainItem> items = {
      {stage.view(Tensor::resid_pre)},
      {stage.view(Tensor::resid_mid), wiring[0].is_added(switches) ? "→" : "✕", ease(t, 0.2F, 0.45F)},
      {stage.view(Tensor::resid_post), wiring[1].is_added(switches) ? "→" : "✕", ease(t, 0.7F, 0.95F)}};
  std::array updates = {stage.view(Tensor::attn_out), stage.view(Tensor::mlp_out)};
  share_scale({&items[0].view, &items[1].view, &items[2].view, &updates[0], &updates[1]});
  const auto places = draw_chain(stage, area, items);
  const float top = area.bottom() + (wiring[1].reads == wiring[1].adds_to ? 24.0F : 32.0F);

  for (std::size_t i = 0; i < 2; ++i) {
    TensorView& update = updates.at(i);
    update.title = stage.say(i == 0 ? "labels.attention" : "step7.feed_forward");
    const Rect cells{(places[i].x + places[i + 1].x) / 2, top, places[i].w, places[i].h};
    // The arrows keep clear of the captions, however narrow the matrices are.
    const float reach = std::min(36.0F, (places[i + 1].x - places[i].right()) / 2 + 4);
    const Vec2 reads{cells.mid_x() - reach, places[i].bottom() + 6};
    const Vec2 writes{cells.mid_x() + reach, places[i + 1].bottom() + 6};
    if (wiring[i].reads == wiring[i].adds_to) {
      stage.canvas.arrow(update.id + "/reads", reads, {reads.x, cells.y - 4}, stage.theme.muted);
    } else {
      // It reads the same stream as attention, so its arrow branches off that one.
      const float level = cells.y - 27;
      stage.canvas.path(update.id + "/branch", {{reads.x - (places[1].x - places[0].x), level}, {reads.x, level}},
                        stage.theme.muted, 1.5F);
      stage.canvas.arrow(update.id + "/reads", {reads.x, level}, {reads.x, cells.y - 4}, stage.theme.muted);
    }
    stage.canvas.arrow(update.id + "/writes", {writes.x, cells.y - 4}, writes, stage.theme.accent, 2);
    const bool norms_after = switches.norm && wiring[i].norms_sum();
    std::string writing = stage.say(wiring[i].is_added(switches) ? "step7.add" : "step7.replace");
    if (norms_after) writing += stage.say("step7.then_norm");
    if (switches.norm && wiring[i].norms_output()) writing.insert(0, stage.say("step7.norm_then") + " ");
    const char* reading = wiring[i].norms_input ? "step7.norm_first" : "step7.read";
    stage.canvas.text(update.id + "/norm", {reads.x - 8, cells.y - 14},
                      stage.say(switches.norm ? reading : "step7.no_norm"), stage.note(Align::right));
    stage.canvas.text(update.id + "/add", {writes.x + 8, cells.y - 14}, writing, bold(kSmallText, stage.theme.accent));
    draw_figure(stage, update, cells, {places[1].x - places[0].x - 10});
    draw_sliding_copy(stage, update, cells, places[i + 1], ramp(t, 0.5F * i, 0.5F * i + 0.5F));
  }
  const auto length = [&](Hook hook) {
    return short_number(length_of(stage.run().shown_layer()[hook].row(stage.token())));
  };
  stage.set_caption({{"stream", length(Hook::resid_pre)},
                     {"attention", length(Hook::attn_out)},
                     {"feed_forward", length(Hook::mlp_out)}},
                    switches.residual ? "" : "cut");
}

void norm(Stage& stage, float t) {
  draw_toolbar(stage);
  Rect area = stage.area;
  const Rect below = area.take_bottom(area.h * 0.3F);
  const SubLayer sub = feed_forward_wiring(stage.layer_config());
  std::pair shown = sub.norms_sum() ? std::pair(sub.sum, sub.leaves) : std::pair(sub.reads, sub.input);
  if (sub.norms_output()) shown = {Hook::attn_result, Hook::attn_out};  // it is the one that changes what a gain does
  const std::vector<ChainItem> items = {{stage.view(tensor_of(shown.first))},
                                        {stage.view(tensor_of(shown.second)), "→", t}};
  const auto places = draw_chain(stage, area, items);
  draw_row_sweep(stage, places, t);
  for (std::size_t i = 0; i < 2; ++i) {
    const Grid row = items[i].view.grid.part({stage.pointed_token(), 0, 1, stage.config().d_model});
    const Eigen::ArrayXd values = row.read().row(0).cast<double>();
    const std::string figures =
        stage.config().rms_norm
            ? stage.say("step7.root_mean_square", {{"value", Markup(short_number(std::sqrt(values.square().mean())))}})
            : stage.say("step7.mean_spread",
                        {{"mean", Markup(short_number(values.mean()))},
                         {"spread", Markup(short_number(std::sqrt((values - values.mean()).square().mean())))}});
    Rect bars{places[i].x, below.y, places[i].w, below.h};
    stage.canvas.label(fmt::format("row{}/figures", i), bars.take_top(22, 2), figures, {kNoteText, {}, Align::centre});
    draw_profile(stage, fmt::format("row{}", i), bars, row, items[stage.config().rms_norm ? i : 0].view.scale,
                 i == 0 ? 1 : ease(t, 0.3F, 0.8F));
  }
  stage.set_caption({{"token", stage.run().tokens[stage.pointed_token()].label}});
}

void cut(Stage& stage, float t) {
  draw_toolbar(stage);
  const Run& run = stage.run();
  Rect area = stage.area;
  Rect side = area.take_right(area.w * 0.52F, 20).at_most(INFINITY, 420);
  draw_chain(stage, area, {{.view = stage.view(Tensor::resid_post), .cells = CellOptions{.from = {"resid_mid"}}}});

  std::array<std::vector<Vec2>, 2> lines;
  float longest = 1;
  for (std::size_t i = 0; i < 2; ++i) {
    const Trace& trace = i == 0 ? run.plain_trace : run.trace;
    for (const int layer : stream_places(run)) {
      const Matrix& kept = layer < 0 ? *trace.inputs[run.config().first_layer_with(run.layer)] : *trace.outputs[layer];
      lines.at(i).push_back({static_cast<float>(lines.at(i).size()),
                             static_cast<float>(std::min(1e30, length_of(kept.row(stage.token()))))});
      longest = std::max(longest, lines.at(i).back().y);
    }
  }
  const float top = std::pow(10.0F, 2 * std::ceil(std::log10(longest * 1.01F) / 2));
  const bool altered = run.interventions != Interventions();
  const Plot plot(
      stage, "growth", side, {stage.say("step7.cut.across"), 0, lines[0].back().x},
      {stage.say("step7.cut.up"), 1, top, true, {1, std::sqrt(top), top}},
      {{stage.say("step7.as_trained"), stage.theme.disabled}, {stage.say("step7.now"), stage.theme.accent}});
  const auto drawn = stage.canvas.clipped(plot.inside().inset(-6).part({0, 0, ease(t, 0, 0.6F), 1}));
  plot.line("plain", lines[0], stage.theme.disabled, 5);
  plot.line("now", lines[1], stage.theme.accent, 2);
  for (const Vec2 point : lines[1])
    stage.canvas.dot(fmt::format("growth/point{}", point.x), plot.at(point.x, point.y), 4, stage.theme.accent);
  if (!run.config().predicts()) return stage.set_caption();
  const Candidate& best = run.plain_prediction.top[0];
  stage.set_caption({{"word", stage.word(best.id)},
                     {"before", percent(best.probability)},
                     {"after", percent(run.prediction.probabilities(0, best.id))}},
                    altered ? "altered" : "");
}

/// Does the top word survive without the residual connections?
Question make_question() {
  return ask_about_change([](const Answer&, const Config&) {
    Interventions interventions;
    interventions.switches.residual = false;
    return interventions;
  });
}

}  // namespace

Chapter chapter() {
  return {.beats = {{.id = "stream", .draw = stream}, {.id = "norm", .draw = norm}, {.id = "cut", .draw = cut}},
          .question = make_question(),
          .worked = {{.id = "stream",
                      .draw = on_board<worked_pictures::stream>,
                      .beside = {"arrive", "stream", "norm", "cut", "blocks", "lens"}}}};
}

}  // namespace llmx::step7
