#pragma once

#include "core/families/model.hpp"

/// A model that is constructed and not trained, with weights small enough to check on paper. It puts the right form of
/// "to be" after a sentence such as "yesterday the cats near the dog".
namespace llmx::worked {

constexpr const char* kSource = "worked";
constexpr const char* kSentence = "yesterday the cats near the dog";

/// By id, which users' files hold. The first four are the only ones with a logit, and "???" stands for any other word.
constexpr std::array<std::string_view, 15> kWords = {"is",        "are",   "was", "were", "key", "keys", "dog", "dogs",
                                                     "yesterday", "today", "the", "near", "???", "cat",  "cats"};
constexpr TokenId kIs = 0, kAre = 1, kWas = 2, kWere = 3, kUnknown = 12;
constexpr TokenId kDog = 6, kDogs = 7, kYesterday = 8, kToday = 9, kCat = 13, kCats = 14;
constexpr std::array<TokenId, 6> kNouns = {kCat, kCats, kDog, kDogs, 4, 5};

/// Of a token's row. The last four gather the votes for the words of those names.
constexpr std::array<std::string_view, 8> kColumns = {"kind", "plural", "past", "place", "is", "are", "was", "were"};
constexpr Index kFirstVoteColumn = 4;
/// Of queries and keys, and of values and reports: four for each head. Those with no name are unused.
constexpr std::array<std::string_view, 8> kMatchColumns = {"noun", "early", "", "", "time", "", "", ""};
constexpr std::array<std::string_view, 8> kValueColumns = {"plural", "", "", "", "past", "", "", ""};

/// A larger weight could overflow the softmax's total, which the lesson prints.
constexpr float kLargestWeight = 99;

Config config();
/// As built, with the edits on top. Throws an Error for an edit of no such weight, or with too large a value.
Parameters parameters(const WeightEdits& edits = {});
Model make_model(const WeightEdits& edits = {});

struct Sentence {
  std::string text;
  TokenId answer;
};

/// The 32 of the form "TIME the NOUN near the NOUN", about cats and dogs.
std::vector<Sentence> sentences();

}  // namespace llmx::worked
