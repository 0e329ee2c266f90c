#include "core/families/checkpoint.hpp"

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/math/kernels.hpp"

namespace llmx {
namespace {

const StoredTensor& find_tensor(const TensorIndex& tensors, const TensorSpec& spec, const TensorLocation& location) {
  const auto found = tensors.find(location.name);
  if (found == tensors.end()) {
    throw Error("{} has no tensor {}. Check that the weights and config.json belong together.",
                tensors.empty() ? "The checkpoint" : tensors.begin()->second.file->name(), location.name);
  }
  const StoredTensor& tensor = found->second;
  const bool is_vector = spec.role == TensorRole::bias || spec.role == TensorRole::norm_scale;
  Shape expected =
      location.transposed ? Shape{spec.cols * location.parts, spec.rows} : Shape{spec.rows, spec.cols * location.parts};
  if (is_vector) expected = Shape{spec.cols * location.parts};
  if (tensor.shape != expected) {
    throw Error("{}: the tensor {} has the shape {}, but config.json calls for {}. Check that the two belong together.",
                tensor.file->name(), tensor.name, tensor.shape, expected);
  }
  return tensor;
}

[[noreturn]] void refuse_not_finite(const StoredTensor& tensor) {
  throw Error("{}: the tensor {} holds a NaN or an infinity. Copy or download the file again.", tensor.file->name(),
              tensor.name);
}

using Mapping = std::shared_ptr<const std::byte>;

void load(Matrix& target, const TensorSpec& spec, const StoredTensor& tensor, const TensorLocation& location,
          const Mapping& /*mapping*/, const Compute& /*compute*/) {
  const Matrix stored = tensor.read();
  const Index turn = location.turn > 0 ? location.turn : spec.cols;
  target.resize(stored.rows(), spec.cols);
  for (Index col = 0; col < spec.cols; col += turn)
    target.middleCols(col, turn) = stored.middleCols(col * location.parts + location.part * turn, turn);
  if (!target.allFinite()) refuse_not_finite(tensor);
}

/// Borrows the values from `mapping`, the tensor's whole file, if there is one.
void load(PackedMatrix& target, const TensorSpec& spec, const StoredTensor& tensor, const TensorLocation& location,
          const Mapping& mapping, const Compute& compute) {
  constexpr Index kChunkBytes = 256 << 10;
  const Precision precision = tensor.precision();
  const Index stored_rows = tensor.shape[0] / (location.turn > 0 ? location.parts : 1);  // that are ours
  const Index stored_cols = tensor.shape[1];
  const Index row_bytes = stored_cols * bytes_per_value(precision);
  const Index chunk_rows = location.turn > 0 ? location.turn : std::max<Index>(1, kChunkBytes / row_bytes);
  const Index part_offset = location.turn > 0 ? 0 : location.part * spec.cols * bytes_per_value(precision);
  const Index row_stride = location.transposed ? 1 : stored_cols;
  const Index col_stride = location.transposed ? stored_cols : 1;

  target = mapping ? PackedMatrix(spec.rows, spec.cols, precision,
                                  {{mapping, mapping.get() + tensor.offset + part_offset}, row_stride, col_stride})
                   : PackedMatrix(spec.rows, spec.cols, precision);
  compute.pool.for_each(ceil_div(stored_rows, chunk_rows), [&](Index chunk) {
    throw_if_cancelled(compute.stop);
    const Index first = chunk * chunk_rows;
    const Index rows = std::min(chunk_rows, stored_rows - first);
    const Index first_stored = location.turn > 0 ? first * location.parts + location.part * location.turn : first;
    const std::uint64_t offset = tensor.offset + first_stored * row_bytes;
    const auto check = [&](const std::byte* values) {
      if (!kernels::all_finite(values, precision, rows * stored_cols)) refuse_not_finite(tensor);
    };
    if (mapping) {
      check(mapping.get() + offset);
      return;
    }
    const auto bytes = std::make_unique_for_overwrite<std::byte[]>(rows * row_bytes);
    tensor.file->read(offset, {bytes.get(), bytes.get() + rows * row_bytes});
    check(bytes.get());
    target.write_block(location.transposed ? Cells{0, first, spec.rows, rows} : Cells{first, 0, rows, spec.cols},
                       bytes.get() + part_offset, row_stride, col_stride);
  });
}

}  // namespace

Transformer load_weights(const Config& config, const TensorIndex& tensors, const TensorLocator& locate,
                         const Compute& compute, const ProgressListener& on_progress, Passes passes) {
  const auto bytes_of = [&](const TensorSpec& spec) {
    const Precision precision = find_tensor(tensors, spec, locate(spec)).precision();
    return 1.0 * spec.rows * spec.cols * bytes_per_value(precision);
  };
  Progress progress{"Loading the weights"};
  for_each_tensor(config, [&](const TensorSpec& spec) { progress.total += bytes_of(spec); });
  require_memory(progress.total, "This model");

  Transformer model{config, {}};
  model.weights.blocks.resize(config.depth());
  std::map<const File*, Mapping> mappings;
  const auto load_tensor = [&](const TensorSpec& spec, auto& target) {
    const TensorLocation location = locate(spec);
    const StoredTensor& tensor = tensors.at(location.name);
    Mapping& mapping = mappings[tensor.file.get()];
    if (passes == Passes::one && !mapping) mapping = tensor.file->map();
    // Parts that take turns have no one stride, and so cannot be borrowed.
    load(target, spec, tensor, location, location.turn > 0 ? Mapping() : mapping, compute);
    progress.done += bytes_of(spec);
    if (on_progress) on_progress(progress);
  };
  for_each_tensor(config, load_tensor, model.weights);
  return model;
}

}  // namespace llmx
