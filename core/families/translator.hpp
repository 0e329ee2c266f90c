#pragma once

#include "core/model/weights.hpp"

/// An encoder and a decoder that are constructed and not trained. They put "the black cat sleeps" into French.
namespace llmx::translator {

/// In the order in which French has them.
enum class Part : std::uint8_t { start, article, noun, adjective, verb };

struct Word {
  std::string_view english, french;
  Part part;
};
/// A word has the same id in both languages.
constexpr std::array<Word, 9> kWords = {{{"•", "•", Part::start},
                                         {"the", "le", Part::article},
                                         {"cat", "chat", Part::noun},
                                         {"dog", "chien", Part::noun},
                                         {"black", "noir", Part::adjective},
                                         {"white", "blanc", Part::adjective},
                                         {"grey", "gris", Part::adjective},
                                         {"sleeps", "dort", Part::verb},
                                         {"eats", "mange", Part::verb}}};
constexpr int kCrossLayer = 2;

/// Only its cross-attention does anything: the last French word asks for the part of speech that comes next, and votes
/// for the English word that has it.
Transformer make_transformer();

}  // namespace llmx::translator
