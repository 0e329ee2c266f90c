#include "core/sandbox/training.hpp"

#include <chrono>

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/sandbox/optimizer.hpp"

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
double work_per_step(const Config& config) {
  constexpr double kTokens = kSentencesPerStep * 20.0;
  const double multiplied =
      static_cast<double>(count_parameters(config)) - 1.0 * config.d_model * (config.vocabulary + config.context);
  const double head_runs = 1.0 * kSentencesPerStep * config.heads * config.depth();
  return 3 * kTokens * multiplied + head_runs * (170'000 + 6'000.0 * config.d_k) +
         400.0 * static_cast<double>(count_parameters(config));
}

struct Part {
  Batch batch;
  std::vector<TokenId> targets;
};

std::vector<Part> draw_batch(const std::function<TrainingExample(Random&)>& draw, Random& random, int count) {
  std::vector<Part> parts(count);
  for (int sentence = 0; sentence < kSentencesPerStep; ++sentence) {
    const TrainingExample example = draw(random);
    Part& part = parts[sentence % count];
    part.batch.add(example.ids);
    part.targets.insert(part.targets.end(), example.targets.begin(), example.targets.end());
  }
  return parts;
}

}  // namespace

TrainingExample language_example(const Corpus& corpus, Random& random) {
  const std::vector<TokenId> ids = corpus.encode(generate_sentence(random, Split::training));
  return {{ids.begin(), ids.end() - 1}, {ids.begin() + 1, ids.end()}};
}

int vocabulary_size(const Vocabulary& vocabulary) { return vocabulary.begin_token.value_or(0) + 1; }

Transformer initial_transformer(const Recipe& recipe, int vocabulary, const Compute& compute) {
  recipe.check();
  Transformer model{recipe.config(vocabulary), {}};
  require_memory(4.0 * static_cast<double>(count_parameters(model.config)), "A model of this size");
  model.weights.blocks.resize(recipe.layers);
  const auto fill = [&](const TensorSpec& spec, auto& tensor) { initialize(tensor, spec, recipe.seed, compute); };
  for_each_tensor(model.config, fill, model.weights);
  return model;
}

Model untrained_model(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute) {
  constexpr Index kLargestStored = 1 << 21;  // weights of one matrix
  recipe.check();
  Transformer model{recipe.config(vocabulary_size(vocabulary)), {}};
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
  return {"sandbox", share(std::move(model)), vocabulary, History{recipe, {}}};
}

bool is_quick_to_train(const Recipe& recipe, const Vocabulary& vocabulary) {
  constexpr double kTimesTheDefault = 10;
  const auto work = [&](const Recipe& each) {
    return work_per_step(each.config(vocabulary_size(vocabulary))) * each.steps;
  };
  return work(recipe) <= kTimesTheDefault * work({});
}

double bytes_to_train(const Config& config) {
  // The parameters, their packed copy, the gradient and Adam's two averages, with room for the activations.
  return 5.5 * sizeof(float) * static_cast<double>(count_parameters(config));
}

void train_on(const Recipe& recipe, int vocabulary, const std::function<TrainingExample(Random&)>& draw,
              const Compute& compute, const StepListener& on_step, const TrainingOptions& options) {
  recipe.check();
  const Config config = recipe.config(vocabulary);
  require_memory(bytes_to_train(config), "Training a model of this size");
  auto model = options.to_fine_tune ? options.to_fine_tune : share(initial_transformer(recipe, vocabulary, compute));
  Parameters parameters = unpack(*model);
  throw_if_cancelled(compute.stop);
  Optimizer optimizer(config, options.to_fine_tune ? "attention.output.weight" : "");
  Random random(recipe.seed, kSentenceStream);
  const int part_count = parts_per_batch(config);

  for (int step = 0; step < recipe.steps; ++step) {
    const std::vector<Part> parts = draw_batch(draw, random, part_count);
    std::size_t targets = 0;
    for (const Part& part : parts) targets += part.targets.size() - std::ranges::count(part.targets, kNoTarget);

    std::vector<Parameters> gradients(part_count);
    Eigen::VectorXd losses(part_count);
    compute.pool.for_each(part_count, [&](Index i) {
      LossAndGradient result = loss_and_gradient(*model, parts[i].batch, parts[i].targets,
                                                 1 / static_cast<float>(targets), compute, options.penalty);
      losses[i] = result.loss;
      gradients[i] = std::move(result.gradient);
    });
    if (!losses.allFinite()) throw Error("Training diverged at step {}. Try another seed.", step);
    optimizer.step(parameters, gradients, one_cycle_rate(step, recipe.steps, peak_rate(recipe)), compute);

    gradients.clear();  // which makes room for the next packed copy
    model = share(pack(config, parameters));
    on_step(model, static_cast<float>(losses.sum()));
  }
}

Model train(const Recipe& recipe, const Vocabulary& vocabulary, const Compute& compute,
            const std::function<void(const Model&)>& on_step) {
  const Corpus corpus(vocabulary);
  const auto draw = [&](Random& random) { return language_example(corpus, random); };
  Model model;
  History history{recipe, {}};
  train_on(recipe, vocabulary_size(vocabulary), draw, compute, [&](const auto& transformer, float loss) {
    history.losses.push_back(loss);
    model = {"sandbox", transformer, vocabulary, history};
    if (on_step) on_step(model);
  });
  return model;
}

TrainingClock::TrainingClock(const Vocabulary& vocabulary, const Compute& compute)
    : vocabulary_size_(vocabulary_size(vocabulary)) {
  using Clock = std::chrono::steady_clock;
  const Recipe probe{.steps = 12};
  auto previous = Clock::now();
  std::vector<double> seconds;
  train(probe, vocabulary, compute, [&](const Model&) {
    const auto now = Clock::now();
    seconds.push_back(std::chrono::duration<double>(now - std::exchange(previous, now)).count());
  });
  std::ranges::sort(seconds);
  seconds_per_work_ = seconds[seconds.size() / 2] / work_per_step(probe.config(vocabulary_size_));
}

double TrainingClock::seconds_for(const Recipe& recipe) const {
  return seconds_per_work_ * work_per_step(recipe.config(vocabulary_size_)) * recipe.steps;
}

}  // namespace llmx::sandbox
