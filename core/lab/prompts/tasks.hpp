#pragma once

#include "core/lab/prompts/prompt_sets.hpp"

/// Between prompt sets and what a sandbox learns.
namespace llmx::lab {

/// `source` is the name of a built-in task or of a shipped prompt set, or a file: a table of prompts, or else a text.
sandbox::Task read_task(const std::string& source, const std::string& encoding = {});

constexpr const char* kUnseenSet = "unseen";
/// Prompts on which a sandbox's skills are tested. Each is corrupted into another of its length, with another answer.
PromptsPtr unseen_prompts(const Model& model);

}  // namespace llmx::lab
