#pragma once

#include <array>
#include <memory>
#include <vector>

#include "core/base/file.hpp"
#include "core/model/pass.hpp"

namespace llmx {

/// Every activation of one block. Scores are left out: Q and K give them back.
struct LayerTrace {
  std::array<Matrix, kHookCount> activations;
  std::vector<Matrix> patterns;  // [sequence·h + head], each [queries, keys]

  const Matrix& operator[](Hook hook) const { return activations.at(static_cast<std::size_t>(hook)); }
};

/// Keeps all that it is shown.
class LayerRecorder : public Observer {
 public:
  LayerRecorder(const Config& config, Index sequences);
  void on_activation(int layer, Hook hook, const Matrix& values) override;
  void on_pattern(int layer, int head, Index sequence, const Matrix& pattern) override;

  std::vector<LayerTrace> layers;

 private:
  int heads_;
  Index sequences_;
};

/// One sequence's way through a model. It never changes, and shares its layers with the traces made from it.
struct Trace {
  Prompt prompt;
  Interventions interventions;
  /// The stream before and after each layer. Always whole, so that a change can resume at its layer.
  std::vector<std::shared_ptr<const Matrix>> inputs, outputs;
  std::shared_ptr<const Matrix> memory;  // what cross-attention reads
                                         /// Null for a layer that did not fit the byte limit.
  std::vector<std::shared_ptr<const LayerTrace>> layers;
  Matrix logits;  // one row, read at output_row(); empty for a model with no output head
};

struct TraceRequest {
  Prompt prompt;
  Interventions interventions = {};
  /// Kept whatever its size. The other layers are kept if they all fit in `byte_limit`.
  int focus_layer = 0;
  std::size_t byte_limit = std::size_t{192} << 20U;
};

/// Runs only the layers that differ from `previous`, a trace of the same model.
Trace make_trace(const Transformer& model, const TraceRequest& request, const Compute& compute,
                 const Trace* previous = nullptr);

/// Runs the model and streams its activations to a safetensors file, under TransformerLens's names.
/// `only` holds shell-style patterns for the names to keep; empty keeps all. Gives the names written.
std::vector<std::string> write_trace(const fs::path& path, const Transformer& model, const Prompt& prompt,
                                     const Interventions& interventions, const std::vector<std::string>& only,
                                     const Compute& compute);

}  // namespace llmx
