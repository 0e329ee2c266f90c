#pragma once

#include "core/analysis/run.hpp"
#include "core/analysis/votes.hpp"

/// W^O in words: what each part of the model says about a few likely words.
namespace llmx {

using WordPair = std::pair<TokenId, TokenId>;

struct VoteRow {
  /// With `is_one_head`, that head. Otherwise all parts of its kind that have no row of their own; the embedding's row
  /// holds the biases too.
  VotingPart part;
  bool is_one_head = false;
  int parts = 0;
  Eigen::VectorXf votes;  // for each of the table's words, less their mean
  /// For the first of the pair against the second: now, and as trained.
  float push = 0, plain_push = 0;
  Index key = 0;  // that a head looks at most
  float attention = 0;
};

struct VoteTable {
  WordPair pair;
  std::vector<TokenId> words;
  std::vector<VoteRow> rows;
  float lead = 0;  // the pair's difference in logits, to which the pushes add up
};

/// The words and the order of the rows come from the undamped run, so they hold still while a gain is dragged.
VoteTable measure_votes(const Run& run, const std::optional<WordPair>& versus, const Compute& compute);

/// For each head, how much of the lead would go if it were muted.
using MutingCosts = std::map<HeadId, float>;
struct MutingRequest {
  std::vector<HeadId> heads;
  WordPair pair;

  static MutingRequest of(const VoteTable& table);
  bool operator==(const MutingRequest&) const = default;
};
MutingCosts measure_muting_costs(const Run& run, const MutingRequest& request, const Compute& compute);

/// Of the heads that look at neither the first token nor the predicting one, that which votes most for the top word.
std::optional<HeadId> find_active_head(const Run& run, const Compute& compute);

}  // namespace llmx
