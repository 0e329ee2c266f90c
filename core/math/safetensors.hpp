#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "core/base/file.hpp"
#include "core/math/matrix.hpp"
#include "core/math/precision.hpp"

namespace llmx {

using Shape = std::vector<Index>;

/// Where a tensor's values are. Nothing is read until it is asked for.
struct StoredTensor {
  std::shared_ptr<const File> file;
  std::string name, dtype;
  Shape shape;
  std::uint64_t offset = 0;

  Index size() const;
  /// Throws an Error for a tensor that does not hold floating-point values of a known kind.
  Precision precision() const;
  /// As float32, in rows of the last axis.
  Matrix read() const;
};

using TensorIndex = std::map<std::string, StoredTensor>;

/// Reads and checks the header: every tensor lies inside the file, apart from the others, and has as many bytes as its
/// shape asks.
TensorIndex open_safetensors(const fs::path& path);

/// Writes float32 tensors piece by piece, so that they need not be in memory together.
class SafetensorsWriter {
 public:
  using Layout = std::vector<std::pair<std::string, Shape>>;

  SafetensorsWriter(const fs::path& path, const Layout& layout);

  bool has(const std::string& name) const { return offsets_.contains(name); }
  /// `first` counts values from the tensor's start. Threads may write at once.
  void write(const std::string& name, const Matrix& values, Index first = 0) const;
  void commit() { file_.commit(); }

 private:
  AtomicFile file_;
  std::uint64_t data_start_ = 0;
  std::map<std::string, std::uint64_t> offsets_;
};

}  // namespace llmx
