#pragma once

#include <functional>

#include "core/families/hub.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/weights.hpp"

namespace llmx {

/// Where a checkpoint keeps one of our tensors.
struct TensorLocation {
  std::string name;
  bool transposed = false;
  /// Some tensors are stored side by side as one. Of every `period` of its columns, ours are `run`, from `first` on.
  Index first = 0, run = 0, period = 0;
  /// In place of `name`, tensors of one shape that make ours together: side by side, or else one below the other.
  std::vector<std::string> pieces = {};
  bool pieces_are_bands = false;
  float added = 0;  // to each value of a vector

  std::vector<std::string> names() const { return pieces.empty() ? std::vector{name} : pieces; }
};

/// All that a family has to say about its checkpoints' weights. It may refer to the index that it was made for.
using TensorLocator = std::function<TensorLocation(const TensorSpec&)>;

/// A model that runs only once is done sooner if its matrices stay in their files, which must not change meanwhile.
enum class Passes : std::uint8_t { many, one };

/// Checks every name and shape first, then streams the values into place, so that they are in memory once.
Transformer load_weights(const Config& config, const TensorIndex& tensors, const TensorLocator& locate,
                         const Compute& compute, const ProgressListener& on_progress = {},
                         Passes passes = Passes::many);

}  // namespace llmx
