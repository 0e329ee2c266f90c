#include "core/families/weights_hash.hpp"

#include <fmt/ranges.h>
#include "core/base/checksum.hpp"
#include "core/base/error.hpp"

namespace llmx {
namespace {

std::string hash_of(const Matrix& values, const Compute& /*compute*/) {
  return quick_hash(std::as_bytes(std::span(values.data(), values.size())));
}

/// In strips that stay in the processor's cache, and whose width does not depend on its panels.
std::string hash_of(const PackedMatrix& values, const Compute& compute) {
  constexpr Index kStripWidth = 96;
  std::vector<std::string> hashes(ceil_div(values.cols(), kStripWidth));
  compute.pool.for_each(std::ssize(hashes), [&](Index strip) {
    throw_if_cancelled(compute.stop);
    const Index first = strip * kStripWidth;
    const Cells cells{0, first, values.rows(), std::min(kStripWidth, values.cols() - first)};
    hashes[strip] = hash_of(values.read_block(cells), compute);
  });
  return fmt::format("{}", fmt::join(hashes, ""));
}

/// Those that the tensors' names and shapes do not show.
std::string settings_of(const Config& c) {
  // Settings that few models have are named only there, so that the others' hashes stay as they are.
  const std::string rare = c.parallel_residual || c.rotation.unturned > 0
                               ? fmt::format("{} {}", c.parallel_residual, c.rotation.unturned)
                               : "";
  return rare +
         fmt::format(
             "{}", std::tuple(c.heads, c.d_k, c.encoder_layers, fmt::underlying(c.activation), c.norm_epsilon, c.causal,
                              c.scale_by_d_k, c.scale_by_layer, c.rms_norm, c.norm_after, fmt::underlying(c.positions),
                              c.rotation.base, c.rotation.factor, c.rotation.slow, c.rotation.fast,
                              c.rotation.trained_context, c.farthest_distance, c.padding_token.value_or(-1),
                              fmt::underlying(c.output), fmt::underlying(c.head_activation), c.output_scale));
}

}  // namespace

std::string weights_hash(const Transformer& model, const Compute& compute) {
  std::string parts = settings_of(model.config);
  const auto add = [&](const TensorSpec& spec, const auto& tensor) {
    parts += fmt::format("\n{} {} {} {}", spec.name(), spec.rows, spec.cols, hash_of(tensor, compute));
  };
  for_each_tensor(model.config, add, model.weights);
  return quick_hash(parts);
}

}  // namespace llmx
