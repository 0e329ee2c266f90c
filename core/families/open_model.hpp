#pragma once

#include "core/base/error.hpp"
#include "core/families/checkpoint.hpp"
#include "core/families/hub.hpp"
#include "core/families/model.hpp"

namespace llmx {

struct OpenOptions {
  HubSettings hub = {};
  ProgressListener on_progress = {};
  /// Otherwise a tokenizer that is missing or not implemented is left out.
  bool needs_tokenizer = true;
  /// A commit of a hub model.
  std::string revision = {};
  /// Is told how many bytes of weights are missing from the cache, before any is fetched. It may throw.
  std::function<void(std::uint64_t)> before_download = {};
  Passes passes = Passes::many;
  /// Otherwise a chat template's own file is asked for only when the tokenizer is first downloaded.
  bool needs_chat = false;
};

/// `source` is a folder, a Hugging Face id, or "worked".
Model open_model(const std::string& source, const OpenOptions& options, const Compute& compute);

/// The same without the weights, which are neither downloaded nor read.
Vocabulary open_vocabulary(const std::string& source, const OpenOptions& options, const std::stop_token& stop);

}  // namespace llmx
