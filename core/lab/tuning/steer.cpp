#include "core/lab/tuning/steer.hpp"

#include "core/base/error.hpp"
#include "core/lab/engine/gradient_run.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/lab/results/statistics.hpp"
#include "core/model/forward.hpp"

namespace llmx::lab {
namespace {

/// [layers, h·d_k]: the mean z at the tokens of one side's answers.
Matrix mean_heads(const TokenizedPrompts& tokenized, bool of_wrong, const Compute& compute) {
  const Transformer& model = *tokenized.model().transformer;
  Matrix sum = Matrix::Zero(model.config.depth(), model.config.concat_width());
  float tokens = 0;
  for (const TokenizedPrompts::Row& row : tokenized.rows()) {
    for (const std::vector<TokenId>& answer : of_wrong ? row.wrong() : row.right()) {
      Prompt whole = row.prompt;
      append(whole.ids, answer);
      HookRecorder recorder(model.config, {Hook::z});
      forward({model, Batch(whole), tokenized.setup().interventions, recorder, compute});
      for (Index layer = 0; layer < sum.rows(); ++layer)
        sum.row(layer) += recorder[Hook::z][layer].bottomRows(std::ssize(answer)).colwise().sum();
      tokens += static_cast<float>(answer.size());
    }
  }
  return sum / tokens;
}

/// [layers, h·d_k]: the gradient of the mean metric at a row that is added to z at every position.
Matrix slope_of_adding(const TokenizedPrompts& tokenized, const Compute& compute) {
  const Config& config = tokenized.model().config();
  Matrix sum = Matrix::Zero(config.depth(), config.concat_width());
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    const Batch batch = TokenizedPrompts::batch_of(chunk);
    const GradientRun run(tokenized, chunk, batch, tokenized.setup().interventions, compute);
    run.backward(run.gradient, [&](int layer, Hook hook, const Matrix& gradient) {
      if (hook == Hook::z) sum.row(layer) += gradient.colwise().sum();
    });
  }
  return sum / static_cast<float>(tokenized.prompts());
}

void choose_strength(const TokenizedPrompts& tokenized, Steering& steering, const Compute& compute) {
  const auto value_at = [&](float times) {
    Interventions steered = tokenized.setup().interventions;
    append(steered.edits, steering.edits_at(times));
    return mean_of(tokenized.values(steered, compute));
  };
  steering.before = value_at(0);
  float most = 0;
  for (int halves = 1; halves <= 2 * kMaxStrength; ++halves) {
    const float value = value_at(0.5F * halves);
    most = std::max(most, value - steering.before);
    if (halves > 1 && value - steering.before < most / 2) return;
    std::tie(steering.strength, steering.after) = std::pair(0.5F * halves, value);
  }
}

}  // namespace

std::vector<Edit> Steering::edits_at(float times) const {
  std::vector<Edit> scaled = edits;
  for (Edit& edit : scaled) edit.scale = times;
  return scaled;
}

Steering find_steering(const Model& model, const Setup& setup, int heads, const Compute& compute) {
  const Config& config = model.config();
  if (config.output != Output::next_token || config.has_encoder())
    throw Error("Steering is found from texts that a plain decoder goes on with. Choose one, such as GPT-2.");
  require_prompts(*setup.prompts);
  if (!setup.prompts->has_wrong_answers())
    throw Error("{} has no usual replies to tell the wanted ones from. Give them in a column named wrong.",
                setup.prompts->name);
  Setup own{.prompts = setup.prompts, .bos = setup.bos, .interventions = setup.interventions};
  own.check(config);
  const TokenizedPrompts pairs = settle_joins({model, own}, compute);
  const Matrix difference = mean_heads(pairs, false, compute) - mean_heads(pairs, true, compute);
  own.metric = Metric::log_prob;
  const TokenizedPrompts wanted = settle_joins({model, own}, compute);
  const Matrix terms = difference.cwiseProduct(slope_of_adding(wanted, compute));

  const std::vector<HeadId> all = config.grid().all();
  const auto part_of = [&](const Matrix& whole, const HeadId& head) -> Matrix {
    return whole.block(config.layer_of(head), config.head_offset(head.index), 1, config.d_k);
  };
  const std::vector<float> effects = mapped(all, [&](const HeadId& head) { return part_of(terms, head).sum(); });
  Steering steering;
  for (const std::size_t at : ranked(all.size(), [&](std::size_t each) { return effects[each]; })) {
    if (std::ssize(steering.edits) == heads || !(effects[at] > 0)) break;
    steering.edits.push_back(
        {.site = Site::of(all[at]), .scale = 1, .values = share(part_of(difference, all[at])), .kind = EditKind::add});
    steering.effects.push_back(effects[at]);
  }
  if (steering.edits.empty())
    throw Error(
        "No head carries a difference that helps the answers of {}. Give more pairs, or pairs that differ more.",
        setup.prompts->name);
  choose_strength(wanted, steering, compute);
  return steering;
}

}  // namespace llmx::lab
