#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "core/math/random.hpp"

/// A tiny generated language in which four skills each need a look at a different word.
namespace llmx::sandbox {

constexpr int kSkillCount = 4;

struct SkillInfo {
  const char* name;
  const char* question;
  float chance;
};

constexpr std::array<SkillInfo, kSkillCount> kSkills = {{{"agreement", "was or were", 0.5F},
                                                         {"tense", "was or is", 0.5F},
                                                         {"cause", "wet, burnt, frozen or dusty", 0.25F},
                                                         {"pronoun", "he or she", 0.5F}}};

/// Where a sentence tests a skill.
struct Slot {
  int word = 0;                              // the word to predict
  std::vector<std::string_view> candidates;  // the choices, that word among them
};

struct Sentence {
  std::vector<std::string_view> words;
  std::array<Slot, kSkillCount> slots;

  /// The first `count` words.
  std::string text(std::size_t count = std::string::npos) const;
};

enum class Split : std::uint8_t { training, unseen };

/// A text decides its own split, so no seed ever trains on an unseen one.
constexpr bool is_held_out(std::string_view text) { return (stable_hash(text) >> 32U) % 8 == 0; }

Sentence generate_sentence(Random& random, Split split);

/// Words that can stand in each other's place.
struct WordClass {
  std::string_view name;
  std::vector<std::string_view> words;
};

std::vector<WordClass> word_classes();

constexpr int kLongestSentence = 28;

}  // namespace llmx::sandbox
