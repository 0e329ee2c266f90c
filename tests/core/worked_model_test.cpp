#include "core/families/worked_model.hpp"

#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "core/sandbox/extremes.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("worked_model");

namespace {

struct Worked : Machine {
  Trace run(const std::string& text, const Interventions& interventions = {}) const {
    return make_trace(*model.transformer, {model.vocabulary.encode(text, true), interventions}, compute);
  }
  /// Of is, are, was and were, in whole per cent.
  std::vector<long> chances(const Interventions& interventions) const {
    const Matrix shares = softmax_rows(run(worked::kSentence, interventions).logits);
    std::vector<long> rounded;
    for (const float share : shares.reshaped()) rounded.push_back(std::lround(100 * share));
    return rounded;
  }

  Model model = worked::make_model();
};

}  // namespace

TEST_CASE_FIXTURE(Worked, "the worked model gives its known chances, as built and with each part taken out") {
  CHECK(chances({}) == std::vector<long>{1, 3, 3, 93});
  Interventions changed;
  changed.set_gain({0, 0}, 0);
  CHECK(chances(changed) == std::vector<long>{7, 7, 43, 43});
  changed = {};
  changed.set_gain({0, 1}, 0);
  CHECK(chances(changed) == std::vector<long>{8, 42, 8, 42});
  changed = {};
  changed.switches.position = false;
  CHECK(chances(changed) == std::vector<long>{7, 7, 43, 43});
  changed.switches = {.output_projection = false};
  CHECK(chances(changed) == std::vector<long>{46, 18, 18, 18});

  const Trace trace = run(worked::kSentence);
  CHECK(trace.layers[0]->patterns[0](5, 2) == doctest::Approx(0.90).epsilon(0.005));
  CHECK(trace.layers[0]->patterns[1](5, 0) == doctest::Approx(0.95).epsilon(0.005));
}

TEST_CASE_FIXTURE(Worked, "all 32 sentences come out right, at 93% or more") {
  REQUIRE(worked::sentences().size() == 32);
  for (const auto& [text, answer] : worked::sentences())
    CHECK_MESSAGE(softmax_rows(run(text).logits)(0, answer) > 0.925F, text);
}

TEST_CASE_FIXTURE(Worked, "it reads any case, takes other words as one unknown, and has no loss") {
  CHECK(model.vocabulary.encode("Yesterday THE cow", true) == std::vector<TokenId>{8, 10, worked::kUnknown});
  const Trace trace = run("the dog");
  CHECK_FALSE(next_token_loss(*model.transformer, trace.prompt.ids, *trace.outputs.back(), compute));
}

TEST_CASE("an edit changes one weight, and one of no such weight is refused") {
  CHECK(worked::parameters({{{"unembedding", 1, 2}, 0.5F}}).unembedding(1, 2) == 0.5F);
  CHECK_REFUSED(worked::make_model({{{"unembedding", 8, 0}, 1}}), "no weight in row 8");
  CHECK_REFUSED(worked::make_model({{{"final_norm.scale", 0, 0}, 1}}), "final_norm.scale");
  CHECK_REFUSED(worked::make_model({{{"positions", 0, 0}, NAN}}), "goes from");
}

TEST_CASE_FIXTURE(Machine, "on the largest and the smallest, four heads mostly succeed and one head mostly fails") {
  const sandbox::extremes::Request request{.cache = folder / "trials"};
  const sandbox::extremes::Comparison found = sandbox::extremes::compare(request, compute);
  const auto count = [&](std::size_t side, float low, float high) {
    return std::ranges::count_if(found.trials.at(side),
                                 [&](const auto& trial) { return trial.accuracy >= low && trial.accuracy < high; });
  };
  // Eight seeds reach 95% where this was measured. Other vector instructions round differently, and may tip a seed.
  CHECK(count(0, 0.95F, 2) >= 6);
  CHECK(count(1, 0, 0.5F) >= 8);
  CHECK(count_parameters(found.recipes[0].config(1)) == count_parameters(found.recipes[1].config(1)));

  // A kept trial is read back whole, and a damaged one is trained again.
  write_atomically(fs::directory_iterator(request.cache)->path(), "{\"format_version\": 1, \"attempts\": 7");
  const sandbox::extremes::Comparison again = sandbox::extremes::compare(request, compute);
  for (std::size_t side = 0; side < 2; ++side) {
    for (int seed = 0; seed < sandbox::extremes::kSeeds; ++seed) {
      CHECK(again.trials.at(side)[seed].accuracy == found.trials.at(side)[seed].accuracy);
      CHECK(again.trials.at(side)[seed].attempts.back().attention ==
            found.trials.at(side)[seed].attempts.back().attention);
    }
  }
}

TEST_SUITE_END();
