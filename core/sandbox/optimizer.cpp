#include "core/sandbox/optimizer.hpp"

#include <numbers>
#include <numeric>
#include "core/math/kernels.hpp"

namespace llmx::sandbox {
namespace {

constexpr float kMeanDecay = 0.9F;
constexpr float kSquareDecay = 0.98F;
constexpr float kWeightDecay = 0.1F;

struct Tensor {
  Matrix* values;
  TensorRole role;
};

std::vector<Tensor> tensors_of(const Config& config, const std::string& only_part, Parameters& set) {
  std::vector<Tensor> tensors;
  for_each_tensor(
      config,
      [&](const TensorSpec& spec, Matrix& values) {
        if (only_part.empty() || spec.part == only_part) tensors.push_back({&values, spec.role});
      },
      set);
  return tensors;
}

}  // namespace

Optimizer::Optimizer(const Config& config, std::string only_part)
    : config_(config),
      only_part_(std::move(only_part)),
      mean_(zero_parameters(config)),
      mean_square_(zero_parameters(config)) {}

void Optimizer::step(Parameters& parameters, std::vector<Parameters>& parts, float rate, ThreadPool& pool) {
  const std::vector<Tensor> values = tensors_of(config_, only_part_, parameters);
  const std::vector<Tensor> means = tensors_of(config_, only_part_, mean_);
  const std::vector<Tensor> mean_squares = tensors_of(config_, only_part_, mean_square_);
  std::vector<std::vector<Tensor>> gradients;
  gradients.reserve(parts.size());
  for (Parameters& part : parts) gradients.push_back(tensors_of(config_, only_part_, part));

  std::vector<double> squared_norms(values.size());
  pool.for_each(std::ssize(values), [&](Index i) {
    for (std::size_t part = 1; part < parts.size(); ++part)
      kernels::add(all_values(*gradients[part][i].values), gradients[0][i].values->data());
    squared_norms[i] = gradients[0][i].values->squaredNorm();
  });
  const double norm = std::sqrt(std::accumulate(squared_norms.begin(), squared_norms.end(), 0.0));
  const auto clip = static_cast<float>(1 / std::max(1.0, norm));

  ++steps_;
  const float step_size = rate / (1 - std::pow(kMeanDecay, static_cast<float>(steps_)));
  const float square_correction = 1 / (1 - std::pow(kSquareDecay, static_cast<float>(steps_)));
  pool.for_each(std::ssize(values), [&](Index i) {
    const float keep = values[i].role == TensorRole::weight ? 1 - rate * kWeightDecay : 1;
    kernels::adam({clip, kMeanDecay, kSquareDecay, square_correction, step_size, keep},
                  all_values(*gradients[0][i].values), means[i].values->data(), mean_squares[i].values->data(),
                  values[i].values->data());
  });
}

float one_cycle_rate(int step, int steps, float peak) {
  constexpr float kWarmUp = 0.2F;
  const float progress = (static_cast<float>(step) + 0.5F) / static_cast<float>(steps);
  if (progress < kWarmUp) return peak * progress / kWarmUp;
  return peak * 0.5F * (1 + std::cos(std::numbers::pi_v<float> * (progress - kWarmUp) / (1 - kWarmUp)));
}

}  // namespace llmx::sandbox
