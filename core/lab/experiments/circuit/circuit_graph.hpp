#pragma once

#include "core/lab/experiments/circuit/circuit.hpp"

namespace llmx::lab {

/// A decoder as a graph. The stream is the sum of what the senders have written, and each receiver reads its own copy.
class CircuitGraph {
 public:
  CircuitGraph(const HeadGrid& grid, int heads_per_key, bool parallel);
  /// How many edges it would have, without building it.
  static double most_edges(const HeadGrid& grid);

  struct Receiver {
    Site site;         // keys and values that heads share are named after the first of them
    Index heard;       // it hears so many of the first senders
    Index first_edge;  // the one from the embedding; those from the other senders follow
  };

  /// The senders whose output depends on what that receiver reads; none for the logits.
  std::vector<Site> owners(const Site& receiver) const;
  Index edges() const { return receivers.back().first_edge + receivers.back().heard; }

  // Both in the order in which they arise.
  std::vector<Site> senders;        // the embedding, the heads and the feed-forward layers
  std::vector<Receiver> receivers;  // the heads' queries, keys and values, the feed-forward layers and the logits

 private:
  int heads_per_key_;
};

/// The circuit's number of edges with the largest scores, less those of the nodes that it leaves out, and less those
/// that then lie on no path from the embedding to the logits.
std::vector<Edge> choose_edges(const Circuit& circuit, const HeadGrid& grid, const EdgeScores& scores);

}  // namespace llmx::lab
