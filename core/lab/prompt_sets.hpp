#pragma once

#include <array>
#include <memory>
#include "core/io/table.hpp"

namespace llmx::lab {

/// A table with the columns prompt and answer and, if wanted, wrong, corrupted, group and position.
struct PromptSet {
  std::string name;  // a file's, or a shipped set's
  Table table;
};
using PromptsPtr = std::shared_ptr<const PromptSet>;

constexpr std::array<const char*, 6> kPromptColumns = {"prompt", "answer", "wrong", "corrupted", "group", "position"};

struct ShippedSet {
  const char* name;
  const char* title;
  int rows;  // by default
  bool is_for_sandbox() const { return std::string_view(name).starts_with("sandbox"); }
};
constexpr std::array<ShippedSet, 9> kShippedSets = {{{"ioi", "Indirect objects", 24},
                                                     {"agreement", "Agreement", 24},
                                                     {"pronouns", "Pronouns", 24},
                                                     {"induction", "Induction", 24},
                                                     {"sandbox-agreement", "Sandbox: agreement", 120},
                                                     {"sandbox-tense", "Sandbox: tense", 120},
                                                     {"sandbox-cause", "Sandbox: cause", 120},
                                                     {"sandbox-pronoun", "Sandbox: pronoun", 120},
                                                     {"sandbox", "Sandbox: all four skills", 240}}};

/// Null for any other name.
const ShippedSet* find_shipped_set(std::string_view name);
/// Each row's corrupted prompt differs in one word, and has the wrong word as its right answer. `position` names that
/// word.
PromptsPtr generate_prompts(const ShippedSet& set, int rows, int seed = 0);

/// `source` is a file, or the name of a shipped set.
PromptsPtr read_prompts(const std::string& source);

}  // namespace llmx::lab
