#include "core/sandbox/largest_task.hpp"

#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/sandbox/loss.hpp"

namespace llmx::sandbox::largest {
namespace {

constexpr std::array<std::string_view, 23> kWords = {"<s>", "largest?", "first", "second",   "third",  //
                                                     "ant", "bee",      "mouse", "rat",      "cat",   "fox", "dog",
                                                     "pig", "horse",    "rhino", "elephant", "whale",  // by size
                                                     "a",   "the",      "and",   "then",     "one",   "also"};
constexpr TokenId kQuestion = 1;
constexpr TokenId kFirstAnswer = 2;
constexpr TokenId kFirstAnimal = 5;
constexpr TokenId kFirstFiller = 17;
constexpr int kPlacesPerAnimal = 4;

TrainingExample compose(Random& random) {
  std::vector<TokenId> animals;
  while (animals.size() < 3) {
    const TokenId animal = kFirstAnimal + random.below(kFirstFiller - kFirstAnimal);
    if (!contains(animals, animal)) animals.push_back(animal);
  }
  TrainingExample line{{0}, {}};
  for (const TokenId animal : animals) {
    const int place = random.below(kPlacesPerAnimal);
    for (int i = 0; i < kPlacesPerAnimal; ++i) {
      line.ids.push_back(i == place ? animal : kFirstFiller + random.below(vocabulary_size() - kFirstFiller));
    }
  }
  line.ids.push_back(kQuestion);
  line.targets.assign(line.ids.size(), kNoTarget);
  line.targets.back() = kFirstAnswer + static_cast<TokenId>(std::ranges::max_element(animals) - animals.begin());
  return line;
}

}  // namespace

int vocabulary_size() { return kWords.size(); }

std::string_view word(TokenId id) { return kWords.at(id); }

TrainingExample generate(Random& random, Split split) {
  for (;;) {
    TrainingExample line = compose(random);
    if (is_held_out(std::string(line.ids.begin(), line.ids.end())) == (split == Split::unseen)) return line;
  }
}

float accuracy(const Transformer& model, int lines, const Compute& compute) {
  Random random(0);
  Batch batch;
  std::vector<TokenId> answers;
  for (int i = 0; i < lines; ++i) {
    const TrainingExample line = generate(random, Split::unseen);
    batch.add(line.ids);
    answers.push_back(line.targets.back());
  }
  const Matrix logits = logits_of(model, forward(model, batch, {}, compute), compute.pool);
  int correct = 0;
  for (int i = 0; i < lines; ++i) {
    const Index last = batch.start(i) + batch.length(i) - 1;
    correct += static_cast<int>(kFirstAnswer + best_token(logits.block(last, kFirstAnswer, 1, 3)) == answers[i]);
  }
  return static_cast<float>(correct) / static_cast<float>(lines);
}

}  // namespace llmx::sandbox::largest
