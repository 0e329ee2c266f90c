#pragma once

#include <array>
#include <memory>
#include "core/families/model.hpp"
#include "core/io/table.hpp"

namespace llmx::lab {

/// A table with the columns prompt and answer and, if wanted, wrong, corrupted, group and position.
struct PromptSet {
  std::string name;  // a file's, or a shipped set's
  Table table;
  bool just_edited = false;  // by this process; no file keeps it
};
using PromptsPtr = std::shared_ptr<const PromptSet>;

constexpr std::array<const char*, 6> kPromptColumns = {"prompt", "answer", "wrong", "corrupted", "group", "position"};

/// The kinds of model that need texts of their own.
enum class Reader : std::uint8_t { sandbox, decoder, mask_filler, classifier, translator };
Reader reader_of(const Model& model);

struct ShippedSet {
  const char* name;
  const char* title;
  int rows;  // by default
  Reader reader;
};
constexpr std::array<ShippedSet, 12> kShippedSets = {
    {{"ioi", "Indirect objects", 24, Reader::decoder},
     {"agreement", "Agreement", 24, Reader::decoder},
     {"pronouns", "Pronouns", 24, Reader::decoder},
     {"induction", "Induction", 24, Reader::decoder},
     {"masked-agreement", "Agreement at a mask", 24, Reader::mask_filler},
     {"sentiment", "Sentiment", 24, Reader::classifier},
     {"articles", "German articles", 24, Reader::translator},
     {"sandbox-agreement", "Sandbox: agreement", 120, Reader::sandbox},
     {"sandbox-tense", "Sandbox: tense", 120, Reader::sandbox},
     {"sandbox-cause", "Sandbox: cause", 120, Reader::sandbox},
     {"sandbox-pronoun", "Sandbox: pronoun", 120, Reader::sandbox},
     {"sandbox", "Sandbox: all four skills", 240, Reader::sandbox}}};

/// Null for any other name.
const ShippedSet* find_shipped_set(std::string_view name);
/// Each row's corrupted prompt differs in one word, and has the wrong word as its right answer. `position` names that
/// word.
PromptsPtr generate_prompts(const ShippedSet& set, int rows, int seed = 0);

/// `source` is a file, or the name of a shipped set.
PromptsPtr read_prompts(const std::string& source);

}  // namespace llmx::lab
