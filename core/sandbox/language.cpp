#include "core/sandbox/language.hpp"

#include <algorithm>

namespace llmx::sandbox {
namespace {

template <std::size_t Count>
using Words = std::array<std::string_view, Count>;

// In each list the first half is one kind and the second half the other.
constexpr Words<12> kNames = {"Omar", "Ben",   "Carlos", "David", "Ivan", "Tom",
                              "Anna", "Maria", "Priya",  "Sofia", "Mei",  "Emma"};
constexpr Words<2> kPronouns = {"he", "she"};
constexpr Words<16> kThings = {"book",  "key",  "box",   "bag",  "chair",  "coat",  "rope",  "basket",
                               "books", "keys", "boxes", "bags", "chairs", "coats", "ropes", "baskets"};
constexpr Words<4> kTimes = {"yesterday", "recently", "today", "tonight"};
constexpr Words<4> kBe = {"was", "were", "is", "are"};

// Two events for each state.
constexpr Words<8> kEvents = {"rain", "flood", "fire", "blaze", "frost", "blizzard", "sandstorm", "drought"};
constexpr Words<4> kStates = {"wet", "burnt", "frozen", "dusty"};

constexpr Words<3> kEventAdjectives = {"long", "terrible", "sudden"};
constexpr Words<6> kAdjectives = {"old", "new", "small", "big", "red", "green"};
constexpr Words<3> kPlaces = {"behind", "beside", "near"};
constexpr Words<2> kAdverbs = {"finally", "quickly"};
constexpr Words<3> kVerbs = {"noticed", "saw", "found"};
constexpr Words<4> kEndings = {"left", "sighed", "frowned", "complained"};
constexpr Words<6> kGlue = {"after", "the", "that", "so", ",", "."};

template <std::size_t Count>
int half_of(const Words<Count>& /*words*/, int index) {
  return index < static_cast<int>(Count / 2) ? 0 : 1;
}

Sentence compose(Random& random) {
  Sentence sentence;
  auto& words = sentence.words;
  const auto say = [&](std::initializer_list<std::string_view> more) { words.insert(words.end(), more); };
  const auto maybe_say = [&](float chance, const auto& choices) {
    if (random.chance(chance)) words.push_back(random.pick(choices));
  };
  const auto here = [&] { return static_cast<int>(words.size()); };

  const int event = random.below(kEvents.size());
  const int time = random.below(kTimes.size());
  const int name = random.below(kNames.size());

  const bool time_first = random.chance(0.5F);
  if (time_first) say({kTimes.at(time), ","});
  say({"after", "the"});
  maybe_say(0.3F, kEventAdjectives);
  say({kEvents.at(event), ","});
  if (!time_first) say({kTimes.at(time), ","});
  say({kNames.at(name)});
  maybe_say(0.25F, kAdverbs);
  say({random.pick(kVerbs), "that"});

  // The subject, and then up to two other things that say where it is.
  constexpr int kKinds = kThings.size() / 2;
  constexpr std::array kPhraseCounts = {0, 1, 1, 1, 2};
  std::vector<int> things;
  for (const int count = 1 + random.pick(kPhraseCounts); std::ssize(things) < count;) {
    const int thing = random.below(kThings.size());
    if (std::ranges::any_of(things, [&](int other) { return other % kKinds == thing % kKinds; })) continue;
    if (!things.empty()) say({random.pick(kPlaces)});
    say({"the"});
    maybe_say(0.3F, kAdjectives);
    say({kThings.at(thing)});
    things.push_back(thing);
  }

  const int number = half_of(kThings, things.front());
  const int tense = 2 * half_of(kTimes, time);
  sentence.slots[0] = {here(), {kBe.at(tense), kBe.at(tense + 1)}};
  sentence.slots[1] = {here(), {kBe.at(number), kBe.at(2 + number)}};
  say({kBe.at(tense + number)});
  sentence.slots[2] = {here(), {kStates.begin(), kStates.end()}};
  say({kStates.at(event / 2), "so"});
  sentence.slots[3] = {here(), {kPronouns.begin(), kPronouns.end()}};
  say({kPronouns.at(half_of(kNames, name)), random.pick(kEndings), "."});
  return sentence;
}

}  // namespace

std::string Sentence::text(std::size_t count) const {
  std::string together;
  for (const std::string_view word : first_few(words, count)) {
    together.append(together.empty() ? "" : " ").append(word);
  }
  return together;
}

Sentence generate_sentence(Random& random, Split split) {
  for (;;) {
    Sentence sentence = compose(random);
    // The ending is left out, or training could see all that an unseen sentence is tested on.
    if (is_held_out(sentence.text(sentence.slots[0].word)) == (split == Split::unseen)) return sentence;
  }
}

std::vector<WordClass> word_classes() {
  const auto named = [](std::string_view name, const auto& words) {
    return WordClass{name, {words.begin(), words.end()}};
  };
  return {
      named("names", kNames),       named("things", kThings),         named("events", kEvents),
      named("times", kTimes),       named("was, were, is, are", kBe), named("states", kStates),
      named("pronouns", kPronouns), named("adjectives", kAdjectives), named("adjectives for events", kEventAdjectives),
      named("places", kPlaces),     named("adverbs", kAdverbs),       named("verbs", kVerbs),
      named("endings", kEndings),   named("small words", kGlue)};
}

}  // namespace llmx::sandbox
