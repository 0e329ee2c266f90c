#include "core/sandbox/extremes.hpp"

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox::extremes {
namespace {

// The question mark is token 0, each number is its own id, and the answers follow.
constexpr int kLargestNumber = 16;
constexpr TokenId kFirstAnswer = kLargestNumber + 1;
constexpr int kAnswers = kItems * kItems;
constexpr int kTestLists = 1000;
constexpr int kExamples = 24;
/// Raise it when the task or the training changes.
constexpr int kCacheVersion = 1;

List draw_list(Random& random, Split split) {
  for (;;) {
    List list{};
    for (int& number : list) {
      int fresh = 0;  // which every place that is still empty holds too
      while (contains(list, fresh)) fresh = 1 + random.below(kLargestNumber);
      number = fresh;
    }
    if (is_held_out(std::string(list.begin(), list.end())) == (split == Split::unseen)) return list;
  }
}

std::vector<List> unseen_lists(int count) {
  Random random(0);
  std::vector<List> lists(count);
  for (List& list : lists) list = draw_list(random, Split::unseen);
  return lists;
}

std::vector<TokenId> ids_of(const List& list) {
  std::vector<TokenId> ids(list.begin(), list.end());
  ids.push_back(0);
  return ids;
}

TrainingExample draw_example(Random& random, Split split) {
  const List list = draw_list(random, split);
  TrainingExample example{ids_of(list), std::vector<TokenId>(kItems + 1, kNoTarget)};
  example.targets.back() = kFirstAnswer + Answer::of(list).largest * kItems + Answer::of(list).smallest;
  return example;
}

Answer read_answer(const Matrix& logits, Index row) {
  const TokenId best = best_token(logits.block(row, kFirstAnswer, 1, kAnswers));
  return {best / kItems, best % kItems};
}

float measure_accuracy(const Transformer& model, const Compute& compute) {
  const std::vector<List> lists = unseen_lists(kTestLists);
  Batch batch;
  for (const List& list : lists) batch.add(ids_of(list));
  const Matrix logits = logits_of(model, forward(model, batch, {}, compute), compute.pool);
  int right = 0;
  for (int at = 0; at < kTestLists; ++at)
    right += static_cast<int>(read_answer(logits, batch.start(at) + kItems) == Answer::of(lists[at]));
  return static_cast<float>(right) / kTestLists;
}

Trial train_and_test(const Recipe& recipe, const Compute& compute) {
  Trial trial;
  std::shared_ptr<const Transformer> model;
  train_on(recipe, kFirstAnswer + kAnswers, draw_example, compute, [&](const auto& now, float loss) {
    model = now;
    trial.loss = loss;
  });
  trial.accuracy = measure_accuracy(*model, compute);
  for (const List& list : example_lists()) {
    const Trace trace = make_trace(*model, {ids_of(list)}, compute);
    Attempt& attempt = trial.attempts.emplace_back(read_answer(trace.logits, 0), Matrix(recipe.heads, kItems + 1));
    for (int head = 0; head < recipe.heads; ++head)
      attempt.attention.row(head) = trace.layers[0]->patterns[head].row(kItems);
  }
  return trial;
}

Json describe_trial(const Trial& trial) {
  Json json = {{"format_version", kCacheVersion}, {"accuracy", trial.accuracy}, {"loss", trial.loss}};
  for (const auto& [answer, attention] : trial.attempts) {
    json["attempts"].push_back({{"largest", answer.largest},
                                {"smallest", answer.smallest},
                                {"attention", std::vector(attention.data(), attention.data() + attention.size())}});
  }
  return json;
}

/// None if it is missing, damaged or of another version.
std::optional<Trial> read_trial(const fs::path& path, int heads) {
  try {
    const Json json = read_json_file(path);
    const Fields fields(json, path.string());
    fields.integer("format_version", kCacheVersion, kCacheVersion);
    Trial trial{fields.real("accuracy", 0, 1), fields.real("loss", 0, 1e9)};
    for (const Fields& attempt : fields.objects("attempts", "attempt", kExamples)) {
      const auto shares = attempt.get("attention").get<std::vector<float>>();
      if (std::ssize(shares) != Index{heads} * (kItems + 1)) return std::nullopt;
      trial.attempts.push_back({{attempt.integer("largest", 0, kItems - 1), attempt.integer("smallest", 0, kItems - 1)},
                                Eigen::Map<const Matrix>(shares.data(), heads, kItems + 1)});
    }
    return trial.attempts.size() == kExamples ? std::optional(trial) : std::nullopt;
  } catch (const Error&) {
    return std::nullopt;
  } catch (const Json::exception&) {
    return std::nullopt;
  }
}

Trial load_or_run(const Recipe& recipe, const fs::path& cache, const Compute& compute) {
  if (cache.empty()) return train_and_test(recipe, compute);
  const fs::path path = cache / fmt::format("extremes-{}.json", recipe.key());
  if (auto kept = read_trial(path, recipe.heads)) return *kept;
  Trial trial = train_and_test(recipe, compute);
  try {
    make_folders(cache);
    write_atomically(path, describe_trial(trial).dump());
  } catch (const Error&) {
    return trial;  // a read-only disk only means training again
  }
  return trial;
}

}  // namespace

Answer Answer::of(const List& list) {
  return {static_cast<int>(std::ranges::max_element(list) - list.begin()),
          static_cast<int>(std::ranges::min_element(list) - list.begin())};
}

Curriculum curriculum() {
  std::vector<std::string> words = {"?"};
  for (int number = 1; number <= kLargestNumber; ++number) words.push_back(std::to_string(number));
  for (int answer = 0; answer < kAnswers; ++answer)
    words.push_back(fmt::format("max{}min{}", answer / kItems + 1, answer % kItems + 1));
  return {vocabulary_of_words(words), draw_example, {ids_of(example_lists().front()), kItems + 1}, 1};
}

std::vector<List> example_lists() { return unseen_lists(kExamples); }

Comparison compare(const Request& request, const Compute& compute,
                   const std::function<void(const Comparison&)>& on_trial) {
  Comparison comparison{{request.recipe, request.recipe}};
  comparison.recipes[1].heads = 1;
  comparison.recipes[1].d_k = request.recipe.heads * request.recipe.d_k;
  for (const Recipe& recipe : comparison.recipes) recipe.check();
  for (int seed = 0; seed < request.seeds; ++seed) {
    for (std::size_t side = 0; side < 2; ++side) {
      if (on_trial) on_trial(comparison);
      Recipe recipe = comparison.recipes.at(side);
      recipe.seed += seed;
      comparison.trials.at(side).push_back(load_or_run(recipe, request.cache, compute));
    }
  }
  return comparison;
}

const Trial* Landscape::find(const Recipe& recipe) const {
  const auto found = std::ranges::find(trials, recipe, &std::pair<Recipe, Trial>::first);
  return found == trials.end() ? nullptr : &found->second;
}

void Landscape::add(const Comparison& comparison) {
  for (std::size_t side = 0; side < 2; ++side) {
    Recipe recipe = comparison.recipes.at(side);
    for (const Trial& trial : comparison.trials.at(side)) {
      if (find(recipe) == nullptr) trials.emplace_back(recipe, trial);
      ++recipe.seed;
    }
  }
}

Landscape survey(const std::vector<Recipe>& recipes, Landscape known, const fs::path& cache, const Compute& compute,
                 const std::function<void(Landscape)>& on_trial) {
  for (const Recipe& recipe : recipes) {
    if (known.find(recipe) != nullptr) continue;
    on_trial(known);
    known.trials.emplace_back(recipe, load_or_run(recipe, cache, compute));
  }
  return known;
}

}  // namespace llmx::sandbox::extremes
