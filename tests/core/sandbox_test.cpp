#include <set>

#include "core/analysis/deciding_heads.hpp"
#include "core/families/model.hpp"
#include "core/families/open_model.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/model/trace.hpp"
#include "core/sandbox/loss.hpp"
#include "core/sandbox/model_cache.hpp"
#include "core/sandbox/skills.hpp"
#include "core/sandbox/training.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::sandbox;
using namespace llmx::testing;

TEST_SUITE_BEGIN("sandbox");

namespace {

struct Sandbox : Machine {
  Vocabulary vocabulary = make_vocabulary();
  Recipe quick{.heads = 3, .d_model = 10, .d_k = 5, .layers = 2, .steps = 6};

  Matrix logits(const Model& model, const std::string& text, const Interventions& interventions = {}) const {
    return make_trace(*model.transformer, {model.vocabulary.encode(text, false), interventions}, compute).logits;
  }
};

}  // namespace

TEST_CASE_FIXTURE(Machine, "the backward pass equals numerical gradients") {
  Config config{.layers = std::vector<LayerConfig>(2),
                .d_model = 6,
                .heads = 2,
                .d_k = 4,
                .d_ff = 9,
                .vocabulary = 7,
                .context = 5};
  Penalty penalty;
  SUBCASE("with an output projection that is not square") {}
  SUBCASE("with a penalty on a head") { penalty = {{1, 1}, 0.05F, 0.03F}; }
  SUBCASE("with every part that a layer can have") {
    config.layers[0] = {.window = 2,
                        .rotation = Rotation(),
                        .head_norms = true,
                        .score_cap = 0.5F,
                        .qkv_bias = false,
                        .gated = true,
                        .norms_output = true};
    config.layers[1] = {
        .rotation = Rotation{.base = 5}, .norm = NormPlace::none, .norms_output = true, .parallel = true};
    config.heads_per_key = 2;
    config.rms_norm = config.tied_embeddings = true;
  }
  SUBCASE("with none") {
    config.d_k = 3;
    config.output_projection = false;
  }
  Batch batch(std::vector<TokenId>{1, 4, 4, 0, 6});
  batch.add(std::vector<TokenId>{2, 5});
  const std::vector<TokenId> targets = {4, 4, kNoTarget, 6, 3, 5, 0};
  Parameters parameters = random_parameters(config, 9);
  const auto run = [&] { return loss_and_gradient(pack(config, parameters), batch, targets, 0.5F, compute, penalty); };
  const Parameters gradient = run().gradient;

  const auto check_tensor = [&](const TensorSpec& spec, Matrix& values, const Matrix& slopes) {
    constexpr float kStep = 2e-3F;
    Matrix numerical(spec.rows, spec.cols);
    for (Index i = 0; i < values.size(); ++i) {
      const float original = std::exchange(values.data()[i], values.data()[i] + kStep);
      const double above = run().loss;
      values.data()[i] = original - kStep;
      numerical.data()[i] = static_cast<float>((above - run().loss) / (2 * kStep));
      values.data()[i] = original;
    }
    INFO(spec.name());
    CHECK(largest_difference(numerical, slopes) < 4e-4 + 2e-3 * largest_magnitude(slopes));
  };
  for_each_tensor(config, check_tensor, parameters, gradient);
}

TEST_CASE("no unseen sentence is ever trained on, and positions give nothing away") {
  Random random(10);
  std::set<std::string> seen;
  std::set<int> verb_positions;
  for (int i = 0; i < 20'000; ++i) {
    const Sentence sentence = generate_sentence(random, Split::training);
    REQUIRE(std::ssize(sentence.words) <= kLongestSentence);
    seen.insert(sentence.text(sentence.slots[0].word));
    verb_positions.insert(sentence.slots[0].word);
  }
  CHECK(verb_positions.size() >= 10);
  Random of_the_test(0);
  for (int count = 0; count < kTestSentences; ++count) {
    const Sentence sentence = generate_sentence(of_the_test, Split::unseen);
    REQUIRE_FALSE(seen.contains(sentence.text(sentence.slots[0].word)));
    for (const Slot& slot : sentence.slots)
      REQUIRE(std::ranges::count(slot.candidates, sentence.words[slot.word]) == 1);
  }
}

TEST_CASE_FIXTURE(Sandbox, "case and attached punctuation do not matter, and unknown words are marked") {
  const std::vector<TokenId> ids = vocabulary.encode("after the rain , Omar left .", false);
  CHECK(ids.size() == 8);
  CHECK(vocabulary.encode("  After THE rain,omar\nleft.", true) == ids);
  const Model model = untrained_model({}, vocabulary, compute);
  CHECK(mark_unknown(model, ids) == std::vector<bool>(8, false));

  const std::vector<TokenId> mixed = vocabulary.encode("the bookcase was", false);  // it starts with a known token
  std::vector<bool> expected(mixed.size(), true);
  expected[0] = expected[1] = expected.back() = false;
  CHECK(mark_unknown(model, mixed) == expected);
}

TEST_CASE_FIXTURE(Sandbox, "the same seed gives the same model on any number of threads") {
  ThreadPool alone(1);
  const Matrix first = logits(train(quick, vocabulary, compute), "the key");
  CHECK(largest_difference(first, logits(train(quick, vocabulary, {alone}), "the key")) == 0);
  quick.seed = 1;
  CHECK(largest_difference(first, logits(train(quick, vocabulary, compute), "the key")) > 0.01);
}

TEST_CASE_FIXTURE(Sandbox, "an untrained model scores at chance") {
  const Model model = untrained_model({}, vocabulary, compute);
  const SkillScores scores = SkillTest(vocabulary).score(*model.transformer, {}, compute);
  for (int skill = 0; skill < kSkillCount; ++skill) CHECK(std::abs(scores.at(skill) - kSkills.at(skill).chance) < 0.1);
}

TEST_CASE_FIXTURE(Sandbox, "an untrained model is the one that training starts from, unless it is very wide") {
  const Recipe usual{.heads = 12, .d_model = 768, .d_k = 64};
  const Transformer start = initial_transformer(usual, vocabulary_size(vocabulary), compute);
  CHECK(weights_hash(*untrained_model(usual, vocabulary, compute).transformer, compute) ==
        weights_hash(start, compute));

  const Model wide = untrained_model({.heads = 8, .d_model = 2048, .d_k = 256}, vocabulary, compute);
  const AttentionWeights& attention = wide.transformer->weights.blocks[0].attention;
  const Matrix rows = attention.query.weight.read_block({1000, 0, 64, 2048});
  // Each row has a squared length of 1/3, and no two point the same way.
  const Matrix dots = product_with_transpose(rows, rows, pool);
  CHECK((dots - Matrix::Identity(64, 64) / 3).cwiseAbs().maxCoeff() < 0.05F);
  CHECK(attention.key.weight.read_block({1000, 0, 64, 2048}) != rows);
  CHECK(logits(wide, "the keys").allFinite());
}

TEST_CASE_FIXTURE(Sandbox, "training that is told to stop does so within its step") {
  const Transformer model = initial_transformer({}, vocabulary_size(vocabulary), compute);
  const Parameters parameters = unpack(model);
  Batch batch;
  batch.add(std::vector<TokenId>{1, 2, 3});
  // Gives how many products it began, if it is told to stop as that one begins.
  const auto products_begun = [&](int last) {
    std::stop_source stop;
    int count = 0;
    ThreadPool counting(1, [&] {
      if (++count == last) stop.request_stop();
    });
    try {
      loss_and_gradient(model, batch, std::vector<TokenId>{2, 3, 4}, 1, {counting, stop.get_token()});
    } catch (const Cancelled&) {
      CHECK(stop.stop_requested());
    }
    return count;
  };
  const int all = products_begun(0);
  REQUIRE(all > 20);
  for (int last = 1; last < all; ++last) CHECK(products_begun(last) <= last + 3);
}

TEST_CASE_FIXTURE(Sandbox, "the corners of the sliders train, and what lies beyond is refused") {
  for (const Recipe& recipe : {Recipe{1, 8, 8}, Recipe{128, 8, 1}, Recipe{3, 9, 1, 4}, Recipe{1, 8, 8192}}) {
    Recipe brief = recipe;
    brief.steps = 2;
    CHECK(logits(train(brief, vocabulary, compute), "the").allFinite());
  }
  CHECK_REFUSED((Recipe{129, 64, 1}.check()), "from 1 to 128");
  CHECK_REFUSED((Recipe{4, 4097, 1}.check()), "from 8 to 4096");
  CHECK_REFUSED((Recipe{128, 64, 65}.check()), "d_k of at most 64");
  CHECK_REFUSED((Recipe{3, 64, 21, 1, false}.check()), "fill d_model exactly");
}

TEST_CASE_FIXTURE(Sandbox, "a saved model opens as it was, and saving overwrites no other kind of model") {
  const Model model = train(quick, vocabulary, compute);
  save_model(model, folder / "model");
  const Model opened = open_model((folder / "model").string(), {}, compute);
  CHECK(opened.config() == model.config());
  CHECK(opened.sandbox.value_or(History()).losses == model.sandbox.value_or(History()).losses);
  CHECK(largest_difference(logits(opened, "Omar saw"), logits(model, "Omar saw")) == 0);

  Json config = read_json_file(folder / "model/config.json");
  config["format_version"] = kFormatVersion + 1;
  write_atomically(folder / "model/config.json", config.dump());
  CHECK_REFUSED(open_model((folder / "model").string(), {}, compute), "Update LLM Explorer");
  CHECK_REFUSED(save_model(model, folder / "model"), "Choose another folder");
  CHECK_REFUSED(check_save_folder(fixture("gpt2-tiny")), "Choose another folder");
}

TEST_CASE_FIXTURE(Sandbox, "a model saved in format version 1 still has its skills") {
  const Model model = open_model(fixture("sandbox-v1").string(), {}, compute);
  const Json saved = read_json_file(fixture("sandbox-v1.skills.json"))["skills"];
  const SkillScores scores = SkillTest(model.vocabulary).score(*model.transformer, {}, compute);
  for (int skill = 0; skill < kSkillCount; ++skill) {
    CHECK(std::abs(scores.at(skill) - saved[kSkills.at(skill).name].get<float>()) < 0.003);
  }
}

TEST_CASE_FIXTURE(Sandbox, "the cache spares the second training, and recovers from damage") {
  const ModelCache cache(folder.path());
  int steps = 0;
  const auto get = [&] { return cache.load_or_train(quick, compute, [&](const Model&) { ++steps; }); };
  const Matrix first = logits(get(), "the");
  CHECK(largest_difference(first, logits(get(), "the")) == 0);
  CHECK(steps == quick.steps);
  fs::resize_file(folder / quick.key() / "model.safetensors", 100);
  CHECK(largest_difference(first, logits(get(), "the")) == 0);
  CHECK(cache.load(quick, compute).has_value());
}

TEST_CASE_FIXTURE(Sandbox, "a cached model with zeroed bytes is not used, even if version 0.1 kept it") {
  const ModelCache cache(folder.path());
  const fs::path entry = folder / quick.key();
  for (const bool has_hash : {true, false}) {
    cache.load_or_train(quick, compute);
    if (!has_hash) fs::remove(entry / "weights_hash");
    CHECK(cache.load(quick, compute).has_value());
    const File file(entry / "model.safetensors", File::Mode::update);
    file.write(file.size() - 4096, std::vector<std::byte>(has_hash ? 4 : 4096));
    CHECK_FALSE(cache.load(quick, compute).has_value());
  }
}

TEST_CASE_FIXTURE(Machine, "muting the heads that are found to decide does change the top word") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  int found = 0;
  for (TokenId last = 1; last < 12; ++last) {
    TraceRequest request{{0, 17, last}};
    const auto group = find_deciding_heads(*model.transformer, request.prompt.ids, compute);
    if (!group) continue;
    ++found;
    for (const HeadId& head : group->heads) request.interventions.set_gain(head, 0);
    CHECK(best_token(make_trace(*model.transformer, request, compute).logits) == group->after.id);
    CHECK(group->after.id != group->before.id);
  }
  CHECK(found >= 5);
}

TEST_SUITE_END();
