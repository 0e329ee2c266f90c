#include <numeric>

#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/chips.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/worked/pictures.hpp"

// The prologue: what predicting, training and loss mean.
namespace llmx::step0 {
namespace {

std::vector<float> measure_losses(const Run& run, const Compute& compute) {
  constexpr Index kMostToMask = 48;  // each token costs a run of its own
  const Output output = run.config().output;
  if (output == Output::masked_token && run.length() <= kMostToMask) {
    std::vector<float> losses =
        masked_token_losses(*run.model->transformer, run.trace.prompt, run.interventions, compute);
    for (std::size_t at = 0; at < losses.size(); ++at) {
      if (run.text[at + 1].special) losses[at] = NAN;  // training never hides one
    }
    return losses;
  }
  if (output != Output::next_token || run.model->worked) return {};
  return next_token_losses(*run.model->transformer, run.trace.prompt.ids, *run.trace.outputs.back(), compute);
}

constexpr Measurement<std::vector<float>> kLosses{
    kFollowsRun, [](const Situation& now) -> Request<std::vector<float>> { return {measure_losses, now.run}; }};

constexpr float kBarRoom = 78;

/// Under each token, a bar for how well the model foresaw it.
void draw_token_bars(Stage& stage, const Chips& chips, const std::vector<float>& losses, bool as_loss, float t) {
  if (std::ssize(losses) + 1 != stage.run().length()) return;
  float worst = 1;
  for (const float loss : losses) worst = std::fmax(worst, loss);
  for (Index i = chips.first == 0 ? 1 : 0; i < std::ssize(chips.places); ++i) {
    const float loss = losses[chips.first + i - 1];
    if (std::isnan(loss)) continue;
    const float grown = as_loss ? 1 : in_turn(t, i, chips.places.size(), 0.3F);
    const Rect& chip = chips.places[i];
    const Rect track{chip.mid_x() - 9, chip.bottom() + 5, 18, kBarRoom - 34};
    const std::string id = fmt::format("foreseen{}", chips.first + i);
    stage.canvas.box(id + "/track", track, {stage.theme.backdrop, {}, 2});
    const float share = grown * (as_loss ? loss / worst : std::exp(-loss));
    stage.canvas.box(id, track.part({0, 1 - share, 1, share}),
                     {as_loss ? stage.theme.negative : stage.theme.accent, {}, 2});
    const auto appearing = stage.canvas.faded(grown);
    stage.canvas.text(id + "/value", {track.mid_x(), track.bottom() + 11},
                      as_loss ? number(loss, 1) : percent(std::exp(-loss)), {.align = Align::centre});
  }
}

/// The text, and under it the likeliest outputs: with their probabilities, or with the loss if each were right.
void draw_guesses(Stage& stage, bool as_loss, float grown) {
  Rect area = stage.area;
  const Chips chips = lay_out_chips(stage, area.take_top(area.h * 0.46F), 14);
  draw_chips(stage, chips);
  const std::span top = first_few(stage.run().prediction.top, 5);
  const auto loss_of = [](const Candidate& word) { return -std::log(std::max(word.probability, 1e-30F)); };
  std::vector<RankedBar> bars;
  for (const Candidate& word : top) {
    bars.push_back({literal(stage.word(word.id)), as_loss ? number(loss_of(word), 3) : percent(word.probability),
                    as_loss ? loss_of(word) / std::max(1.0F, loss_of(top.back())) : word.probability});
  }
  draw_ranking(stage, "guess", area.at_most(460, area.h),
               stage.say(as_loss ? "step0.loss.heading" : "step0.predict.heading"), bars, grown);
}

void predicting(Stage& stage, float t) {
  draw_guesses(stage, false, ease(t, 0, 0.5F));
  stage.set_caption({{"word", stage.word(stage.run().prediction.top[0].id)},
                     {"probability", percent(stage.run().prediction.top[0].probability)}});
}

void training(Stage& stage, float t) {
  if (stage.config().output == Output::label) {
    draw_guesses(stage, false, 1);
    return stage.set_caption();
  }
  const Chips chips = lay_out_chips(stage, stage.area, kBarRoom);
  draw_chips(stage, chips);
  if (stage.results[kLosses]) draw_token_bars(stage, chips, *stage.results[kLosses], false, t);
  stage.set_caption();
}

void loss(Stage& stage, float t) {
  if (stage.config().output == Output::label) {
    draw_guesses(stage, true, ease(t, 0, 0.5F));
    return stage.set_caption();
  }
  const auto& history = stage.run().model->sandbox;
  Rect area = stage.area;
  if (history && !history->untrained()) {
    const Rect room = area.take_bottom(area.h * 0.34F, 4);
    const auto steps = static_cast<float>(history->recipe.steps);
    const Plot plot(stage, "learning", room.at_most(560, room.h), {stage.say("step0.loss.axis"), 0, steps},
                    {stage.say("labels.loss"), 0, 7, false, {0, 2, 4, 6}});
    const auto drawn = stage.canvas.clipped(plot.inside().inset(0, -3).part({0, 0, ease(t, 0, 0.8F), 1}));
    plot.line("curve", loss_curve(history->losses), stage.theme.negative);
  }
  const Chips chips = lay_out_chips(stage, area, kBarRoom);
  draw_chips(stage, chips);
  std::vector<float> losses = stage.results[kLosses] ? *stage.results[kLosses] : std::vector<float>();
  draw_token_bars(stage, chips, losses, true, t);
  std::erase_if(losses, [](float each) { return std::isnan(each); });
  if (losses.empty()) return stage.set_caption({}, "none");
  stage.set_caption({{"loss", number(std::reduce(losses.begin(), losses.end()) / losses.size())}});
}

}  // namespace

Chapter chapter() {
  return {
      .beats = {{.id = "predict", .draw = reflowing<predicting>, .needs = {&kLosses}, .shows_prediction = true},
                {.id = "train", .draw = reflowing<training>, .needs = {&kLosses}, .shows_prediction = true},
                {.id = "loss", .draw = reflowing<loss>, .needs = {&kLosses}, .shows_prediction = true}},
      .seconds_per_beat = 10,
      .side_beats = {{.id = "training",
                      .draw = reflowing<side_beats::training>,
                      .needs = {&kTrainingRecord},
                      .beside = {"loss"}}},
      .worked = {{.id = "puzzle", .draw = on_board<worked_pictures::puzzle>, .beside = {"predict", "train", "loss"}}}};
}

}  // namespace llmx::step0
