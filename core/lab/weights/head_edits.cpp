#include "core/lab/weights/head_edits.hpp"

#include <fmt/format.h>
#include "core/base/error.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/trace.hpp"

namespace llmx::lab {
namespace {

constexpr int kFineTuningSteps = 200;

Model with_weights(Model model, const Config& config, const Parameters& parameters) {
  model.transformer = share(pack(config, parameters));
  return model;
}

/// [layer]: z on unseen sentences.
std::vector<Matrix> sample_heads(const Model& model, const Compute& compute) {
  const sandbox::SkillTest test(model, 100);
  Batch batch;
  for (const std::vector<TokenId>& ids : test.texts()) batch.add(ids);
  LayerRecorder recorder(model.config(), batch.sequences());
  forward({*model.transformer, batch, Interventions(), recorder, compute});
  std::vector<Matrix> z;
  std::ranges::transform(recorder.layers, std::back_inserter(z),
                         [](const LayerTrace& layer) { return layer[Hook::z]; });
  return z;
}

float typical_length(const MatrixView& rows) { return rows.norm() / std::sqrt(static_cast<float>(rows.rows())); }

float loudness(const Model& model, const HeadId& head, const std::vector<Matrix>& z, ThreadPool& pool) {
  return typical_length(head_contribution(*model.transformer, {}, head, z[head.block], pool));
}

Model prune(const Model& model, const HeadId& head, const Compute& compute) {
  Config config = model.config();
  if (config.heads == 1) throw Error("This model has one head, and a block needs at least one. Damp it instead.");
  const std::vector<Matrix> z = sample_heads(model, compute);
  Parameters parameters = unpack(*model.transformer);
  for (int layer = 0; layer < config.depth(); ++layer) {
    // All blocks have the same number of heads, so each of the others loses its quietest.
    int gone = layer == head.block ? head.index : 0;
    if (layer != head.block) {
      for (int other = 1; other < config.heads; ++other) {
        if (loudness(model, {layer, other}, z, compute.pool) < loudness(model, {layer, gone}, z, compute.pool))
          gone = other;
      }
    }
    std::vector<Index> kept;
    for (Index column = 0; column < config.concat_width(); ++column) {
      if (column / config.d_k != gone) kept.push_back(column);
    }
    AttentionOf<Matrix>& attention = parameters.blocks[layer].attention;
    for (LinearOf<Matrix>* linear : {&attention.query, &attention.key, &attention.value})
      *linear = {linear->weight(Eigen::placeholders::all, kept), linear->bias(Eigen::placeholders::all, kept)};
    attention.output.weight = Matrix(attention.output.weight(kept, Eigen::placeholders::all));
  }
  --config.heads;
  Model smaller = with_weights(model, config, parameters);
  if (smaller.sandbox) {
    smaller.sandbox->recipe.heads = config.heads;
    smaller.sandbox->snapshots.clear();  // they show a head that is gone
  }
  return smaller;
}

Model scale_band(const Model& model, EditMethod method, const HeadEdit& edit) {
  const Config& config = model.config();
  Parameters parameters = unpack(*model.transformer);
  auto band = parameters.blocks[edit.head.block].attention.output.weight.middleRows(config.head_offset(edit.head.index),
                                                                                    config.d_k);
  const float norm = std::max(band.norm(), 1e-20F);
  band *= method == EditMethod::damp ? edit.gain : std::min(1.0F, edit.cap.value_or(norm / 2) / norm);
  return with_weights(model, config, parameters);
}

Model retrain(Model model, sandbox::Recipe recipe, EditMethod method, const HeadEdit& edit, const Compute& compute) {
  const bool fine_tunes = method == EditMethod::fine_tune;
  const sandbox::TrainingOptions options{{edit.head, fine_tunes ? 0 : edit.penalty, fine_tunes ? edit.penalty : 0},
                                         fine_tunes ? model.transformer : nullptr};
  sandbox::Curriculum curriculum =
      recipe.task.is_language() ? model.vocabulary : sandbox::make_curriculum(recipe.task, compute);
  if (fine_tunes) {
    std::tie(recipe.steps, recipe.until) = std::pair(kFineTuningSteps, 0);
    curriculum.pretraining = nullptr;
  }
  const Model trained = sandbox::Trainer(recipe, curriculum, compute, options).run(compute);
  model.transformer = trained.transformer;
  if (!fine_tunes) model.sandbox = trained.sandbox;
  return model;
}

}  // namespace

Model edit_head(const Model& model, EditMethod method, const HeadEdit& edit, const Compute& compute) {
  if (!model.sandbox || !model.sandbox->trained())
    throw Error("Only a trained sandbox can be changed this way. For any other model, set gains and save it damped.");
  if (!model.config().output_projection)
    throw Error("This model has no output projection to change. Train one that has.");
  Interventions named;
  named.set_gain(edit.head, edit.gain == 1 ? 0 : edit.gain);
  named.check(model.config());
  if (method == EditMethod::prune) return prune(model, edit.head, compute);
  return method == EditMethod::damp || method == EditMethod::cap
             ? scale_band(model, method, edit)
             : retrain(model, model.sandbox->recipe, method, edit, compute);
}

HeadStats measure_head(const Model& model, const std::optional<HeadId>& head, const Compute& compute) {
  const Config& config = model.config();
  HeadStats stats{sandbox::SkillTest(model).score(*model.transformer, {}, compute), count_parameters(config)};
  if (!head) return stats;
  const std::vector<Matrix> z = sample_heads(model, compute);
  stats.activation = typical_length(z[head->block].middleCols(config.head_offset(head->index), config.d_k));
  stats.band = model.transformer->weights.blocks[head->block]
                   .attention.output.weight.read_block({config.head_offset(head->index), 0, config.d_k, config.d_model})
                   .norm();
  stats.contribution = loudness(model, *head, z, compute.pool);
  return stats;
}

std::string describe_edit(EditMethod method, const HeadEdit& edit, const Config& config) {
  switch (method) {
    case EditMethod::prune:
      return config.depth() == 1 ? "Its weights are removed, so the model is smaller."
                                 : "Its weights are removed, and so are those of each other block's quietest head.";
    case EditMethod::damp: return fmt::format("Its band of the output projection is multiplied by {}.", edit.gain);
    case EditMethod::cap:
      return edit.cap ? fmt::format("Its band's norm is capped at {}.", *edit.cap)
                      : "Its band's norm is capped at half of what it was.";
    case EditMethod::fine_tune:
      return fmt::format("Only the output projection trains on, with {} × its squared contribution added to the loss.",
                         edit.penalty);
    default:
      return fmt::format("The model is trained anew, with {} × the head's squared activation added to the loss.",
                         edit.penalty);
  }
}

}  // namespace llmx::lab
