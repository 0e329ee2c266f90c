#pragma once

#include <vector>
#include "core/families/hub.hpp"

namespace llmx {

struct CachedModel {
  std::string id;
  std::uint64_t bytes = 0;  // of its weights

  bool operator==(const CachedModel&) const = default;
};

/// The models in the Hugging Face cache that are of a known family and have all their weights, by id. Needs no network.
std::vector<CachedModel> list_cached_models(HubSettings hub);

}  // namespace llmx
