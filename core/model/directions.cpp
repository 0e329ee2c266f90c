#include "core/model/directions.hpp"

#include <Eigen/Eigenvalues>
#include "core/base/error.hpp"
#include "core/model/wiring.hpp"

namespace llmx {
namespace {

using SymmetricSolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd>;

/// The last norm that a token has passed when the layer takes its value; null if there is none.
const Norm* norm_before_values(const Transformer& model, int layer) {
  const Config& config = model.config;
  if (config.is_cross(layer)) return &model.weights.encoder_norm;
  if (attention_wiring(config.layers[layer]).norms_input) return &model.weights.blocks[layer].attention_norm;
  if (layer == config.first_layer_with(layer)) return config.norms_embedding ? &model.weights.embedding_norm : nullptr;
  const SubLayer before = wiring_of(config.layers[layer - 1]).back();
  return before.norms_sum() ? &before.norm(model.weights.blocks[layer - 1]) : nullptr;
}

/// Everything follows from two products of [d_k, d_k], so the head's own, of [d_model, d_model], is never formed.
HeadDirections find_directions(const Transformer& model, const HeadId& head) {
  const Config& config = model.config;
  constexpr int kWidestHead = 512;
  if (config.d_k > kWidestHead)
    throw Error("Directions are found for heads up to {} wide, and these are {}. Choose more heads, or a smaller d_k.",
                kWidestHead, config.d_k);
  const int layer = config.layer_of(head);
  const bool centres = config.has_norms() && !config.rms_norm;
  const PackedMatrix& all_values = model.weights.blocks[layer].attention.value.weight;
  Eigen::MatrixXd values =
      all_values.read_block({0, config.key_offset(head.index), config.d_model, config.d_k}).cast<double>();
  if (const Norm* norm = norm_before_values(model, layer)) {
    values.array().colwise() *= norm->scale.row(0).transpose().cast<double>().array();
    if (centres) values.rowwise() -= values.colwise().mean().eval();
  }
  Eigen::MatrixXd band = band_into_stream(model, head).transpose().cast<double>();  // [d_model, d_k]
  if (centres) band.rowwise() -= band.colwise().mean().eval();

  const SymmetricSolver of_values(values.transpose() * values);
  const Eigen::MatrixXd root = of_values.eigenvectors() * of_values.eigenvalues().cwiseMax(0).cwiseSqrt().asDiagonal();
  const Eigen::MatrixXd overlaps = band.transpose() * band;
  const Eigen::MatrixXd half = overlaps * root;
  const SymmetricSolver of_both(root.transpose() * half);  // its eigenvalues rise

  HeadDirections found{std::vector<float>(config.directions()), Matrix::Zero(config.d_k, config.d_k),
                       Matrix::Zero(config.d_k, config.d_k)};
  const double rounding = 1e-12 * of_both.eigenvalues()[config.d_k - 1];
  for (int direction = 0; direction < config.directions(); ++direction) {
    const Index at = config.d_k - 1 - direction;
    if (!(of_both.eigenvalues()[at] > rounding)) break;
    const double strength = std::sqrt(of_both.eigenvalues()[at]);
    const Eigen::VectorXd mixture = of_both.eigenvectors().col(at) / strength;
    found.strengths[direction] = static_cast<float>(strength);
    found.writes.row(direction) = root.lazyProduct(mixture).transpose().cast<float>();
    found.reads.col(direction) = half.lazyProduct(mixture).cast<float>();
  }
  return found;
}

/// The heads of the layer whose directions a pass must work out.
std::vector<HeadId> heads_in_use(const Pass& pass, int layer) {
  const std::vector<const Edit*> edits = pass.edits_of(layer, Hook::direction);
  std::vector<HeadId> heads;
  for (int head = 0; head < pass.model.config.heads; ++head) {
    const auto is_own = [head](const Edit* edit) { return edit->site.unit.value_or(head) == head; };
    if (pass.observer.wants_directions() || std::ranges::any_of(edits, is_own))
      heads.push_back(pass.model.config.head(layer, head));
  }
  return heads;
}

/// Reads each head's columns of `values` along its directions, lets `change` change that, and writes the difference
/// back. For a gradient, reading and writing trade places.
void change_along(const Pass& pass, int layer, Matrix& values, bool is_gradient,
                  const std::function<void(Matrix&)>& change) {
  const std::vector<HeadId> heads = heads_in_use(pass, layer);
  if (heads.empty()) return;
  const Config& config = pass.model.config;
  const auto for_each_part = [&](const Matrix& from, Matrix& to, Matrix HeadDirections::* side) {
    pass.compute.pool.for_each(std::ssize(heads), [&](Index at) {
      const Matrix& factor = directions_of(pass.model, heads[at]).*side;
      const Index first = config.head_offset(heads[at].index);
      const PackedMatrix packed = is_gradient ? PackedMatrix::transpose_of(factor) : PackedMatrix(factor);
      to.middleCols(first, config.d_k) +=
          packed.multiply(from.middleCols(first, config.d_k), Matrix(), pass.compute.pool);
    });
  };
  Matrix before = Matrix::Zero(values.rows(), values.cols());
  for_each_part(values, before, is_gradient ? &HeadDirections::writes : &HeadDirections::reads);
  Matrix after = before;
  change(after);
  for_each_part(after - before, values, is_gradient ? &HeadDirections::reads : &HeadDirections::writes);
}

}  // namespace

const HeadDirections& directions_of(const Transformer& model, const HeadId& head) {
  DirectionCache& cache = *model.directions;
  std::unique_lock lock(cache.mutex);
  if (const auto known = cache.heads.find(head); known != cache.heads.end()) return *known->second;
  lock.unlock();
  const auto found = share(find_directions(model, head));
  lock.lock();
  return *cache.heads.try_emplace(head, found).first->second;
}

Matrix band_of(const Transformer& model, const HeadId& head) {
  const Config& config = model.config;
  const Index first = config.head_offset(head.index);
  if (!config.output_projection) return Matrix::Identity(config.d_model, config.d_model).middleRows(first, config.d_k);
  return model.weights.blocks[config.layer_of(head)].attention.output.weight.read_block(
      {first, 0, config.d_k, config.d_model});
}

Matrix band_into_stream(const Transformer& model, const HeadId& head) {
  const int layer = model.config.layer_of(head);
  Matrix band = band_of(model, head);
  if (model.config.layers[layer].norms_output)
    band.array().rowwise() *= model.weights.blocks[layer].attention_output_norm.scale.row(0).array();
  return band;
}

Matrix edit_directions(const Pass& pass, int layer, Matrix z) {
  change_along(pass, layer, z, /*is_gradient=*/false,
               [&](Matrix& amounts) { amounts = pass.observed(layer, Hook::direction, std::move(amounts)); });
  return z;
}

Matrix through_directions(const Pass& pass, int layer, Matrix d_z, const std::function<void(Matrix&)>& at_directions) {
  change_along(pass, layer, d_z, /*is_gradient=*/true, [&](Matrix& gradient) {
    if (pass.observer.wants_directions()) at_directions(gradient);
    pass.edit_gradient(layer, Hook::direction, gradient);
  });
  return d_z;
}

}  // namespace llmx
