#pragma once

#include "core/model/weights.hpp"

/// An induction circuit that is constructed and not trained: two blocks, with one head each.
namespace llmx::copier {

/// By id. The first begins every text, since the first token can look only at itself.
constexpr std::array<std::string_view, 9> kLetters = {"•", "A", "B", "C", "D", "E", "F", "G", "H"};
constexpr int kLongest = 9;

/// The stream's columns: one for each letter, three times over, and then one for each place.
constexpr Index kOwn = 0, kBefore = kLetters.size(), kVotes = 2 * kBefore, kPlaces = 3 * kBefore;

/// The head of block 0 looks one place back, and writes that letter into the columns kBefore. The head of block 1 looks
/// for its own letter in those columns, and votes for the letter that it finds there.
Transformer make_transformer();

}  // namespace llmx::copier
