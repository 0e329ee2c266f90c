#include "core/model/weights.hpp"

namespace llmx {
namespace {

void assign(Matrix& to, const Matrix& from) { to = from; }
void assign(PackedMatrix& to, const Matrix& from) { to = PackedMatrix(from); }
void assign(Matrix& to, const PackedMatrix& from) { to = from.unpack(); }

template <class To, class From>
To convert(const Config& config, const From& from) {
  To to;
  to.blocks.resize(config.depth());
  for_each_tensor(
      config, [](const TensorSpec&, auto& target, const auto& source) { assign(target, source); }, to, from);
  return to;
}

}  // namespace

Matrix normalize(const Config& config, const Norm& norm, const MatrixView& x) {
  return config.rms_norm ? rms_norm(x, norm.scale, config.norm_epsilon)
                         : layer_norm(x, norm.scale, norm.shift, config.norm_epsilon);
}

std::int64_t count_parameters(const Config& config) {
  std::int64_t count = 0;
  for_each_tensor(config, [&](const TensorSpec& spec) { count += std::int64_t{spec.rows} * spec.cols; });
  return count;
}

Parameters zero_parameters(const Config& config) {
  Parameters zeros;
  zeros.blocks.resize(config.depth());
  for_each_tensor(config, [](const TensorSpec& spec, Matrix& tensor) { tensor.setZero(spec.rows, spec.cols); }, zeros);
  return zeros;
}

Transformer pack(const Config& config, const Parameters& parameters) {
  return {config, convert<Weights>(config, parameters)};
}

Parameters unpack(const Transformer& model) { return convert<Parameters>(model.config, model.weights); }

}  // namespace llmx
