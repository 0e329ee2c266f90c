#include "core/lab/prompt_sets.hpp"

#include <fmt/format.h>
#include "core/error.hpp"
#include "core/io/text_file.hpp"
#include "core/sandbox/language.hpp"

namespace llmx::lab {
namespace {

struct Pair {
  std::string prompt, answer, wrong, corrupted, position;
};

// Common words, which most vocabularies hold whole.
constexpr std::array kMen = {"John", "Tom", "James", "David", "Paul", "Mark", "Peter", "Daniel", "Michael", "Robert"};
constexpr std::array kWomen = {"Mary", "Anna", "Sarah", "Laura", "Alice", "Emma", "Kate", "Lisa", "Rachel", "Jane"};
constexpr std::array kNouns = {"key",    "book",    "door",   "letter", "picture", "table", "road", "farmer",
                               "doctor", "student", "window", "horse",  "river",   "song",  "ship", "bird"};

/// Different ones.
template <std::size_t Count>
std::vector<std::string> draw(Random& random, const std::array<const char*, Count>& words, std::size_t count) {
  std::vector<std::string> drawn;
  while (drawn.size() < count) {
    if (const char* word = random.pick(words); std::ranges::count(drawn, word) == 0) drawn.emplace_back(word);
  }
  return drawn;
}

std::pair<std::string, std::string> man_and_woman(Random& random) { return {random.pick(kMen), random.pick(kWomen)}; }

Pair indirect_object(Random& random) {
  auto [giver, receiver] = man_and_woman(random);
  if (random.chance(0.5F)) std::swap(giver, receiver);
  const std::string both = random.chance(0.5F) ? giver + " and " + receiver : receiver + " and " + giver;
  const char* opening = random.pick(std::array{"When", "After"});
  const char* place = random.pick(std::array{"store", "park", "school", "station", "beach", "office"});
  const char* thing = random.pick(std::array{"book", "ball", "drink", "ring", "letter", "bag"});
  const auto say = [&](const std::string& subject) {
    return fmt::format("{} {} went to the {}, {} gave a {} to", opening, both, place, subject, thing);
  };
  return {say(giver), receiver, giver, say(receiver), giver};
}

Pair agreement(Random& random) {
  const std::vector<std::string> nouns = draw(random, kNouns, 2);
  const bool plural = random.chance(0.5F);
  const char* place = random.pick(std::array{"near", "behind", "beside"});
  const auto say = [&](bool many) {
    return fmt::format("The {}{} {} the {}{}", nouns[0], many ? "s" : "", place, nouns[1], plural ? "" : "s");
  };
  return {say(plural), plural ? "are" : "is", plural ? "is" : "are", say(!plural), nouns[0] + (plural ? "s" : "")};
}

Pair pronoun(Random& random) {
  auto [name, other] = man_and_woman(random);
  const bool is_woman = random.chance(0.5F);
  if (is_woman) std::swap(name, other);
  const char* deed =
      random.pick(std::array{"stayed at home because", "was late for work because", "went to bed early because",
                             "missed the train, so", "laughed out loud when"});
  return {fmt::format("Yesterday {} {}", name, deed), is_woman ? "she" : "he", is_woman ? "he" : "she",
          fmt::format("Yesterday {} {}", other, deed), name};
}

Pair induction(Random& random) {
  const std::vector<std::string> words = draw(random, kNouns, 8);
  const auto say = [&](const std::string& follower) {
    return fmt::format("Words: {0} {1} {2} {3} {4} {5} {6} {0} {1} {2}", words[0], words[1], words[2], follower,
                       words[4], words[5], words[6]);
  };
  return {say(words[3]), words[3], words[7], say(words[7]), words[3]};
}

Pair masked_agreement(Random& random) {
  Pair pair = agreement(random);
  const char* ending = random.pick(std::array{" [MASK] very old.", " [MASK] not there now.", " [MASK] still here."});
  pair.prompt += ending;
  pair.corrupted += ending;
  return pair;
}

Pair sentiment(Random& random) {
  const std::array words = {random.pick(std::array{"wonderful", "brilliant", "delightful", "excellent", "charming"}),
                            random.pick(std::array{"terrible", "boring", "awful", "dull", "dreadful"})};
  const std::array labels = {"positive", "negative"};
  const char* thing = random.pick(std::array{"film", "book", "meal", "concert", "hotel", "play"});
  const char* opening = random.pick(std::array{"I thought that the", "Last night the", "In the end the"});
  const int own = random.below(2);
  const auto say = [&](int side) { return fmt::format("{} {} was {}.", opening, thing, words.at(side)); };
  return {say(own), labels.at(own), labels.at(1 - own), say(1 - own), words.at(own)};
}

/// A German article depends on its noun, which the decoder has not written yet.
Pair german_article(Random& random) {
  constexpr std::array kArticles = {"Der", "Die", "Das"};
  constexpr std::array<std::array<const char*, 4>, 3> kByGender = {{{"dog", "table", "garden", "train"},
                                                                    {"door", "city", "school", "street"},
                                                                    {"house", "book", "child", "window"}}};
  const int own = random.below(3);
  const int other = (own + 1 + random.below(2)) % 3;
  const char* noun = random.pick(kByGender.at(own));
  const char* quality = random.pick(std::array{"small", "old", "beautiful", "new"});
  const auto say = [&](const char* thing) {
    return fmt::format("translate English to German: The {} is {}.", thing, quality);
  };
  return {say(noun), kArticles.at(own), kArticles.at(other), say(random.pick(kByGender.at(other))), noun};
}

/// The sandbox's word lists keep one kind in each half, so half a list further on is the same word's opposite.
Pair sandbox_skill(Random& random, int skill) {
  sandbox::Sentence sentence = sandbox::generate_sentence(random, sandbox::Split::unseen);
  const sandbox::Slot slot = sentence.slots.at(skill);
  const std::vector<sandbox::WordClass> classes = sandbox::word_classes();
  const auto& cues =
      std::ranges::find(classes, std::array{"things", "times", "events", "names"}.at(skill), &sandbox::WordClass::name)
          ->words;
  const auto opposite = [](const std::vector<std::string_view>& words, std::string_view word) {
    return words[(std::ranges::find(words, word) - words.begin() + words.size() / 2) % words.size()];
  };
  std::string_view& cue = *std::ranges::find_first_of(sentence.words, cues);
  Pair pair{sentence.text(slot.word), std::string(sentence.words[slot.word]),
            std::string(opposite(slot.candidates, sentence.words[slot.word])), "", std::string(cue)};
  cue = opposite(cues, cue);
  pair.corrupted = sentence.text(slot.word);
  return pair;
}

}  // namespace

Reader reader_of(const Model& model) {
  const Config& config = model.config();
  if (model.sandbox) return Reader::sandbox;
  if (config.has_encoder()) return Reader::translator;
  if (config.output == Output::masked_token) return Reader::mask_filler;
  return config.causal ? Reader::decoder : Reader::classifier;
}

const ShippedSet* find_shipped_set(std::string_view name) {
  const auto* found = std::ranges::find(kShippedSets, name, &ShippedSet::name);
  return found == kShippedSets.end() ? nullptr : found;
}

PromptsPtr generate_prompts(const ShippedSet& set, int rows, int seed) {
  constexpr std::array kMakers = {indirect_object,  agreement, pronoun,       induction,
                                  masked_agreement, sentiment, german_article};
  const auto kind = static_cast<int>(find_shipped_set(set.name) - kShippedSets.data());
  const int skill = kind - static_cast<int>(kMakers.size());
  Random random(seed, stable_hash(set.name));
  Table table{{"prompt", "answer", "wrong", "corrupted", "position"}, {}};
  for (int row = 0; row < rows; ++row) {
    Pair pair = skill < 0 ? kMakers.at(kind)(random)
                          : sandbox_skill(random, skill < sandbox::kSkillCount ? skill : row % sandbox::kSkillCount);
    table.rows.push_back({pair.prompt, pair.answer, pair.wrong, pair.corrupted, pair.position});
  }
  return std::make_shared<const PromptSet>(PromptSet{set.name, std::move(table)});
}

PromptsPtr read_prompts(const std::string& source) {
  if (const ShippedSet* set = find_shipped_set(source); set != nullptr && !is_file(source))
    return generate_prompts(*set, set->rows);
  const std::string path = source == "-" ? "/dev/stdin" : source;
  return std::make_shared<const PromptSet>(PromptSet{
      fs::path(source).filename().string(), parse_table(read_text_file(path, kTableFileLimit), source, "prompt")});
}

}  // namespace llmx::lab
