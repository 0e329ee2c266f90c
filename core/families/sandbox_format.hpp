#pragma once

#include "core/base/json.hpp"
#include "core/families/checkpoint.hpp"
#include "core/families/model.hpp"

/// The folder that a sandbox model is saved as. docs/formats.md describes it.
namespace llmx::sandbox {

constexpr const char* kModelType = "llm-explorer-sandbox";
constexpr int kFormatVersion = 2;
constexpr const char* kRecordFile = "training.json";

History read_history(const Fields& config);
/// A history's example, snapshots and exam, as a saved model and a deck hold them.
OrderedJson describe_record(const History& history);
void read_record(const Fields& record, const Config& config, History& history);
Config read_config(const Fields& config);
TensorLocation locate_tensor(const TensorSpec& spec);

bool holds_sandbox_model(const fs::path& folder);
/// Throws an Error if saving there would overwrite anything but an earlier sandbox model.
void check_save_folder(const fs::path& folder);
void save_model(const Model& model, const fs::path& folder);

}  // namespace llmx::sandbox
