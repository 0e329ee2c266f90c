#pragma once

#include <cstdint>

#include "core/math/matrix.hpp"

namespace llmx {

/// The matrices that the lesson can show.
enum class Tensor : std::uint8_t {
  w_q,
  w_k,
  w_v,
  pattern,
  z,
  w_o,
  contribution,
  attn_out,
  attn_out_change,
};

constexpr int kAllHeads = -1;

/// One matrix of a run. With a head, only that head's columns or band.
struct TensorRef {
  Tensor tensor = Tensor::pattern;
  int layer = 0;
  int head = kAllHeads;

  bool operator==(const TensorRef&) const = default;
};

struct CellRef {
  TensorRef matrix;
  Index row = 0, col = 0;

  bool operator==(const CellRef&) const = default;
};

}  // namespace llmx
