#include "core/sandbox/comparison.hpp"

#include <numeric>

#include "core/model/trace.hpp"
#include "core/sandbox/largest_task.hpp"
#include "core/sandbox/skills.hpp"
#include "core/sandbox/vocabulary.hpp"

namespace llmx::sandbox {
namespace {

constexpr int kSnapshots = 20;
constexpr int kTestSize = 300;

struct Course {
  int vocabulary_size;
  std::vector<TokenId> example;
  DrawExample draw;
  std::function<std::vector<float>(const Transformer&, const Compute&)> score;
};

Course language_course(Comparison& comparison) {
  const Vocabulary vocabulary = make_vocabulary();
  const auto test = std::make_shared<const SkillTest>(vocabulary, kTestSize);
  const auto example = vocabulary.encode("yesterday , after the rain , Omar saw that the keys were wet so", false);
  for (const TokenId id : example) {
    const std::string text = vocabulary.token_text(id);
    comparison.example.push_back(text.substr(text.find_first_not_of(' ')));
  }
  for (const SkillInfo& skill : kSkills) {
    comparison.measures.emplace_back(skill.name);
    comparison.chances.push_back(skill.chance);
  }
  return {vocabulary_size(vocabulary), example, Curriculum(vocabulary).draw,
          [test](const Transformer& model, const Compute& compute) { return test->score(model, {}, compute); }};
}

Course largest_course(Comparison& comparison) {
  Random random(0);
  const std::vector<TokenId> example = largest::generate(random, Split::unseen).ids;
  for (const TokenId id : example) comparison.example.emplace_back(largest::word(id));
  comparison.measures = {"largest"};
  comparison.chances = {largest::kChance};
  return {largest::vocabulary_size(), example, largest::generate, [](const Transformer& model, const Compute& compute) {
            return std::vector{largest::accuracy(model, kTestSize, compute)};
          }};
}

Trial run_trial(const Recipe& recipe, const Course& course, const Compute& compute) {
  Trial trial;
  const auto look = [&](const Transformer& model) {
    trial.snapshots.push_back({static_cast<int>(trial.losses.size()), course.score(model, compute),
                               make_trace(model, {course.example}, compute).layers[0]->patterns});
  };
  look(initial_transformer(recipe, course.vocabulary_size, compute));
  train_on(recipe, course.vocabulary_size, course.draw, compute, [&](const auto& model, float loss) {
    trial.losses.push_back(loss);
    if (std::ssize(trial.losses) * kSnapshots >= std::ssize(trial.snapshots) * recipe.steps) look(*model);
  });
  return trial;
}

}  // namespace

std::vector<float> Comparison::final_scores(std::size_t side) const {
  std::vector<float> means;
  for (const Trial& trial : sides.at(side).trials) {
    const std::vector<float>& scores = trial.snapshots.back().scores;
    means.push_back(std::accumulate(scores.begin(), scores.end(), 0.0F) / scores.size());
  }
  return means;
}

Comparison compare(ComparisonKind kind, const Recipe& usual, const Compute& compute,
                   const std::function<void(const Comparison&)>& on_trial) {
  Recipe plainer = usual;
  if (kind == ComparisonKind::projection) {
    plainer.output_projection = false;
  } else {
    plainer.d_k = usual.heads * usual.d_k;
    plainer.heads = 1;
  }
  plainer.check();
  Comparison comparison{kind, {}, {}, {}, {Side{usual, {}}, Side{plainer, {}}}};
  const Course course = kind == ComparisonKind::largest ? largest_course(comparison) : language_course(comparison);
  for (int seed = 0; seed < kComparisonSeeds; ++seed) {
    for (Side& side : comparison.sides) {
      if (on_trial) on_trial(comparison);
      Recipe recipe = side.recipe;
      recipe.seed += seed;
      side.trials.push_back(run_trial(recipe, course, compute));
    }
  }
  return comparison;
}

Recipe recipe_to_compare(Recipe recipe) {
  recipe.output_projection = true;
  const bool fits = recipe.task.is_language() && recipe.until == 0 && recipe.heads > 1 && recipe.heads <= 8 &&
                    recipe.heads * recipe.d_k == recipe.d_model && recipe.d_model <= 128;
  return fits ? recipe : Recipe();
}

}  // namespace llmx::sandbox
