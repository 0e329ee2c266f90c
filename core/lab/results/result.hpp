#pragma once

#include <any>
#include <set>
#include "core/lab/experiments/kinds.hpp"
#include "core/lab/results/identity.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx::lab {

/// All that decides an experiment's numbers, given its model.
struct ExperimentSpec : Setup {
  Experiment experiment = {};

  const ExperimentKind& kind() const { return kind_of(experiment); }
  std::string name() const { return kind().info().name; }
  /// Null for another kind.
  template <class Kind>
  const Kind* as() const {
    return dynamic_cast<const Kind*>(&kind());
  }
  bool operator==(const ExperimentSpec&) const = default;
};

/// What only one kind of experiment has, in a type of that kind's own. It reads as the type's default until it is set.
class Findings {
 public:
  template <class Own>
  const Own& as() const {
    static const Own kNone{};
    const Own* own = std::any_cast<Own>(&own_);
    return own != nullptr ? *own : kNone;
  }
  template <class Own>
  Own& edit() {
    return own_.has_value() ? std::any_cast<Own&>(own_) : own_.emplace<Own>();
  }

 private:
  std::any own_;
};

inline Index count_measured(const std::vector<float>& values) {
  return std::ranges::count_if(values, [](float value) { return !std::isnan(value); });
}

/// One way of running the model, and what it gave.
struct ResultRow {
  std::vector<Site> sites = {};        // that it changes, or is about
  std::optional<Index> position = {};  // if the experiment goes by position
  float gain = 0;                      // that the sites keep
  int control = 0;                     // 0 for the experiment itself, and from 1 for what it is compared with
  /// The metric for each prompt; NaN where it is not measured, or not yet.
  std::vector<float> values = {};
  /// How many of the measured prompts are answered correctly; NaN if the metric does not tell.
  float correct = NAN;
  bool done = false, is_estimated = false;
  Estimate effect = {};  // against the baseline. It has an interval once the row is done.
  /// If its kind has levels: the metric's own mean, whose interval is wider than that of a paired change.
  Estimate level = {};
  Findings own = {};

  const Site& site() const { return sites.front(); }
  float accuracy() const;
};

/// Shard `index` of `count` takes every count-th piece of an experiment's work.
struct Shard {
  int index = 0, count = 1;
  bool operator==(const Shard&) const = default;
};

/// An experiment with its results so far.
struct ExperimentResult {
  ModelIdentity identity;
  ExperimentSpec spec;
  Shard shard = {};
  std::vector<float> baseline = {};  // for each prompt, as in a ResultRow
  float correct = NAN;               // likewise
  std::vector<ResultRow> rows = {};
  Findings own = {};
  std::string method = {};  // what was done, in words
  std::vector<std::string> warnings = {};
  float progress = 0;
  std::string version = {};  // of the program that ran it
  /// The token that came before every prompt, or an empty text. A run from version 0.1 does not say.
  std::optional<std::string> begin_token = {};
  std::string tokens_hash = {};  // see TokenizedPrompts::tokens_hash
  /// For each prompt of a plain decoder, how its answer was joined to it.
  std::vector<std::optional<Join>> joins = {};
  /// If the setup names positions: for each prompt, the text of each span that is changed.
  std::vector<std::vector<std::string>> changed_tokens = {};

  bool finished() const { return progress >= 1; }
  float mean_baseline() const { return mean_of(baseline); }
  float baseline_accuracy() const;
  /// What the row changes in that prompt; empty unless the setup names positions.
  std::string tokens_changed_by(const ResultRow& row, std::size_t prompt) const;
  /// What each prompt adds to the row's effect; NaN if it is not measured.
  std::vector<float> effects(const ResultRow& row) const;
  /// Brings the row's effect up to date and, if it is done, its interval.
  void summarize(ResultRow& row, std::span<const int> groups) const;
  /// The joins that the model settled, to tokenize the prompts again without asking.
  std::set<std::size_t> closed_rows() const;
};
using ResultPtr = std::shared_ptr<const ExperimentResult>;

}  // namespace llmx::lab
