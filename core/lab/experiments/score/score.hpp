#pragma once

#include "core/lab/experiments/share.hpp"

namespace llmx::lab {

/// Ablates a group together, or keeps it while every other head is ablated. Faithfulness is that of Wang et al.,
/// "Interpretability in the Wild".
struct GroupScore final : Share {
  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  std::vector<Setting> settings() override;
  std::string misuse(const TypedSettings& typed) const override;
  void check(const Setup& setup, const Config& config) const override;
  void merge(ExperimentResult& whole, std::span<ExperimentResult> others) const override;
  std::vector<Edit> edits_of(const ExperimentResult& result, const ResultRow& row, const TokenizedPrompts& tokenized,
                             const TokenizedPrompts::Chunk& chunk, const Compute& compute) const override;
  void describe_settings(OrderedJson& json) const override;
  void read_settings(const Fields& fields, const HeadGrid& grid) override;
  bool operator==(const GroupScore&) const = default;

  std::vector<Site> group;
  bool keeps_group = false;

 protected:
  std::string part_cell(const ExperimentResult& result) const override;
};

}  // namespace llmx::lab
