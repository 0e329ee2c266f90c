// The shipped sets. prompt_files.cpp reads people's own.
#include "core/lab/prompts/prompt_sets.hpp"

#include <fmt/format.h>

#include "core/base/json.hpp"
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
    if (const char* word = random.pick(words); !contains(drawn, word)) drawn.emplace_back(word);
  }
  return drawn;
}

std::pair<std::string, std::string> man_and_woman(Random& random) { return {random.pick(kMen), random.pick(kWomen)}; }

/// Two people go somewhere, and `subject` gives something.
Pair gift(Random& random, const std::string& giver, const std::string& receiver, const std::string& subject) {
  const std::string both = random.chance(0.5F) ? giver + " and " + receiver : receiver + " and " + giver;
  const char* opening = random.pick(std::array{"When", "After"});
  const char* place = random.pick(std::array{"store", "park", "school", "station", "beach", "office"});
  const char* thing = random.pick(std::array{"book", "ball", "drink", "ring", "letter", "bag"});
  const auto say = [&](const std::string& who) {
    return fmt::format("{} {} went to the {}, {} gave a {} to", opening, both, place, who, thing);
  };
  return {say(subject), receiver, giver, say(receiver), subject};
}

Pair indirect_object(Random& random) {
  auto [giver, receiver] = man_and_woman(random);
  if (random.chance(0.5F)) std::swap(giver, receiver);
  return gift(random, giver, receiver, giver);
}

/// The same sentences with no name twice, so that nothing tells which of the first two comes next.
Pair three_names(Random& random) {
  std::array<const char*, kMen.size() + kWomen.size()> everyone{};
  std::ranges::copy(kWomen, std::ranges::copy(kMen, everyone.begin()).out);
  const std::vector<std::string> names = draw(random, everyone, 3);
  return gift(random, names[0], names[1], names[2]);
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

/// The verdict is negated, or stands beside its opposite, so that no one word gives the label away.
Pair mixed_review(Random& random) {
  const std::array words = {random.pick(std::array{"good", "clever", "moving", "fresh", "funny", "gripping"}),
                            random.pick(std::array{"bad", "clumsy", "slow", "stale", "silly", "tedious"})};
  const std::array labels = {"positive", "negative"};
  const char* part = random.pick(std::array{"plot", "acting", "music", "opening", "dialogue"});
  const char* whole = random.pick(std::array{"film", "play", "show", "series"});
  const int form = random.below(4);
  const int own = random.below(2);
  const auto say = [&](int side) {
    const char* verdict = words.at(side);
    const char* opposite = words.at(1 - side);
    return std::array{fmt::format("The {} was {}, but the {} is {}.", part, opposite, whole, verdict),
                      fmt::format("The {} is {}, although the {} was {}.", whole, verdict, part, opposite),
                      fmt::format("I expected a {} {}, and it was {}.", opposite, whole, verdict),
                      fmt::format("The {} of this {} is not {} at all.", part, whole, opposite)}
        .at(form);
  };
  return {say(own), labels.at(own), labels.at(1 - own), say(1 - own), words.at(form == 3 ? 1 - own : own)};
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

/// GPT-2 reads most years of these centuries as the century and two more digits. For the others, the prompt's last
/// token would not be a token of the whole year.
bool is_two_tokens(int year) {
  const bool splits_otherwise = (year >= 1302 && year <= 1309) || (year >= 1502 && year <= 1509);
  return year % 100 != 0 && year != 1280 && year != 1440 && !splits_otherwise;
}

/// After Hanna, Liu and Variengien, "How does GPT-2 compute greater-than?": every later year is right.
Pair greater_than(Random& random) {
  const char* event =
      random.pick(std::array{"war", "siege", "voyage", "dispute", "reign", "famine", "truce", "alliance", "rebellion",
                             "occupation", "feud", "journey", "expedition", "trial", "drought", "marriage"});
  const int century = 12 + random.below(6);
  int start = 0;
  while (!is_two_tokens(100 * century + start)) start = 2 + random.below(97);
  Json later = Json::array();
  Json others = Json::array();
  for (int year = 0; year < 100; ++year) {
    if (is_two_tokens(100 * century + year)) (year > start ? later : others).push_back(fmt::format("{:02}", year));
  }
  const auto say = [&](int year) {
    return fmt::format("The {0} lasted from the year {1}{2:02} to the year {1}", event, century, year);
  };
  // The position is that of the first year's last two digits.
  return {say(start), later.dump(), others.dump(), say(1), "-5"};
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

ModelKind reader_of(const Model& model) {
  const Config& config = model.config();
  if (model.sandbox) return ModelKind::sandbox;
  if (config.has_encoder()) return ModelKind::translator;
  if (config.output == Output::masked_token) return ModelKind::mask_filler;
  return config.has_decoder() ? ModelKind::decoder : ModelKind::classifier;
}

const ShippedSet* find_shipped_set(std::string_view name) {
  const auto found = std::ranges::find(kShippedSets, name, &ShippedSet::name);
  return found == kShippedSets.end() ? nullptr : &*found;
}

PromptsPtr generate_prompts(const ShippedSet& set, int rows, int seed) {
  if (set.name == std::string_view("facts")) {  // which cannot be made up
    Table table = parse_table(text_file("facts.csv"), set.name, "prompt");
    table.rows.resize(std::min<std::size_t>(rows, table.rows.size()));
    table.lines.clear();
    return share(PromptSet{.name = set.name, .table = std::move(table)});
  }
  const std::map<std::string_view, Pair (*)(Random&)> makers = {
      {"ioi", indirect_object},      {"ioi-abc", three_names},  {"agreement", agreement},
      {"pronouns", pronoun},         {"induction", induction},  {"masked-agreement", masked_agreement},
      {"sentiment", sentiment},      {"reviews", mixed_review}, {"articles", german_article},
      {"greater-than", greater_than}};
  // The sandbox's sets are listed in the order of its skills, and then the one with all of them.
  const auto skill = static_cast<int>(find_shipped_set(set.name) - find_shipped_set("sandbox-agreement"));
  Random random(seed, stable_hash(set.name));
  Table table{{"prompt", "answer", "wrong", "corrupted", "position"}, {}};
  for (int row = 0; row < rows; ++row) {
    const Pair pair = set.reader == ModelKind::sandbox
                          ? sandbox_skill(random, skill < sandbox::kSkillCount ? skill : row % sandbox::kSkillCount)
                          : makers.at(set.name)(random);
    table.rows.push_back({pair.prompt, pair.answer, pair.wrong, pair.corrupted, pair.position});
  }
  return share(PromptSet{.name = set.name, .table = std::move(table), .join = set.join});
}

}  // namespace llmx::lab
