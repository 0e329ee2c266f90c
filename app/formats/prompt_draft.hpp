#pragma once

#include "app/state/file_ui.hpp"
#include "core/base/json.hpp"

/// The file that keeps a typed prompt set, cell for cell. docs/formats.md describes it.
namespace llmx {

constexpr const char* kPromptDraftFormat = "llm-explorer-prompts";

/// Its first lines hold what a list of drafts needs: a `title` and the `count` of rows.
OrderedJson describe_prompt_draft(const lab::PromptSet& prompts);
TypedPrompts read_prompt_draft(const fs::path& path);

}  // namespace llmx
