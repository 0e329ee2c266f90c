#include "core/lab/engine/gradient_run.hpp"
#include "core/lab/experiments/sweep/chunk_sweep.hpp"

namespace llmx::lab {
namespace {

/// Path patching has two runs, and so two backward passes. The first finds the gradient at the receivers in an ordinary
/// run. The second carries that on through the stream and the feed-forward layers, and through no head.
void backward_along_paths(const GradientRun& run, const Config& config, std::span<const Site> receivers,
                          const GradientListener& listener, int first) {
  std::map<Site, Matrix> at_receivers;
  const auto for_each_receiver = [&](int layer, Hook hook, Matrix& gradient, const auto& visit) {
    for (const Site& receiver : receivers) {
      const auto [column, width] = receiver.columns(config);
      if (receiver.hook == hook && config.layer_of(receiver.layer) == layer)
        visit(at_receivers[receiver], gradient.middleCols(column, width));
    }
  };
  // A receiver's value is replaced, so nothing earlier reaches the metric through it.
  const auto take = [](Matrix& kept, auto cells) {
    kept = cells;
    cells.setZero();
  };
  run.backward(
      run.gradient, [&](int layer, Hook hook, Matrix& gradient) { for_each_receiver(layer, hook, gradient, take); },
      config.layer_of(receivers.front().layer));
  run.backward(
      Matrix::Zero(run.gradient.rows(), run.gradient.cols()),
      [&](int layer, Hook hook, Matrix& gradient) {
        for_each_receiver(layer, hook, gradient, [](const Matrix& kept, auto cells) { cells += kept; });
        listener(layer, hook, gradient);
        if (hook == Hook::z) gradient.setZero();
      },
      first);
}

}  // namespace

ChunkEstimate estimate_effects(const Sweep& sweep, const Ablator& ablator, const TokenizedPrompts::Chunk& chunk,
                               std::span<const Target> targets) {
  const Config& config = ablator.tokenized.model().config();
  const Hook swept = sweep.hook();
  const Replacements replacements(ablator, chunk, {Hook::v});
  const Continuation rest = Continuation::after_donors(replacements);
  require_memory_for_gradients(config, rest.batch);
  const GradientRun run(replacements, rest, {swept});

  ChunkEstimate estimate{run.scores, Matrix::Zero(std::ssize(targets), static_cast<Index>(chunk.prompts()))};
  const auto add_effects = [&](int layer, Hook hook, const Matrix& gradient) {
    if (hook != swept) return;
    const Site whole{config.head(layer, 0), hook};
    const auto own_targets =
        std::ranges::equal_range(targets, whole.layer, {}, [](const Target& target) { return target.site.layer; });
    const Rows& rows = rest.batch.rows(config.has_encoder() && has_tokens_of_text(config, whole));
    for (Index sequence = 0; sequence < rest.batch.sequences() && !own_targets.empty(); ++sequence) {
      const Index skipped = std::ssize(rest.past.rows[sequence]);
      const Index length = rows.length(sequence);
      const auto own = [&](const Matrix& all) { return all.middleRows(rows.start(sequence), length); };
      const Matrix terms = (replacements.values(whole, sequence, skipped, length) - own(run.activation(layer, hook)))
                               .cwiseProduct(own(gradient));  // [tokens, width]
      const auto prompt = static_cast<Index>(chunk.sequences[sequence].prompt - chunk.first_prompt());
      for (const Target& target : own_targets) {
        const Edit place = replacements.place(target, sequence);
        const Index first = std::max<Index>(0, place.first - skipped);
        const Index count = std::min(length, place.end() - skipped) - first;
        const auto [column, width] = target.site.columns(config);
        if (count > 0)
          estimate.effects(&target - targets.data(), prompt) += terms.block(first, column, count, width).sum();
      }
    }
  };
  const int first = targets.empty() ? config.depth() : config.layer_of(targets.front().site.layer);
  if (!sweep.receivers.empty()) {
    backward_along_paths(run, config, sweep.receivers, add_effects, first);
  } else {
    run.backward(run.gradient, add_effects, first);
  }
  return estimate;
}

}  // namespace llmx::lab
