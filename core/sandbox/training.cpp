#include "core/sandbox/training.hpp"

#include <chrono>

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/sandbox/optimizer.hpp"
#include "core/sandbox/snapshot.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox {
namespace {

constexpr int kSentencesPerStep = 32;
constexpr std::uint64_t kSentenceStream = 1;

/// Uniform, with this bound. Larger embeddings would keep so much of their random start that their neighbours mean
/// nothing; with smaller ones the heads specialise less.
float initial_spread(const TensorSpec& spec) {
  switch (spec.role) {
    case TensorRole::embedding: return 0.5F;
    case TensorRole::table: return 0.25F;
    case TensorRole::weight:
    case TensorRole::unembedding: return 1 / std::sqrt(static_cast<float>(spec.rows));
    default: return 0;
  }
}

/// Each row has a random stream of its own, so threads can fill any rows in any order.
Matrix initial_rows(const TensorSpec& spec, int seed, Index first, Index count) {
  const float centre = spec.role == TensorRole::norm_scale ? 1 : 0;
  const float spread = initial_spread(spec);
  const std::uint64_t stream = stable_hash(spec.name());
  Matrix rows(count, spec.cols);
  for (Index row = 0; row < count; ++row) {
    Random random(seed, stream + first + row);
    for (float& value : row_span(rows, row)) value = centre + spread * random.symmetric();
  }
  return rows;
}

void initialize(Matrix& tensor, const TensorSpec& spec, int seed, const Compute& /*compute*/) {
  tensor = initial_rows(spec, seed, 0, spec.rows);
}

void initialize(PackedMatrix& tensor, const TensorSpec& spec, int seed, const Compute& compute) {
  constexpr Index kRows = 16;
  tensor = PackedMatrix(spec.rows, spec.cols);
  compute.pool.for_each((spec.rows + kRows - 1) / kRows, [&](Index chunk) {
    throw_if_cancelled(compute.stop);
    const Matrix rows = initial_rows(spec, seed, chunk * kRows, std::min(kRows, spec.rows - chunk * kRows));
    tensor.write_block({chunk * kRows, 0, rows.rows(), rows.cols()}, rows.data(), rows.cols(), 1);
  });
}

/// Every row is a window on one stretch of random numbers, a little further along than the row above. The weights have
/// the usual spread and the rows are as unlike as any, but a matrix of any size takes 4 MB.
PackedMatrix overlapping_rows(const TensorSpec& spec, int seed) {
  constexpr Index kStretch = 1 << 20;
  const Index stride = kStretch / spec.rows | 1;
  TensorSpec stretch = spec;
  stretch.cols = (spec.rows - 1) * stride + spec.cols;
  const auto values = std::make_shared<const Matrix>(initial_rows(stretch, seed, 0, 1));
  return {spec.rows,
          spec.cols,
          Precision::float32,
          {{values, reinterpret_cast<const std::byte*>(values->data())}, stride, 1}};
}

/// Wider layers sum more terms, so each must move less.
float peak_rate(const Recipe& recipe) {
  return 0.008F * std::min(1.0F, 64.0F / static_cast<float>(std::max(recipe.d_model, recipe.heads * recipe.d_k / 2)));
}

/// A small model's batch is cut into parts that threads take whole; a large one's products are split instead.
/// The cut depends on the model alone, which keeps the sums in one order on any machine.
int parts_per_batch(const Config& config) { return count_parameters(config) < 1'000'000 ? 4 : 1; }

/// The cost of one step, in multiply-adds of a large product. The weights of the other terms are rough.
double work_per_step(const Recipe& recipe) {
  const TaskSizes sizes = sizes_of(recipe.task);
  const Config config = recipe.config(sizes.vocabulary);
  const double tokens = 1.0 * kSentencesPerStep * sizes.tokens;
  const double multiplied =
      static_cast<double>(count_parameters(config)) - 1.0 * config.d_model * (config.vocabulary + config.context);
  const double head_runs = tokens / 20 * config.heads * config.depth();
  return 3 * tokens * multiplied + head_runs * (170'000 + 6'000.0 * config.d_k) +
         400.0 * static_cast<double>(count_parameters(config));
}

struct Part {
  Batch batch;
  std::vector<TokenId> targets;
};

std::vector<Part> draw_batch(const DrawExample& draw, Random& random, int count) {
  std::vector<Part> parts(count);
  for (int sentence = 0; sentence < kSentencesPerStep; ++sentence) {
    const TrainingExample example = draw(random, Split::training);
    Part& part = parts[sentence % count];
    part.batch.add(example.ids);
    part.targets.insert(part.targets.end(), example.targets.begin(), example.targets.end());
  }
  return parts;
}

}  // namespace

Transformer initial_transformer(const Recipe& recipe, int vocabulary, const Compute& compute) {
  recipe.check();
  Transformer model{recipe.config(vocabulary), {}};
  require_memory(4.0 * static_cast<double>(count_parameters(model.config)), "A model of this size");
  model.weights.blocks.resize(recipe.layers);
  const auto fill = [&](const TensorSpec& spec, auto& tensor) { initialize(tensor, spec, recipe.seed, compute); };
  for_each_tensor(model.config, fill, model.weights);
  return model;
}

Model untrained_model(const Recipe& recipe, const Curriculum& curriculum, const Compute& compute) {
  constexpr Index kLargestStored = 1 << 21;  // weights of one matrix
  recipe.check();
  Transformer model{recipe.config(vocabulary_size(curriculum.vocabulary)), {}};
  model.weights.blocks.resize(recipe.layers);
  const auto fill = [&]<class Tensor>(const TensorSpec& spec, Tensor& tensor) {
    if constexpr (std::is_same_v<Tensor, PackedMatrix>) {
      if (spec.rows * spec.cols > kLargestStored) {
        tensor = overlapping_rows(spec, recipe.seed);
        return;
      }
    }
    initialize(tensor, spec, recipe.seed, compute);
  };
  for_each_tensor(model.config, fill, model.weights);
  return {"sandbox", share(std::move(model)), curriculum.vocabulary,
          History{recipe, {}, curriculum.example, {}, curriculum.exam}};
}

bool is_quick_to_train(const Recipe& recipe) {
  constexpr double kTimesTheDefault = 10;
  return !recipe.task.is_own() &&
         work_per_step(recipe) * recipe.last_step() <= kTimesTheDefault * work_per_step({}) * Recipe().steps;
}

double bytes_to_train(const Config& config) {
  // The parameters, their packed copy, the gradient and Adam's two averages, with room for the activations.
  return 5.5 * sizeof(float) * static_cast<double>(count_parameters(config));
}

/// The weights, and all that their next step depends on.
class Trainer::Descent {
 public:
  Descent(const Recipe& recipe, int vocabulary, const Compute& compute, const TrainingOptions& options)
      : recipe_(recipe),
        penalty_(options.penalty),
        model_(first_model(recipe, vocabulary, compute, options)),
        parameters_(unpack(*model_)),
        optimizer_(model_->config, options.to_fine_tune ? "attention.output.weight" : ""),
        random_(recipe.seed, kSentenceStream) {}

  const std::shared_ptr<const Transformer>& model() const { return model_; }

  /// Gives the loss. If it is cancelled, nothing has changed.
  float step(const DrawExample& draw, const Compute& compute) {
    Random random = random_;
    const std::vector<Part> parts = draw_batch(draw, random, parts_per_batch(model_->config));
    std::size_t targets = 0;
    for (const Part& part : parts) targets += part.targets.size() - std::ranges::count(part.targets, kNoTarget);

    std::vector<Parameters> gradients(parts.size());
    Eigen::VectorXd losses(parts.size());
    compute.pool.for_each(std::ssize(parts), [&](Index i) {
      LossAndGradient result = loss_and_gradient(*model_, parts[i].batch, parts[i].targets,
                                                 1 / static_cast<float>(targets), compute, penalty_);
      losses[i] = result.loss;
      gradients[i] = std::move(result.gradient);
    });
    if (!losses.allFinite()) throw Error("Training diverged at step {}. Try another seed.", steps_);
    throw_if_cancelled(compute.stop);
    optimizer_.step(parameters_, gradients, one_cycle_rate(steps_++, recipe_.steps, peak_rate(recipe_)), compute.pool);
    random_ = random;

    gradients.clear();  // which makes room for the next packed copy
    model_ = share(pack(model_->config, parameters_));
    return static_cast<float>(losses.sum());
  }

 private:
  static std::shared_ptr<const Transformer> first_model(const Recipe& recipe, int vocabulary, const Compute& compute,
                                                        const TrainingOptions& options) {
    recipe.check();
    require_memory(bytes_to_train(recipe.config(vocabulary)), "Training a model of this size");
    return options.to_fine_tune ? options.to_fine_tune : share(initial_transformer(recipe, vocabulary, compute));
  }

  Recipe recipe_;
  Penalty penalty_;
  std::shared_ptr<const Transformer> model_;
  Parameters parameters_;
  Optimizer optimizer_;
  Random random_;
  int steps_ = 0;
};

void train_on(const Recipe& recipe, int vocabulary, const DrawExample& draw, const Compute& compute,
              const StepListener& on_step) {
  Trainer::Descent descent(recipe, vocabulary, compute, {});
  for (int step = 0; step < recipe.steps; ++step) {
    const float loss = descent.step(draw, compute);
    on_step(descent.model(), loss);
  }
}

Trainer::Trainer(const Recipe& recipe, Curriculum curriculum, const Compute& compute, const TrainingOptions& options)
    : curriculum_(std::move(curriculum)),
      history_{recipe, {}, curriculum_.example, {}, curriculum_.exam},
      is_watched_(options.always_watches || !recipe.task.is_language() || !is_quick_to_train(recipe.whole())),
      descent_(std::make_unique<Descent>(
          recipe,
          options.to_fine_tune ? options.to_fine_tune->config.vocabulary : vocabulary_size(curriculum_.vocabulary),
          compute, options)) {}

Trainer::~Trainer() = default;

Model Trainer::model() const { return {"sandbox", descent_->model(), curriculum_.vocabulary, history_}; }

void Trainer::take_snapshot(const Compute& compute) {
  constexpr int kMostLooks = 40;
  const auto step = static_cast<int>(history_.losses.size());
  const bool is_due = step % std::max(1, history_.recipe.steps / kMostLooks) == 0 || history_.trained();
  if (is_watched_ && is_due && (history_.snapshots.empty() || history_.snapshots.back()->step < step))
    history_.snapshots.push_back(
        share(look_at(*descent_->model(), curriculum_, step, Random(history_.recipe.seed, kSentenceStream), compute)));
}

Model Trainer::run(const Compute& compute, const std::function<void(const Model&)>& on_step) {
  take_snapshot(compute);
  while (!history_.trained()) {
    const bool is_early = curriculum_.pretraining && 2 * std::ssize(history_.losses) < history_.recipe.steps;
    history_.losses.push_back(descent_->step(is_early ? curriculum_.pretraining : curriculum_.draw, compute));
    take_snapshot(compute);
    if (on_step) on_step(model());
  }
  return model();
}

Model train(const Recipe& recipe, const Curriculum& curriculum, const Compute& compute,
            const std::function<void(const Model&)>& on_step) {
  return Trainer(recipe, curriculum, compute).run(compute, on_step);
}

TrainingClock::TrainingClock(const Compute& compute) {
  using Clock = std::chrono::steady_clock;
  const Recipe probe{.steps = 12};
  auto previous = Clock::now();
  std::vector<double> seconds;
  train(probe, make_vocabulary(), compute, [&](const Model&) {
    const auto now = Clock::now();
    seconds.push_back(std::chrono::duration<double>(now - std::exchange(previous, now)).count());
  });
  std::ranges::sort(seconds);
  seconds_per_work_ = seconds[seconds.size() / 2] / work_per_step(probe);
}

double TrainingClock::seconds_for(const Recipe& recipe) const {
  return seconds_per_work_ * work_per_step(recipe) * recipe.last_step();
}

}  // namespace llmx::sandbox
