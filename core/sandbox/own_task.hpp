#pragma once

#include "core/sandbox/curriculum.hpp"

/// Learning from the user's own text or prompts, with a vocabulary that is made from them.
namespace llmx::sandbox {

constexpr int kTextWindow = 64;                                                     // tokens
constexpr std::size_t kShortestText = 2000, kLongestText = std::size_t{16} << 20U;  // bytes
constexpr std::size_t kFewestPrompts = 50;

// Both throw an Error if there is too little or too much to learn from.
Task task_of_text(const std::string& name, const std::string& text);
/// Each row is a prompt and its answer.
Task task_of_prompts(const std::string& name, const std::vector<std::pair<std::string, std::string>>& rows);

/// A tenth is kept back, in passages from all over the text.
Curriculum text_curriculum(const Task& task, const Compute& compute);
/// An eighth of the prompts is kept back. Only the answers are learned.
Curriculum prompts_curriculum(const Task& task, const Compute& compute);

/// Whether a model of the user's task does far better on what it has seen, or there was nothing new to test it on.
bool has_only_memorised(const History& history);

}  // namespace llmx::sandbox
