#pragma once

#include "core/model/trace.hpp"

namespace llmx {

/// What one layer does to one token.
struct LayerFlow {
  /// The layer's output in the trace that this was measured on.
  std::weak_ptr<const Matrix> output;
  Index row = 0;
  /// That token's row of each activation.
  std::array<Eigen::RowVectorXf, kHookCount> rows = {};
  Matrix heads = {};      // [h, d_model]: what each head would add to the stream at gain 1
  Matrix attention = {};  // [h, keys]

  const Eigen::RowVectorXf& operator[](Hook hook) const { return rows.at(static_cast<std::size_t>(hook)); }
};

/// A layer whose details the trace lacks is run again.
LayerFlow measure_layer(const Transformer& model, const Trace& trace, int layer, Index row, const Compute& compute);

/// One token's way through every layer. It is small, whatever the trace has had to leave out.
using Flow = std::vector<std::shared_ptr<const LayerFlow>>;

/// `rows` has the token's place for each layer. A layer that one of the `earlier` flows has is not measured again.
Flow measure_flow(const Transformer& model, const Trace& trace, std::span<const Index> rows,
                  std::span<const Flow* const> earlier, const Compute& compute);

/// For the row that the prediction is read from. An encoder's layers get their first row.
Flow measure_output_flow(const Transformer& model, const Trace& trace, const Compute& compute);

/// ‖now − before‖ / ‖before‖
float relative_change(const MatrixView& now, const MatrixView& before);

}  // namespace llmx
