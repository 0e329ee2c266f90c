#pragma once

#include "core/lab/experiments/curve.hpp"

namespace llmx::lab {

/// Its heads together, at gains from 0 to 2. Random groups of as many other heads show what any such change would do.
struct Dose final : Curve {
  Axis axis() const override { return {"gain", "gain {}"}; }
  float place_of(const ExperimentResult& result, const ResultRow& row) const override;
  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  double seconds(const Workload& workload, int shards, const Compute& compute) const override;
  void describe_row(const ExperimentResult& result, const ResultRow& row, OrderedJson& json) const override;
  KindColumns columns(const ExperimentResult& result) const override;
  bool operator==(const Dose&) const = default;
};

}  // namespace llmx::lab
