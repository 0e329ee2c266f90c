#include "core/analysis/descent.hpp"

#include "core/base/error.hpp"
#include "core/families/worked_model.hpp"
#include "core/math/random.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"

namespace llmx {
namespace {

DescentStep examine(const Transformer& model, const std::vector<TokenId>& ids, const Interventions& interventions,
                    const Compute& compute) {
  const Batch batch(ids);
  LayerRecorder recorder(model.config, 1);
  const Pass pass{model, batch, interventions, recorder, compute};
  const Matrix stream = forward(pass);
  DescentStep step{ids, right_word(ids), model.weights.blocks[0].attention.output.weight.unpack()};
  step.chances = softmax_rows(logits_of(model, stream.bottomRows(1), compute.pool));
  step.loss = -std::log(step.chances(0, step.answer));
  step.reports = recorder.layers[0][Hook::z].bottomRows(1);
  pass.apply_gains(0, step.reports);
  Matrix d_logits = Matrix::Zero(stream.rows(), step.chances.cols());
  d_logits.bottomRows(1) = step.chances;
  d_logits(stream.rows() - 1, step.answer) -= 1;
  step.gradient = weight_gradients(pass, recorder.layers, d_logits).blocks[0].attention.output.weight;
  return step;
}

void mark_all(const Transformer& model, const Batch& sentences, const Interventions& interventions,
              const Compute& compute, DescentStep& step) {
  const Matrix chances =
      softmax_rows(logits_of(model, forward(model, sentences, interventions, compute), compute.pool));
  Eigen::ArrayXf right(sentences.sequences());
  for (Index at = 0; at < right.size(); ++at)
    right[at] = chances(sentences.start(at) + sentences.length(at) - 1, right_word(sentences.prompt(at).ids));
  step.mean_loss = -right.max(1e-30F).log().mean();
  step.least_chance = right.minCoeff();
}

WeightEdits zeroing(const std::string& name, const Matrix& built) {
  WeightEdits edits;
  for (Index row = 0; row < built.rows(); ++row) {
    for (Index col = 0; col < built.cols(); ++col) {
      if (built(row, col) != 0) edits[{name, row, col}] = 0;
    }
  }
  return edits;
}

}  // namespace

TokenId right_word(std::span<const TokenId> ids) {
  const auto noun = std::ranges::find_first_of(ids, worked::kNouns);
  const bool is_plural = noun != ids.end() && worked::kWords.at(*noun).ends_with('s');
  return (contains(ids, worked::kYesterday) ? worked::kWas : worked::kIs) + (is_plural ? 1 : 0);
}

std::vector<DescentStep> descend(const Run& run, const DescentRequest& request, const Compute& compute) {
  if (!run.model->worked) throw Error("Only the worked model is trained a step at a time. Give --model worked.");
  Batch sentences;
  for (const worked::Sentence& sentence : worked::sentences())
    sentences.add(run.model->vocabulary.encode(sentence.text, false));
  Interventions interventions = run.interventions;
  std::erase_if(interventions.edits, std::not_fn(&Edit::suits_any_text));
  Parameters parameters = unpack(*run.model->transformer);
  Random random(request.seed);
  std::vector<DescentStep> steps;
  for (int at = 0; at <= request.steps; ++at) {
    const Transformer model = pack(run.config(), parameters);
    const Prompt& drawn = sentences.prompt(random.below(static_cast<int>(sentences.sequences())));
    steps.push_back(
        examine(model, at == 0 || request.keeps_sentence ? run.trace.prompt.ids : drawn.ids, interventions, compute));
    mark_all(model, sentences, interventions, compute, steps.back());
    parameters.blocks[0].attention.output.weight -= request.rate * steps.back().gradient;
  }
  return steps;
}

WeightEdits blank_projection() {
  return zeroing("blocks.0.attention.output.weight", worked::parameters().blocks[0].attention.output.weight);
}

WeightEdits start_of_descent() {
  WeightEdits edits = blank_projection();
  edits.merge(zeroing("blocks.0.narrow.weight", worked::parameters().blocks[0].narrow.weight));
  return edits;
}

LastStep step_last_projection(const Run& run, const std::string& answer, const Compute& compute) {
  constexpr int kRates = 25, kWords = 4;
  constexpr float kLargestRate = 3;
  const Transformer& model = *run.model->transformer;
  const int layer = model.config.depth() - 1;
  const Batch batch(run.trace.prompt);
  const Index last = batch.length(0) - 1;
  GradientRecorder recorder(model.config, 1, {Hook::z});
  const Pass pass{model, batch, run.interventions, recorder, compute};
  const Matrix stream = forward(pass);

  LastStep step{run.model->vocabulary.encode(answer, false, false).front(),
                recorder.layers[layer][Hook::z].bottomRows(1)};
  pass.apply_gains(layer, step.reports);
  const Matrix column = model.unembedding().read_block({0, step.answer, model.config.d_model, 1}).transpose();
  Matrix d_stream = Matrix::Zero(stream.rows(), stream.cols());
  d_stream.bottomRows(1) = read_out_backward(
      model, stream.bottomRows(1), mean_output_columns(model, run.trace.logits, compute.pool) - column, compute.pool);
  run_backward(
      pass, recorder.layers, d_stream,
      [&](int, Hook hook, Matrix& gradient) {
        if (hook == Hook::attn_out) step.errors = gradient.bottomRows(1);
      },
      layer);
  step.gradient = transpose_product(step.reports, step.errors, compute.pool);

  step.words = {step.answer};
  for (const Candidate& candidate : run.prediction.top) {
    if (candidate.id != step.answer && step.words.size() < kWords) step.words.push_back(candidate.id);
  }
  step.chances.resize(kRates, std::ssize(step.words));
  // No other row of the last block reaches the prediction, so adding to this one's output is the same as changing W^O.
  Interventions stepped = run.interventions;
  stepped.edits.push_back({.site = {model.config.head(layer, 0), Hook::attn_out},
                           .scale = 1,
                           .first = last,
                           .count = 1,
                           .kind = EditKind::add});
  for (int at = 0; at < kRates; ++at) {
    step.rates.push_back(kLargestRate * at / (kRates - 1));
    stepped.edits.back().values = share<Matrix>(-step.rates.back() * step.reports.squaredNorm() * step.errors);
    const Matrix chances = softmax_rows(make_trace(model, {run.trace.prompt, stepped}, compute, &run.trace).logits);
    step.chances.row(at) = chances(0, step.words);
  }
  return step;
}

}  // namespace llmx
