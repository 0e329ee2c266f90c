#pragma once

#include "core/families/hub.hpp"
#include "core/sandbox/model_cache.hpp"

namespace llmx {

/// Where models come from, and where the program keeps things.
struct Storage {
  HubSettings hub;
  sandbox::ModelCache sandboxes;
  /// The file that the PyTorch snippet reads.
  fs::path code_data;
  /// The Lab's runs are not kept if this is empty.
  fs::path runs = {};
  fs::path drafts = {};
  fs::path saved_session = {};
};

}  // namespace llmx
