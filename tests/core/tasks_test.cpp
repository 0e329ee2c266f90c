// What the sandbox learns, of its language and of other tasks, and training a step at a time.
#include "core/lab/prompts/tasks.hpp"
#include "core/analysis/descent.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/families/worked_model.hpp"
#include "core/model/trace.hpp"
#include "core/sandbox/head_roles.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/own_task.hpp"
#include "core/sandbox/skills.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::sandbox;
using namespace llmx::testing;

TEST_SUITE_BEGIN("tasks");

namespace {

struct Teacher : Machine {
  Model taught(const Recipe& recipe) const { return train(recipe, make_curriculum(recipe.task, compute), compute); }
  float skill_of(const Model& model) const {
    return SkillTest(model, 200).score(*model.transformer, {}, compute).at(0);
  }
  Task from_file(const std::string& name, const std::string& contents) const {
    write_atomically(folder / name, contents);
    return lab::read_task((folder / name).string());
  }
  static Recipe briefly(const Task& task, int steps) {
    return {.heads = 2, .d_model = 32, .steps = steps, .task = task};
  }
};

std::string sentences_of_the_language(int count) {
  Random random(1);
  std::string text;
  for (int line = 0; line < count; ++line) text += generate_sentence(random, Split::training).text() + '\n';
  return text;
}

History history_of(const Model& model) { return model.sandbox.value_or(History()); }

}  // namespace

TEST_CASE_FIXTURE(Teacher, "at least nine seeds in ten learn every skill, and their heads' examples hold") {
  const Vocabulary vocabulary = make_vocabulary();
  const auto top_word = [&](const Model& model, const std::string& text, const Interventions& interventions = {}) {
    return best_token(make_trace(*model.transformer, {vocabulary.encode(text, false), interventions}, compute).logits);
  };
  const SkillTest test(vocabulary);
  int learned = 0;
  for (int seed = 100; seed < 110; ++seed) {
    CAPTURE(seed);
    const Model model = train({.seed = seed}, vocabulary, compute);
    learned += static_cast<int>(std::ranges::min(test.score(*model.transformer, {}, compute)) >= 0.95F);

    int shown = 0;
    for (const HeadRole& role : find_head_roles(*model.transformer, test, compute)) {
      Interventions muted;
      muted.set_gain(role.head, 0);
      for (const auto& example : role.demonstrations) {
        if (!example) continue;
        CHECK(top_word(model, example->text) == example->answer);
        CHECK(top_word(model, example->text, muted) == example->muted_answer);
        shown += static_cast<int>(example->answer != example->muted_answer);
      }
    }
    CHECK(shown >= 2);
  }
  CHECK(learned >= 9);
}

TEST_CASE_FIXTURE(Teacher, "two blocks learn to copy on nine seeds in ten, and one block does not") {
  Recipe recipe = usual_recipe({Task::Kind::copy});
  int learned = 0;
  for (recipe.seed = 100; recipe.seed < 110; ++recipe.seed)
    learned += static_cast<int>(skill_of(taught(recipe)) > 0.95F);
  CHECK(learned >= 9);
  recipe.layers = 1;
  CHECK(skill_of(taught(recipe)) < 0.6F);
}

TEST_CASE_FIXTURE(Teacher, "a training that is stopped and taken up again ends as one that never was") {
  const Recipe recipe = briefly({Task::Kind::chat}, 30);
  Trainer trainer(recipe, make_curriculum(recipe.task, compute), compute);
  std::stop_source stop;
  CHECK_THROWS_AS(trainer.run({pool, stop.get_token()},
                              [&](const Model& now) {
                                if (history_of(now).losses.size() == 11) stop.request_stop();
                              }),
                  Cancelled);
  trainer.stop_at(11);
  Recipe stopped = recipe;
  stopped.until = 11;
  CHECK(weights_hash(*trainer.run(compute).transformer, compute) ==
        weights_hash(*taught(stopped).transformer, compute));
  trainer.stop_at(0);
  CHECK(weights_hash(*trainer.run(compute).transformer, compute) == weights_hash(*taught(recipe).transformer, compute));
}

TEST_CASE_FIXTURE(Teacher, "a model of each task is saved whole, and scores the same without its text") {
  for (const Task& task : {Task{Task::Kind::extremes}, Task{Task::Kind::copy}, Task{Task::Kind::chat},
                           task_of_text("own", sentences_of_the_language(200)), lab::read_task("agreement")}) {
    CAPTURE(task.kind);
    const Model model = taught(briefly(task, 12));
    save_model(model, folder / "model");
    const Model opened = open_model((folder / "model").string(), {}, compute);
    CHECK(history_of(opened).recipe == history_of(model).recipe);
    CHECK(opened.vocabulary.begin_token == model.vocabulary.begin_token);
    CHECK(opened.vocabulary.end_tokens == model.vocabulary.end_tokens);
    CHECK(skill_of(opened) == skill_of(model));
    CHECK(largest_difference(history_of(opened).snapshots.back()->patterns[1],
                             history_of(model).snapshots.back()->patterns[1]) < 0.002F);
    CHECK(lab::unseen_prompts(opened)->table.rows.size() > 5);
  }
  const std::string record = read_bytes(folder / "model" / kRecordFile);
  Random random(3);
  for (int trial = 0; trial < 40; ++trial) {
    write_atomically(folder / "model" / kRecordFile, damage(record, random, record.size()), Durability::process);
    CHECK_NOTHROW(error_of([&] { skill_of(open_model((folder / "model").string(), {}, compute)); }));
  }
}

TEST_CASE_FIXTURE(Teacher, "a learned vocabulary spells any text, and no unseen passage is trained on") {
  Random random(5);
  const std::array<std::string_view, 9> pieces = {" ", "\n", "the", "é", "早", "🙂", "12", ".", "ab"};
  for (int trial = 0; trial < 5; ++trial) {
    std::string text = "x";
    while (text.size() < 3000) text += random.pick(pieces);
    const Curriculum curriculum = make_curriculum(task_of_text("own", text), compute);
    const std::string other = "Never seen: ünïcode 🎉" + text.substr(0, text.find("早", 50));
    CHECK(text_of(curriculum.vocabulary, curriculum.vocabulary.encode(other, true)) == other);
  }

  // Each number stands once, so one in a window of both kinds would be a leak.
  std::string numbers;
  for (int number = 10'000; number < 12'000; ++number) numbers += fmt::format("{} ", number);
  const Curriculum curriculum = make_curriculum(task_of_text("numbers", numbers), compute);
  std::string seen;
  for (int draw = 0; draw < 2000; ++draw)
    seen += curriculum.vocabulary.decode(curriculum.draw(random, Split::training).targets) + '|';
  for (const TrainingExample& window : curriculum.exam->examples) {
    const std::string text = curriculum.vocabulary.decode(window.targets);
    if (const std::size_t start = text.find(' '); start + 7 < text.size())
      CHECK(seen.find(text.substr(start, 7)) == std::string::npos);
  }
}

TEST_CASE_FIXTURE(Teacher, "a text that is too short, too large, repeated or only memorised is said to be so") {
  CHECK_REFUSED(from_file("short.txt", "The end."), "too short");
  CHECK_REFUSED(from_file("large.txt", std::string(kLongestText + 1, 'a')), "too large");
  CHECK_REFUSED(from_file("few.csv", "prompt,answer\na,b\n"), "too short");
  CHECK_REFUSED(lab::read_task("copying"), "extremes, copy");
  std::string chorus, noise;
  Random random(2);
  for (int line = 0; line < 200; ++line) chorus += "all work and no play\n";
  while (noise.size() < 2200) noise += random.chance(0.2F) ? ' ' : static_cast<char>('a' + random.below(26));
  CHECK(has_only_memorised(history_of(taught(briefly(from_file("chorus.txt", chorus), 5)))));
  CHECK(has_only_memorised(history_of(taught(briefly(from_file("noise.txt", noise), 150)))));
  const Model general = taught(briefly(from_file("varied.txt", sentences_of_the_language(1500)), 80));
  CHECK_FALSE(has_only_memorised(history_of(general)));
  CHECK(skill_of(general) > 2 * skills_of(general).at(0).chance);
}

TEST_CASE_FIXTURE(Teacher, "a text is the same task however it was saved, and the cache keeps it for other sizes") {
  const std::string text = sentences_of_the_language(40);
  std::string windows = "\xEF\xBB\xBF";
  for (const char each : text) windows += each == '\n' ? std::string("\u00A0 \r\n") : std::string(1, each);
  Task task = from_file("own.txt", text + "caf\u00E9");
  CHECK(task == from_file("windows.txt", windows + "cafe\u0301\r\n\r\n"));
  const ModelCache cache(folder / "cache");
  cache.load_or_train(briefly(task, 2), compute);
  task.contents = nullptr;
  CHECK(history_of(cache.load_or_train(briefly(task, 3), compute)).trained());
  CHECK_REFUSED(ModelCache(folder / "other").load_or_train(briefly(task, 3), compute),
                "\"own.txt\", which is not on this computer");
}

TEST_CASE_FIXTURE(Teacher, "the first gradient is report times error, and 60 steps bring every sentence past 90%") {
  const Run run = make_run({share(worked::make_model(start_of_descent())), {worked::kSentence}}, compute, nullptr);
  const Matrix built = worked::parameters().blocks[0].attention.output.weight;
  for (int seed = 0; seed < 10; ++seed) {
    CAPTURE(seed);
    const std::vector<DescentStep> steps = descend(run, {.steps = 60, .seed = seed}, compute);
    Matrix errors = Matrix::Zero(1, 8);
    errors.rightCols(4) << 0.25F, 0.25F, 0.25F, -0.75F;
    CHECK(largest_difference(steps[0].gradient, steps[0].reports.transpose().lazyProduct(errors)) < 1e-6F);
    CHECK(steps.back().least_chance > 0.9F);
    CHECK(largest_magnitude(steps.back().weights.rowwise().sum()) < 1e-5F);  // as the errors add up to 0
    CHECK(steps.back().weights.cwiseSign() == built);
  }
}

TEST_CASE_FIXTURE(Teacher, "a step on the last block gives the chances that its changed weights give") {
  const Run run =
      make_run({share(open_model(fixture("gpt2-tiny").string(), {}, compute)), {"the cat sat"}}, compute, nullptr);
  const LastStep step = step_last_projection(run, " on", compute);
  Parameters stepped = unpack(*run.model->transformer);
  stepped.blocks.back().attention.output.weight -= step.rates[1] * step.gradient;
  const Matrix chances = softmax_rows(make_trace(pack(run.config(), stepped), {run.trace.prompt}, compute).logits);
  CHECK(chances(0, step.answer) == doctest::Approx(step.chances(1, 0)).epsilon(1e-4).scale(0));
  CHECK(step.chances(1, 0) > step.chances(0, 0));
}

TEST_SUITE_END();
