#pragma once

#include "core/math/safetensors.hpp"
#include "tests/support/support.hpp"

namespace llmx::testing {

struct LoadedTensor {
  Shape shape;
  Matrix values;  // in rows of the last axis
};
using Tensors = std::map<std::string, LoadedTensor>;

/// One of the fixtures' checkpoints, in a temporary folder where it can be edited.
class CheckpointCopy {
 public:
  explicit CheckpointCopy(const std::string& name);

  fs::path path() const { return folder_ / "copy"; }
  /// Applies a JSON merge patch, in which a null removes a field. The file is made if need be.
  void patch(const std::string& file, const std::string& changes) const;
  void edit_tensors(const std::function<void(Tensors&)>& edit) const;

 private:
  TemporaryFolder folder_;
};

}  // namespace llmx::testing
