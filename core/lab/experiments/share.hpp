#pragma once

#include "core/lab/experiments/kind.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx::lab {

/// What the kinds share whose first row is a part of the model, and whose second, if any, is what that is compared
/// with.
struct Share : ExperimentKind {
  /// The `control` of that second row: nothing of the model, or the prompt itself where the corrupted one runs.
  static constexpr int kEmpty = 1, kClean = 2;

  static bool restores(const ExperimentResult& result);
  /// Faithfulness, which is (value − empty) / (baseline − empty); or where it restores, the share recovered, which is
  /// (value − baseline) / (clean − baseline). NaN until both rows are done.
  static Estimate of(const ExperimentResult& result);

  void describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const override;
  void read_findings(const Fields& fields, ExperimentResult& result) const override;
  std::string name_of_row(const ExperimentResult& result, const ResultRow& row) const override;
  KindColumns columns(const ExperimentResult& result) const override;
  std::string summary(const ExperimentResult& result) const override;
  bool operator==(const Share&) const = default;

 protected:
  /// Those of the `controls` that are the shard's, with nothing measured.
  static void lay_out(ExperimentResult& result, std::size_t prompts, const std::vector<int>& controls, int shard = 0,
                      int shards = 1);
  /// Keeps a chunk's scores, once all are run, so that a chunk is either done or not.
  static void keep(ExperimentResult& result, std::size_t first_prompt, const Scores& baseline,
                   std::span<const Scores> rows);
  /// With every prompt measured: sums up the rows and, if there are two, the share.
  static void finish(ExperimentResult& result);
  /// Names the first row's part of the model, as a cell of CSV.
  virtual std::string part_cell(const ExperimentResult& result) const = 0;
};

}  // namespace llmx::lab
