#include "core/analysis/probes.hpp"

#include "core/families/open_model.hpp"
#include "core/math/safetensors.hpp"
#include "core/sandbox/comparison.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("probes");

namespace {

struct Tiny : Machine {
  Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  const Transformer& transformer = *model.transformer;
  std::vector<TokenId> ids = {0, 17, 301, 42, 42, 259, 7, 128, 319};  // as in tests/reference/make_fixtures.py
  TensorIndex expected = open_safetensors(fixture("gpt2-tiny.switches.safetensors"));
};

}  // namespace

TEST_CASE_FIXTURE(Tiny, "each switch gives the logits of the same change made in PyTorch") {
  const Trace plain = make_trace(transformer, {ids}, compute);
  const auto check = [&](const std::string& name, const Switches& switches) {
    TraceRequest request{ids};
    request.interventions.switches = switches;
    const Matrix logits = make_trace(transformer, request, compute, &plain).logits;
    CAPTURE(name);
    CHECK(largest_difference(logits, expected.at(name).read()) < 1e-4);
    CHECK(largest_difference(logits, plain.logits) > 1e-2);
  };
  for (const SwitchInfo& info : kSwitches) {
    Switches switches;
    switches.*info.field = false;
    check(info.name, switches);
  }
  check("relu", {.activation = Activation::relu});
}

TEST_CASE_FIXTURE(Tiny, "temperature, top-k and top-p agree with transformers") {
  const Matrix logits = make_trace(transformer, {ids}, compute).logits;
  const Matrix chances = sampling_chances(logits, {0.7F, 12, 0.8F});
  CHECK(largest_difference(chances, expected.at("sampling").read()) < 1e-5);
  Matrix drawn = Matrix::Zero(1, chances.cols());
  for (int i = 0; i < 1000; ++i) drawn(0, draw_token(chances, (i + 0.5F) / 1000)) += 0.001F;
  CHECK(largest_difference(drawn, chances) < 0.002);
}

TEST_CASE_FIXTURE(Tiny, "the logit lens norms afresh at each layer, and ends at the model's output") {
  const Trace trace = make_trace(transformer, {ids}, compute);
  const auto readings = logit_lens(transformer, trace, 1, compute);
  REQUIRE(readings.size() == 5);
  CHECK(readings[2].top[0].logit == doctest::Approx(expected.at("lens.0").read().maxCoeff()));
  CHECK(readings[4].top[0].logit == trace.logits.maxCoeff());
}

TEST_CASE_FIXTURE(Tiny, "neighbours are the highest cosines") {
  const auto neighbours = nearest_tokens(transformer, 17, 3, {}, compute);
  const Matrix cosines = expected.at("cosines.17").read();
  for (const Neighbour& near : neighbours) CHECK(near.similarity == doctest::Approx(cosines(0, near.id)));
  CHECK((cosines.array() > neighbours[2].similarity + 1e-5F).count() == 3);  // itself and two others
}

TEST_CASE_FIXTURE(Machine, "the scores' variance is d_k without the scale and 1 with it") {
  const auto points = measure_scale(compute);
  for (const ScalePoint& point : points) CHECK(std::abs(std::log(point.variance[1])) < 0.4);
  CHECK(points.back().variance[0] == doctest::Approx(256).epsilon(0.15));
  CHECK(points.back().gradient[0] < points.back().gradient[1] / 4);
}

TEST_CASE("merging adds keys and averages queries, and hiding rescales") {
  Matrix pattern(3, 3);
  pattern << 1, 0, 0, 0.5F, 0.5F, 0, 0.2F, 0.2F, 0.6F;
  CHECK(largest_difference(PatternDisplay{{0, 1, 1}}.apply(pattern, {{0, 1, 1}}),
                           (Matrix(2, 2) << 1, 0, 0.35F, 0.65F).finished()) < 1e-6);
  CHECK(largest_difference(PatternDisplay{{-1, 0, 1}}.apply(pattern, {{-1, 0, 1}}),
                           (Matrix(2, 2) << 1, 0, 0.25F, 0.75F).finished()) < 1e-6);
}

TEST_CASE("undivided, wider random heads give ever more to one key; divided, the shares hardly change") {
  for (const int d_k : {4, 16, 64, 256}) {
    const WidthTrial trial = try_width(d_k, 600);
    CHECK(std::sqrt(trial.dots.array().square().mean()) == doctest::Approx(std::sqrt(d_k)).epsilon(0.1));
    CHECK(std::abs(try_width(d_k, 6).largest_share[1] - 0.42F) < 0.05F);
  }
  CHECK(try_width(4, 6).largest_share[0] < 0.65F);
  CHECK(try_width(256, 6).largest_share[0] > 0.9F);
}

TEST_CASE_FIXTURE(Machine, "a comparison trains equally large models, from chance upwards") {
  const sandbox::Comparison comparison =
      sandbox::compare(sandbox::ComparisonKind::largest, {.heads = 4, .d_model = 32, .d_k = 8, .steps = 150}, compute);
  REQUIRE(comparison.finished());
  CHECK(count_parameters(comparison.sides[0].recipe.config(23)) ==
        count_parameters(comparison.sides[1].recipe.config(23)));
  for (const sandbox::Trial& trial : comparison.sides[0].trials) {
    CHECK(trial.snapshots.size() == 21);
    CHECK(std::abs(trial.snapshots.front().scores[0] - 1.0F / 3) < 0.12);
    CHECK(trial.snapshots.back().scores[0] > 0.5);
  }
}

TEST_SUITE_END();
