#pragma once

#include "core/lab/experiment.hpp"
#include "core/lab/sites.hpp"

/// Kinds of experiment with their settings, in one expression.
namespace llmx::testing {

struct SweepSettings {
  std::vector<HeadId> heads = {};
  lab::SiteKind site = lab::SiteKind::head;
  std::vector<int> neurons = {};
  std::vector<Site> receivers = {};
  bool estimates = false;
  int confirm = lab::Sweep::kFewestConfirmed;
};

template <class Kind>
Kind over(const std::vector<HeadId>& heads) {
  Kind kind;
  kind.heads = heads;
  return kind;
}

inline lab::Sweep sweep_of(const SweepSettings& settings) {
  auto sweep = over<lab::Sweep>(settings.heads);
  std::tie(sweep.site, sweep.neurons, sweep.receivers, sweep.estimates, sweep.confirm) =
      std::tie(settings.site, settings.neurons, settings.receivers, settings.estimates, settings.confirm);
  return sweep;
}

inline lab::GroupScore score_of(const std::vector<Site>& group, bool keeps_group = false) {
  lab::GroupScore score;
  std::tie(score.group, score.keeps_group) = std::tie(group, keeps_group);
  return score;
}

inline lab::Circuit circuit_of(int edges, const std::vector<Site>& left_out = {}) {
  lab::Circuit circuit;
  std::tie(circuit.edges, circuit.left_out) = std::tie(edges, left_out);
  return circuit;
}

inline HeadId head_of(const lab::ResultRow& row) { return lab::heads_of(row.sites).at(0); }
inline const std::vector<lab::Edge>& edges_of(const lab::ExperimentResult& result) {
  return result.own.as<lab::CircuitFindings>().edges;
}

}  // namespace llmx::testing
