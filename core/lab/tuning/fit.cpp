#include "core/lab/tuning/fit.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/gradient_run.hpp"
#include "core/lab/experiments/curve.hpp"
#include "core/lab/prompts/prompt_check.hpp"

namespace llmx::lab {
namespace {

/// The prompts to fit to, and the others. A text that the first have too would not be unseen.
std::array<Setup, 2> halves_of(const Setup& setup) {
  const PromptSet& whole = *setup.prompts;
  std::map<int, std::vector<std::size_t>> groups;
  for (std::size_t row = 0; const int group : groups_of(whole.table)) groups[group].push_back(row++);
  const auto order = shuffled(mapped(groups, [](const auto& group) { return group.second; }), Random(setup.seed));
  std::array<std::vector<std::size_t>, 2> halves;
  std::set<std::string> seen;
  for (std::size_t at = 0; at < order.size(); ++at) {
    const bool is_seen = at < (order.size() + 1) / 2;
    for (const std::size_t row : order[at]) {
      if (is_seen) seen.insert(whole.text_of(row));
      if (is_seen || !seen.contains(whole.text_of(row))) halves.at(is_seen ? 0 : 1).push_back(row);
    }
  }
  if (halves[1].empty())
    throw Error("{} leaves no prompt to try the gains on. Give at least two groups of different prompts.", whole.name);
  return {part_of(setup, halves[0]), part_of(setup, halves[1])};
}

/// For each head: how fast the chunk's metric improves with its gain.
std::map<HeadId, float> slopes_of_gains(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                                        Interventions interventions, const Compute& compute) {
  const Config& config = tokenized.model().config();
  // The gradient at z has the gain in it, and so could not be divided by a gain of 0.
  for (const auto& [head, gain] : Gains(interventions.gains())) interventions.set_gain(head, gain == 0 ? 1e-4F : gain);
  const Batch batch = TokenizedPrompts::batch_of(chunk);
  const GradientRun run(tokenized, chunk, batch, interventions, compute);
  const float sign = tokenized.setup().metric == Metric::loss ? -1 : 1;
  std::map<HeadId, float> slopes;
  run.backward(run.gradient, [&](int layer, Hook hook, const Matrix& gradient) {
    if (hook != Hook::z) return;
    const Matrix terms = gradient.cwiseProduct(run.activation(layer, hook));
    for (HeadId head = config.head(layer, 0); head.index < config.heads; ++head.index)
      slopes[head] =
          sign * terms.middleCols(config.head_offset(head.index), config.d_k).sum() / interventions.gain(head);
  });
  return slopes;
}

/// Adds the head that has most to give before its gain reaches a bound.
void choose_head(Fit& fit, const std::map<HeadId, float>& slopes, const Interventions& now) {
  std::optional<HeadId> best;
  float most = 0;
  for (const auto& [head, slope] : slopes) {
    const float room = slope * ((slope > 0 ? kMaxGain : 0) - now.gain(head));
    if (room > most && !contains(fit.gains, head, &std::pair<HeadId, float>::first))
      std::tie(best, most) = std::pair(head, room);
  }
  if (best) fit.gains.emplace_back(*best, now.gain(*best));
}

}  // namespace

Interventions Fit::applied_to(Interventions interventions) const {
  for (const auto& [head, gain] : gains) interventions.set_gain(head, gain);
  return interventions;
}

Fit fit_gains(const Model& model, const Setup& setup, int heads, const Compute& compute,
              const std::function<void(Fit)>& on_step) {
  constexpr int kStepsThatChoose = 8;  // one after another, since a head matters less or more once others have moved
  setup.check(model.config());
  setup.require_gradient("Fitting");
  const TokenizedPrompts whole(model, setup);  // whose errors name the set's own rows
  const std::array halves = halves_of(setup);
  const TokenizedPrompts seen = settle_joins({model, halves[0]}, compute);
  const TokenizedPrompts unseen = settle_joins({model, halves[1]}, compute);
  const std::vector<TokenizedPrompts::Chunk> chunks = seen.chunks();
  const std::vector<float> before = unseen.values(setup.interventions, compute);
  Fit fit{.seen = seen.prompts(), .unseen = unseen.prompts(), .metric = setup.metric_used(), .before = mean_of(before)};

  std::map<HeadId, float> mean_squares;  // RMSprop, since the heads' slopes differ widely in size
  while (fit.step < Fit::kSteps) {
    const Interventions now = fit.applied_to(setup.interventions);
    const std::map<HeadId, float> slopes = slopes_of_gains(seen, chunks[fit.step % chunks.size()], now, compute);
    const Index wanted = ceil_div(std::min<Index>(heads, std::ssize(slopes)) * std::min(fit.step + 1, kStepsThatChoose),
                                  kStepsThatChoose);
    for (Index count = std::ssize(fit.gains); count < wanted; ++count) choose_head(fit, slopes, now);
    const float rate = std::lerp(0.25F, 0.03F, static_cast<float>(fit.step++) / Fit::kSteps);
    for (auto& [head, gain] : fit.gains) {
      const float slope = slopes.at(head);
      float& mean_square = mean_squares.try_emplace(head, slope * slope).first->second;
      mean_square = std::lerp(mean_square, slope * slope, 0.2F);
      gain = std::round(100 * std::clamp(gain + rate * slope / std::sqrt(mean_square + 1e-30F), 0.0F, kMaxGain)) / 100;
    }
    on_step(fit);
  }

  std::vector<float> values = unseen.values(fit.applied_to(setup.interventions), compute);
  fit.after = mean_of(values);
  std::ranges::transform(values, before, values.begin(), std::minus());
  fit.change = bootstrap(values, unseen.groups(), setup.seed);
  return fit;
}

}  // namespace llmx::lab
