#include "core/sandbox/chat_task.hpp"

#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox::chatting {
namespace {

struct Fact {
  static Fact any(Random& random) { return {&random.pick(kAnimals), random.chance(0.5F)}; }

  const char* verb() const { return is_sound ? "say" : "eat"; }
  const char* object() const { return is_sound ? animal->says : animal->eats; }
  std::string question() const { return fmt::format("what do {} {} ?", animal->name, verb()); }
  std::string statement() const { return fmt::format("{} {} {} .", animal->name, verb(), object()); }

  const Animal* animal;
  bool is_sound;
};

Conversation any_conversation(Random& random) {
  // Two of the manners are asked for in as many words, so that a place in the text does not tell them apart.
  const std::string manner = random.pick(std::array{"", "be kind", "be brief"});
  Conversation turns;
  if (!manner.empty()) turns.push_back({"system", manner});
  Fact fact = Fact::any(random);
  const auto exchange = [&](const std::string& question) {
    turns.push_back({"user", question});
    turns.push_back(
        {"assistant", manner == "be brief" ? fmt::format("{} .", fact.object()) : "gladly ! " + fact.statement()});
  };
  exchange(fact.question());
  if (random.chance(0.25F)) return turns;
  fact.animal = &random.pick(kAnimals);
  exchange(fmt::format("and {} ?", fact.animal->name));
  return turns;
}

}  // namespace

std::string plain_page(Random& random, bool asks) {
  std::string text;
  for (int line = 0; line < 4; ++line)
    text += (asks ? Fact::any(random).question() : Fact::any(random).statement()) + ' ';
  return text;
}

std::string as_one_text(const Conversation& conversation) {
  std::vector<std::string> turns = mapped(
      conversation, [](const Turn& turn) { return fmt::format("<{}> {} {}", turn.role, turn.content, kEndMarker); });
  if (conversation.back().role != "assistant") turns.emplace_back("<assistant>");
  return joined(turns, " ");
}

Curriculum curriculum() {
  std::vector<std::string> words = {"<system>", "<user>", "<assistant>", kEndMarker, "what",   "do", "and", "say",
                                    "eat",      "be",     "kind",        "brief",    "gladly", "?",  "!",   "."};
  for (const Animal& animal : kAnimals) append(words, {animal.name, animal.says, animal.eats});
  const Vocabulary vocabulary = vocabulary_of_words(words);
  // Far quicker than the tokenizer, for a text that has nothing but these words.
  const auto read = [words](const std::string& text) {
    std::vector<TokenId> ids;
    for (std::size_t start = 0, end = 0; start < text.size(); start = end + 1) {
      end = std::min(text.size(), text.find(' ', start));
      ids.push_back(static_cast<TokenId>(std::ranges::find(words, text.substr(start, end - start)) - words.begin()));
    }
    return ids;
  };
  const auto draw = [read](Random& random, Split split) {
    for (;;) {
      const std::string text = as_one_text(any_conversation(random));
      if (is_held_out(text) == (split == Split::unseen)) return predicting_each(read(text));
    }
  };
  const std::vector<TokenId> example = read(as_one_text({{"user", "what do cows say ?"}}));
  Curriculum chat{vocabulary, draw, {example, static_cast<int>(example.size())}, 8};
  chat.pretraining = [read](Random& random, Split) {
    return predicting_each(read(plain_page(random, random.chance(0.5F))));
  };
  return chat;
}

}  // namespace llmx::sandbox::chatting
