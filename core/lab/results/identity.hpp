#pragma once

#include "core/base/json.hpp"
#include "core/families/model.hpp"

namespace llmx::lab {

/// The model that an experiment ran on.
struct ModelIdentity {
  std::string source, revision;
  std::optional<sandbox::Recipe> recipe;
  std::string fingerprint;  // of a sample of its weights
  HeadGrid grid = {0, 0};
  std::string weights_hash = {};  // of all of them; empty in a run from version 0.1

  /// It reads every weight.
  static ModelIdentity of(const Model& model, const Compute& compute);
  /// As far as both can tell.
  bool has_weights_of(const ModelIdentity& other) const;
  bool operator==(const ModelIdentity&) const = default;
};

OrderedJson describe_identity(const ModelIdentity& identity);
/// From "layers", "heads" and "encoder_layers".
HeadGrid read_grid(const Fields& fields);
ModelIdentity read_identity(const Fields& fields);

}  // namespace llmx::lab
