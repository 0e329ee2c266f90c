#pragma once

#include "app/host/storage.hpp"
#include "app/measurements/preload_list.hpp"
#include "app/state/model_bundle.hpp"

namespace llmx {

/// What to do about models from the hub. A file only pins those, so saving needs none of them.
enum class HubModels : std::uint8_t { skip, from_cache, download };

struct Preloaded {
  ModelBundle bundle;
  /// Models that are not on this computer, by source.
  std::set<std::string> missing;
  std::string error_text;  // about the last that failed for another reason
};

/// Takes what it can from `at_hand`, in their order; nulls among them are skipped. Trains or loads the rest.
Preloaded preload(const PreloadList& list, const std::vector<std::shared_ptr<const ModelBundle>>& at_hand,
                  const Storage& storage, HubModels hub_models, const Compute& compute,
                  const ProgressListener& on_progress = {});

}  // namespace llmx
