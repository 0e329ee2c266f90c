#pragma once

#include "core/lab/experiments/share.hpp"

namespace llmx::lab {

/// What one part of a model writes, as another reads it.
struct Edge {
  Site from, to;
  Estimate score;  // about what patching this edge alone would do to the metric
};

/// The scores of all of a model's edges, in the order of a CircuitGraph.
struct EdgeScores {
  // With the model's grid, these two give the graph.
  int heads_per_key = 1;
  bool parallel = false;

  std::vector<float> sums = {}, squares = {};  // over the prompts
  std::size_t prompts = 0;                     // that have been added
  std::size_t next_prompt = 0;                 // those before it are added, or another shard's
};

/// A result's own findings.
struct CircuitFindings {
  std::shared_ptr<const EdgeScores> scores;
  std::vector<Edge> edges;  // of the circuit, with the largest first
};

/// Scores every edge by attribution patching with integrated gradients, keeps the largest, and measures that circuit
/// alone; after Hanna, Pezzelle and Belinkov, "Have Faith in Faithfulness". A shard only scores its share of the
/// prompts.
struct Circuit final : Share {
  KindInfo info() const override;
  void run(const ExperimentRun& run) const override;
  std::vector<Setting> settings() override;
  void check(const Setup& setup, const Config& config) const override;
  double seconds(const Workload& workload, int shards, const Compute& compute) const override;
  void merge(ExperimentResult& whole, std::span<ExperimentResult> others) const override;
  std::vector<Edit> edits_of(const ExperimentResult& result, const ResultRow& row, const TokenizedPrompts& tokenized,
                             const TokenizedPrompts::Chunk& chunk, const Compute& compute) const override;
  void describe_settings(OrderedJson& json) const override;
  void read_settings(const Fields& fields, const HeadGrid& grid) override;
  void describe_findings(const ExperimentResult& result, OrderedJson& json, bool is_for_file) const override;
  void read_findings(const Fields& fields, ExperimentResult& result) const override;
  std::string csv(const ExperimentResult& result) const override;
  std::string summary(const ExperimentResult& result) const override;
  bool operator==(const Circuit&) const = default;

  static bool has_all_scores(const ExperimentResult& result);
  /// The result's scores, with these settings. Its circuit is yet to be measured.
  ExperimentResult applied_to(ExperimentResult result) const;

  int edges = 200;             // at most
  std::vector<Site> left_out;  // nodes

 protected:
  std::string part_cell(const ExperimentResult& result) const override;
};

}  // namespace llmx::lab
