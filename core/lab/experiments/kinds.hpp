#pragma once

#include <variant>
#include "core/lab/experiments/circuit/circuit.hpp"
#include "core/lab/experiments/dose/dose.hpp"
#include "core/lab/experiments/heads/heads.hpp"
#include "core/lab/experiments/prune/prune.hpp"
#include "core/lab/experiments/score/score.hpp"
#include "core/lab/experiments/sweep/sweep.hpp"

namespace llmx::lab {

/// The one list of the kinds of experiment. A value of it is a kind with its own settings.
using Experiment = std::variant<Sweep, Dose, Pruning, HeadProfiles, GroupScore, Circuit>;

inline ExperimentKind& kind_of(Experiment& experiment) {
  return *std::visit([](ExperimentKind& kind) { return &kind; }, experiment);
}
inline const ExperimentKind& kind_of(const Experiment& experiment) {
  return *std::visit([](const ExperimentKind& kind) { return &kind; }, experiment);
}

/// One of each, with its usual settings.
inline std::vector<Experiment> all_experiments() {
  return []<class... Kinds>(const std::variant<Kinds...>& /*unused*/) {
    return std::vector<Experiment>{Kinds()...};
  }(Experiment());
}
inline std::vector<std::string_view> experiment_names() {
  return mapped(all_experiments(), [](const Experiment& each) { return std::string_view(kind_of(each).info().name); });
}

}  // namespace llmx::lab
