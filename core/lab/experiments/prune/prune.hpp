#pragma once

#include "core/lab/experiments/curve.hpp"

namespace llmx::lab {

/// How pruning ranks the heads: by taking each out, or by the gradient at its gain.
enum class PruningOrder : std::uint8_t { ablation, gradient };
constexpr std::array<std::string_view, 2> kPruningOrderNames = {"ablation", "gradient"};

/// Mutes the least useful heads, round by round, after Michel, Levy and Neubig, "Are Sixteen Heads Really Better than
/// One?". They are chosen on one half of the prompts, and the curve is measured on the other.
struct Pruning final : Curve {
  Axis axis() const override { return {"heads left", "{} heads left"}; }
  float place_of(const ExperimentResult& result, const ResultRow& row) const override;
  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  std::vector<Setting> settings() override;
  double seconds(const Workload& workload, int shards, const Compute& compute) const override;
  void describe_settings(OrderedJson& json) const override;
  void read_settings(const Fields& fields, const HeadGrid& grid) override;
  void read_findings(const Fields& fields, ExperimentResult& result) const override;
  KindColumns columns(const ExperimentResult& result) const override;
  bool operator==(const Pruning&) const = default;

  PruningOrder order = PruningOrder::ablation;
};

}  // namespace llmx::lab
