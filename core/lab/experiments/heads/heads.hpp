#pragma once

#include "core/lab/experiments/heads/behaviour.hpp"
#include "core/lab/experiments/kind.hpp"

namespace llmx::lab {

/// A row's own findings.
struct HeadProfile {
  Behaviour behaviour;
  /// Not on random tokens, but at the first token of each prompt that repeats an earlier one.
  Behaviour on_prompts;
  std::vector<std::string> promotes;
};

/// What single heads do, as opposed to what is lost without them. A row's values are its head's direct push on the
/// answer: what it writes, read by the unembedding with no later layer between.
struct HeadProfiles final : ExperimentKind {
  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  void describe_row(const ExperimentResult& result, const ResultRow& row, OrderedJson& json) const override;
  void read_row(const Fields& fields, const ExperimentResult& result, ResultRow& row) const override;
  KindColumns columns(const ExperimentResult& result) const override;
  std::string summary(const ExperimentResult& result) const override;
  bool operator==(const HeadProfiles&) const = default;
};

}  // namespace llmx::lab
