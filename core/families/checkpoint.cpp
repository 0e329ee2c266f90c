#include "core/families/checkpoint.hpp"

#include "core/base/error.hpp"
#include "core/base/system.hpp"
#include "core/math/kernels.hpp"

namespace llmx {
namespace {

/// Some of our cells, and where they are stored. Its rows are all of that tensor's.
struct StoredBlock {
  const StoredTensor* tensor;
  Cells cells;
  Index first_col;
};

const StoredTensor& find_tensor(const TensorIndex& tensors, const std::string& name, const Shape& expected) {
  const auto found = tensors.find(name);
  if (found == tensors.end()) {
    throw Error("{} has no tensor {}. Check that the weights and config.json belong together.",
                tensors.empty() ? "The checkpoint" : tensors.begin()->second.file->name(), name);
  }
  const StoredTensor& tensor = found->second;
  if (tensor.shape != expected) {
    throw Error("{}: the tensor {} has the shape {}, but config.json calls for {}. Check that the two belong together.",
                tensor.file->name(), tensor.name, tensor.shape, expected);
  }
  return tensor;
}

std::vector<StoredBlock> find_blocks(const TensorIndex& tensors, const TensorSpec& spec,
                                     const TensorLocation& location) {
  const std::vector<std::string> names = location.names();
  Cells piece{0, 0, spec.rows, spec.cols};
  (location.pieces_are_bands ? piece.rows : piece.cols) /= std::ssize(names);
  const Index run = location.run > 0 ? location.run : piece.cols;
  const Index period = location.run > 0 ? location.period : run;
  const Index stored_cols = piece.cols / run * period;
  Shape shape = location.transposed ? Shape{stored_cols, piece.rows} : Shape{piece.rows, stored_cols};
  if (spec.role == TensorRole::bias || spec.role == TensorRole::norm_scale) shape = Shape{stored_cols};

  std::vector<StoredBlock> blocks;
  for (const std::string& name : names) {
    const StoredTensor& tensor = find_tensor(tensors, name, shape);
    if (tensor.precision() != (blocks.empty() ? tensor : *blocks[0].tensor).precision())
      throw Error("{} and {} differ in their precision. Save the model in one.", names[0], name);
    for (Index col = 0; col < piece.cols; col += run)
      blocks.push_back({&tensor, {piece.row, piece.col + col, piece.rows, run}, location.first + col / run * period});
    location.pieces_are_bands ? piece.row += piece.rows : piece.col += piece.cols;
  }
  return blocks;
}

[[noreturn]] void refuse_not_finite(const StoredTensor& tensor) {
  throw Error("{}: the tensor {} holds a NaN or an infinity. Copy or download the file again.", tensor.file->name(),
              tensor.name);
}

using Mapping = std::shared_ptr<const std::byte>;

void load(Matrix& target, const TensorSpec& spec, std::span<const StoredBlock> blocks, const TensorLocation& location,
          const Mapping& /*mapping*/, const Compute& /*compute*/) {
  target.resize(spec.rows, spec.cols);
  for (const auto& [tensor, cells, first_col] : blocks)
    target.block(cells.row, cells.col, cells.rows, cells.cols) = tensor->read().middleCols(first_col, cells.cols);
  if (location.added != 0) target.array() += location.added;
  if (!target.allFinite()) refuse_not_finite(*blocks[0].tensor);
}

/// Borrows the values from `mapping`, the tensor's whole file, if there is one.
void load(PackedMatrix& target, const TensorSpec& spec, std::span<const StoredBlock> blocks,
          const TensorLocation& location, const Mapping& mapping, const Compute& compute) {
  constexpr Index kChunkBytes = 256 << 10;
  const StoredTensor& any = *blocks[0].tensor;  // all have one shape
  const Precision precision = any.precision();
  const Index size = bytes_per_value(precision);
  const Index stored_cols = any.shape[1];
  const Index row_stride = location.transposed ? 1 : stored_cols;
  const Index col_stride = location.transposed ? stored_cols : 1;
  const Index stored_rows = location.transposed ? blocks[0].cells.cols : blocks[0].cells.rows;  // of each block
  const Index chunk_rows = std::max<Index>(1, kChunkBytes / (stored_cols * size));
  const Index chunks = ceil_div(stored_rows, chunk_rows);

  target = mapping ? PackedMatrix(spec.rows, spec.cols, precision,
                                  {{mapping, mapping.get() + any.offset + blocks[0].first_col * col_stride * size},
                                   row_stride,
                                   col_stride})
                   : PackedMatrix(spec.rows, spec.cols, precision);
  compute.pool.for_each(std::ssize(blocks) * chunks, [&](Index task) {
    throw_if_cancelled(compute.stop);
    const StoredBlock& block = blocks[task / chunks];
    const Index first = task % chunks * chunk_rows;
    const Index rows = std::min(chunk_rows, stored_rows - first);
    const std::uint64_t offset =
        block.tensor->offset + (first + (location.transposed ? block.first_col : 0)) * stored_cols * size;
    const auto check = [&](const std::byte* values) {
      if (!kernels::all_finite(values, precision, rows * stored_cols)) refuse_not_finite(*block.tensor);
    };
    if (mapping) {
      check(mapping.get() + offset);
      return;
    }
    const auto bytes = std::make_unique_for_overwrite<std::byte[]>(rows * stored_cols * size);
    block.tensor->file->read(offset, {bytes.get(), bytes.get() + rows * stored_cols * size});
    check(bytes.get());
    const Cells& all = block.cells;
    target.write_block(location.transposed ? Cells{all.row, all.col + first, all.rows, rows}
                                           : Cells{all.row + first, all.col, rows, all.cols},
                       bytes.get() + (location.transposed ? 0 : block.first_col * size), row_stride, col_stride);
  });
}

}  // namespace

Transformer load_weights(const Config& config, const TensorIndex& tensors, const TensorLocator& locate,
                         const Compute& compute, const ProgressListener& on_progress, Passes passes) {
  const auto bytes_of = [&](const TensorSpec& spec) {
    const Precision precision = find_blocks(tensors, spec, locate(spec))[0].tensor->precision();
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
    const std::vector<StoredBlock> blocks = find_blocks(tensors, spec, location);
    Mapping& mapping = mappings[blocks[0].tensor->file.get()];
    if (passes == Passes::one && !mapping) mapping = blocks[0].tensor->file->map();
    // Several blocks have no one stride, and so cannot be borrowed.
    load(target, spec, blocks, location, blocks.size() > 1 ? Mapping() : mapping, compute);
    progress.done += bytes_of(spec);
    if (on_progress) on_progress(progress);
  };
  for_each_tensor(config, load_tensor, model.weights);
  return model;
}

}  // namespace llmx
