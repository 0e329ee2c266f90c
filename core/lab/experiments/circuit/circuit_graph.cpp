#include "core/lab/experiments/circuit/circuit_graph.hpp"

#include <ranges>
#include <set>
#include "core/lab/results/statistics.hpp"
#include "core/lab/sites.hpp"
#include "core/model/wiring.hpp"

namespace llmx::lab {
namespace {

/// By the normal approximation, since only sums are kept of so many edges.
Estimate edge_estimate(const EdgeScores& scores, Index edge) {
  const auto count = static_cast<double>(scores.prompts);
  const double mean = scores.sums[edge] / count;
  const double variance = std::max(0.0, scores.squares[edge] - count * mean * mean) / std::max(1.0, count - 1);
  if (count < kFewestToResample) return around(mean, std::sqrt(variance / count), scores.prompts);
  const double margin = 1.96 * std::sqrt(variance / count);
  return {static_cast<float>(mean), static_cast<float>(mean - margin), static_cast<float>(mean + margin)};
}

/// `edges` are in the order of their receivers.
std::vector<Edge> without_dangling(const CircuitGraph& graph, const std::vector<Edge>& edges) {
  std::set<Site> fed = {graph.senders.front()};
  std::vector<Edge> from_embedding;
  for (const Edge& edge : edges) {
    if (!fed.contains(edge.from)) continue;
    from_embedding.push_back(edge);
    std::ranges::copy(graph.owners(edge.to), std::inserter(fed, fed.end()));
  }
  std::set<Site> heard;
  std::vector<Edge> kept;
  for (const Edge& edge : std::views::reverse(from_embedding)) {
    const std::vector<Site> owners = graph.owners(edge.to);
    if (!owners.empty() && std::ranges::none_of(owners, [&](const Site& owner) { return heard.contains(owner); }))
      continue;
    kept.push_back(edge);
    heard.insert(edge.from);
  }
  return kept;
}

}  // namespace

CircuitGraph::CircuitGraph(const HeadGrid& grid, int heads_per_key, bool parallel) : heads_per_key_(heads_per_key) {
  const auto add_receiver = [&](const Site& site, Index heard) {
    receivers.push_back({site, heard, receivers.empty() ? 0 : edges()});
  };
  senders.push_back({grid.head(0, 0), Hook::resid_pre});
  for (int layer = 0; layer < grid.layers; ++layer) {
    const Index before_layer = std::ssize(senders);
    for (const Hook hook : {Hook::q, Hook::k, Hook::v}) {
      for (int head = 0; head < grid.heads; head += hook == Hook::q ? 1 : heads_per_key)
        add_receiver(Site::of(grid.head(layer, head), hook), before_layer);
    }
    for (int head = 0; head < grid.heads; ++head) senders.push_back(Site::of(grid.head(layer, head)));
    const SubLayer& feed_forward = feed_forward_wiring({.parallel = parallel});
    add_receiver({grid.head(layer, 0), feed_forward.input},
                 feed_forward.reads == Hook::resid_pre ? before_layer : std::ssize(senders));
    senders.push_back({grid.head(layer, 0), feed_forward.output});
  }
  add_receiver(logits_receiver(grid), std::ssize(senders));
}

double CircuitGraph::most_edges(const HeadGrid& grid) {
  return (grid.layers * (3.0 * grid.heads + 1) + 1) * (grid.layers * (grid.heads + 1.0) + 1) / 2;
}

std::vector<Site> CircuitGraph::owners(const Site& receiver) const {
  if (receiver.hook == Hook::mlp_in) return {{receiver.layer, Hook::mlp_out}};
  std::vector<Site> heads;
  for (int at = 0; receiver.unit && at < (is_of_keys(receiver.hook) ? heads_per_key_ : 1); ++at)
    heads.push_back({receiver.layer, Hook::z, *receiver.unit + at});
  return heads;
}

std::vector<Edge> choose_edges(const Circuit& circuit, const HeadGrid& grid, const EdgeScores& scores) {
  if (scores.prompts == 0) return {};
  const CircuitGraph graph(grid, scores.heads_per_key, scores.parallel);
  std::vector<Index> largest = numbers_from<Index>(0, graph.edges());
  const Index count = std::min<Index>(circuit.edges, graph.edges());
  std::ranges::nth_element(largest, largest.begin() + count, {},
                           [&](Index edge) { return std::pair(-std::abs(scores.sums[edge]), edge); });
  largest.resize(count);
  std::ranges::sort(largest);

  std::vector<Edge> edges;
  auto receiver = graph.receivers.begin();
  for (const Index edge : largest) {
    while (edge >= receiver->first_edge + receiver->heard) ++receiver;
    const Site& sender = graph.senders[edge - receiver->first_edge];
    if (!contains(circuit.left_out, sender)) edges.push_back({sender, receiver->site, edge_estimate(scores, edge)});
  }
  edges = without_dangling(graph, edges);
  std::ranges::stable_sort(edges, std::greater(), [](const Edge& edge) { return std::abs(edge.score.mean); });
  return edges;
}

}  // namespace llmx::lab
