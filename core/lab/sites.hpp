#pragma once

#include <span>
#include "core/model/interventions.hpp"

/// Lists of sites, as people write them.
namespace llmx::lab {

std::vector<Site> sites_of(std::span<const HeadId> heads);

/// Those of the sites that have one.
std::vector<HeadId> heads_of(std::span<const Site> sites);

/// Such as "9.6,9.9", "9.*", "7-9.0-3" or "cross.*.*".
std::vector<HeadId> parse_heads(std::string_view list, const Config& config);
/// Heads as parse_heads() takes them, and such as "9.*.q", "9.7.d0-3", "attn.9", "mlp.8-11", "expert.9.3" or
/// "neuron.9.560-569".
std::vector<Site> parse_sites(std::string_view list, const Config& config);
/// Such as "0-99,562".
std::vector<int> parse_neurons(std::string_view list, const Config& config);

/// The stream after the last layer.
Site logits_receiver(const HeadGrid& grid);
/// "logits", heads' inputs such as "9.9.q,9.6.q", or "mlp.9", which here means what that layer reads.
std::vector<Site> parse_receivers(std::string_view list, const Config& config);
/// As the end of a path or of an edge: "embedding", "8.6", "9.9.q", "mlp.0" or "logits".
std::string node_name(const Site& site, const HeadGrid& grid);

/// Their names, with spaces between.
std::string names_of(std::span<const Site> sites);
std::string node_names(std::span<const Site> sites, const HeadGrid& grid);

/// "SITES=GAIN", such as "9.6=0", "9.*=0.5" or "neuron.9.562=-1".
struct Damping {
  /// Throws an Error unless it has that form. Which sites it means takes a model.
  explicit Damping(std::string_view text);
  void apply(Interventions& interventions, const Config& config) const;

  std::string sites;
  float gain = 1;
};

}  // namespace llmx::lab
