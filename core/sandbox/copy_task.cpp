#include "core/sandbox/copy_task.hpp"

#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox::copying {
namespace {

constexpr std::string_view kAlphabet = "abcdefghijklmnopqrstuvwxyz234567";
constexpr int kShortestRun = 5, kLongestRun = 12;

TrainingExample draw_run(Random& random, Split split) {
  std::vector<TokenId> run;
  while (run.empty() || is_held_out(std::string(run.begin(), run.end())) != (split == Split::unseen)) {
    run.clear();
    for (const int length = kShortestRun + random.below(kLongestRun - kShortestRun + 1); std::ssize(run) < length;) {
      if (const TokenId symbol = random.below(kSymbols); !contains(run, symbol)) run.push_back(symbol);
    }
  }
  TrainingExample example;
  for (std::size_t at = 0; at < kLength; ++at) {
    example.ids.push_back(run[at % run.size()]);
    // Nothing can be known until a symbol has come for the second time.
    example.targets.push_back(at < run.size() ? kNoTarget : run[(at + 1) % run.size()]);
  }
  return example;
}

}  // namespace

Curriculum curriculum() {
  const Vocabulary vocabulary =
      vocabulary_of_words(mapped(kAlphabet, [](char symbol) { return std::string(1, symbol); }));
  return {vocabulary, draw_run, {vocabulary.encode("k d t m r a k d t m r", false), 7}, 5};
}

TrainingExample first_repeat(TrainingExample example) {
  const auto run = static_cast<std::size_t>(std::ranges::count(example.targets, kNoTarget));
  example.ids.resize(2 * run - 1);
  example.targets.resize(2 * run - 1);
  return example;
}

float previous_token_share(const Matrix& pattern) { return pattern.rows() > 1 ? pattern.diagonal(-1).mean() : 0; }

float induction_share(const Matrix& pattern, std::span<const TokenId> ids) {
  float sum = 0;
  int repeats = 0;
  for (Index query = 1; query < pattern.rows(); ++query) {
    repeats += static_cast<int>(contains(ids.first(query), ids[query]));
    for (Index copy = 0; copy < query; ++copy) sum += ids[copy] == ids[query] ? pattern(query, copy + 1) : 0;
  }
  return sum / std::max(1, repeats);
}

}  // namespace llmx::sandbox::copying
