#pragma once

#include "app/state/run_request.hpp"
#include "app/state/words.hpp"

namespace llmx {

struct Operand {
  float value = 1;
  std::optional<CellRef> cell = {};  // where it can be followed to
};

/// One product of a sum.
struct Term {
  std::string label;  // markup
  Operand left;
  std::optional<Operand> right = {};
  std::optional<int> head = {};  // for a term of W^O's product: whose band it is in

  double value() const { return 1.0 * left.value * (right ? right->value : 1); }
};

struct Region {
  TensorRef matrix;
  Cells cells;
};

/// How one number came about: result = finish(Σ terms).
struct Arithmetic {
  /// An entry of the lesson's inspector.txt, which says in words what happens.
  std::string rule;
  std::vector<Term> terms;  // none for a learned number
  double sum = 0;
  double result = 0;
  std::vector<Region> inputs;
  /// What is worked out on the way from the sum to the result, each with its entry of inspector.txt.
  std::vector<std::pair<std::string, double>> steps;
};

/// Computed afresh from the cell's inputs, not read from the cell. None while the run lacks that layer, or that cell.
std::optional<Arithmetic> explain(const Words& say, const std::shared_ptr<const Run>& run, const CellRef& cell);

}  // namespace llmx
