#pragma once

#include "core/sandbox/curriculum.hpp"

/// A chat model in miniature. It first learns from plain text, which has facts about animals and lists of questions,
/// and then from conversations, in which it answers kindly or, if it is told to, briefly.
namespace llmx::sandbox::chatting {

struct Animal {
  const char *name, *says, *eats;
};
constexpr std::array<Animal, 8> kAnimals = {{{"cows", "moo", "grass"},
                                             {"dogs", "woof", "bones"},
                                             {"cats", "meow", "fish"},
                                             {"ducks", "quack", "seeds"},
                                             {"bees", "buzz", "pollen"},
                                             {"sheep", "baa", "hay"},
                                             {"frogs", "croak", "flies"},
                                             {"lions", "roar", "meat"}}};

Curriculum curriculum();

/// One page of the plain text: four facts, or four questions.
std::string plain_page(Random& random, bool asks);

/// Its template. The assistant's turn is left open, unless that came last.
std::string as_one_text(const Conversation& conversation);

}  // namespace llmx::sandbox::chatting
