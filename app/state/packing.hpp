#pragma once

#include "app/state/deck.hpp"
#include "app/state/luggage.hpp"
#include "app/state/model_supply.hpp"

namespace llmx {

/// All that a deck's scenes would otherwise have to train, load or download.
struct PackingList {
  std::vector<ModelChoice> models;
  std::vector<std::pair<lab::Contest, sandbox::Recipe>> contests;

  static PackingList of(const std::vector<Slide>& slides);
  bool operator==(const PackingList&) const = default;
};

/// What to do about models from the hub. A file only pins those, so saving needs none of them.
enum class HubModels : std::uint8_t { skip, from_cache, download };

struct Packed {
  Luggage luggage;
  /// Models that are not on this computer, by source.
  std::set<std::string> missing;
  std::string complaint;  // about the last that failed for another reason
};

/// Takes what it can from `at_hand`, in their order; nulls among them are skipped. Trains or loads the rest.
Packed pack(const PackingList& list, const std::vector<std::shared_ptr<const Luggage>>& at_hand, const Storage& storage,
            HubModels hub_models, const Compute& compute, const ProgressListener& on_progress = {});

}  // namespace llmx
