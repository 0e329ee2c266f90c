#include "core/base/error.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/attention.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("model");

namespace {

struct SmallModel : Machine {
  Config config{.layers = std::vector<LayerConfig>(3),
                .d_model = 10,
                .heads = 3,
                .d_k = 4,
                .d_ff = 17,
                .vocabulary = 29,
                .context = 12};
  Transformer model = pack(config, random_parameters(config, 5));
  std::vector<TokenId> ids = {3, 28, 0, 7, 7, 12};
};

}  // namespace

TEST_CASE_FIXTURE(Machine, "attention agrees with PyTorch") {
  const TensorIndex reference = open_safetensors(fixture("attention.safetensors"));
  for (const std::string name : {"causal", "unmasked", "oblong"}) {
    CAPTURE(name);
    const auto read = [&](const char* part, const char* kind = "") {
      return reference.at(fmt::format("{}.{}{}", name, part, kind)).read();
    };
    const auto linear = [&](const char* part) { return LinearOf<Matrix>{read(part, ".weight"), read(part, ".bias")}; };
    const Config config{.layers = {{.causal = name != "unmasked"}},
                        .d_model = 12,
                        .heads = 3,
                        .d_k = name == "oblong" ? 5 : 4,
                        .vocabulary = 1};
    Parameters parameters = zero_parameters(config);
    parameters.blocks[0].attention = {linear("query"), linear("key"), linear("value"), linear("output")};

    LayerRecorder recorder(config, 1);
    const Transformer model = pack(config, parameters);
    const Batch batch(std::vector<TokenId>(7));
    const Interventions none;
    const Pass pass{model, batch, none, recorder, compute};
    const Matrix out = mix_heads(pass, 0, run_heads(pass, 0, reference.at("x").read()));
    CHECK(largest_difference(out, read("out")) < 1e-5);
    for (Index head = 0; name != "oblong" && head < 3; ++head) {
      CHECK(largest_difference(recorder.layers[0].patterns[head], read("pattern").middleRows(7 * head, 7)) < 1e-6);
    }
  }
}

TEST_CASE_FIXTURE(Machine, "the heads' contributions and the bias add up to the output, for any sizes and gains") {
  Random random(6);
  for (int trial = 0; trial < 30; ++trial) {
    Config config{
        .d_model = 2 + random.below(40), .heads = 1 + random.below(9), .d_k = 1 + random.below(9), .vocabulary = 9};
    TraceRequest request{{1, 5, 8, 2}};
    if (trial % 3 == 0) {
      config.d_model = config.concat_width();
      request.interventions.switches.output_projection = false;
    }
    for (int head = 0; head < config.heads; ++head) request.interventions.set_gain({0, head}, 2 * random.unit());
    const Transformer model = pack(config, random_parameters(config, trial));
    const Trace trace = make_trace(model, request, compute);

    Matrix sum = model.weights.blocks[0].attention.output.bias.replicate(4, 1);
    for (const auto& [head, gain] : request.interventions.gains()) {
      sum += gain * head_contribution(model, request.interventions, head, (*trace.layers[0])[Hook::z], pool);
    }
    CHECK(largest_difference(sum, (*trace.layers[0])[Hook::attn_out]) < 1e-4);
  }
}

TEST_CASE_FIXTURE(SmallModel, "a batch of different lengths equals its sequences alone") {
  const std::vector<TokenId> other = {9};
  Batch batch(ids);
  batch.add(other);
  const Matrix together = forward(model, batch, {}, compute);
  CHECK(largest_difference(together.topRows(6), forward(model, Batch(ids), {}, compute)) == 0);
  CHECK(largest_difference(together.bottomRows(1), forward(model, Batch(other), {}, compute)) < 1e-6);
}

TEST_CASE_FIXTURE(SmallModel, "damping resumes at its layer, keeps that layer's patterns, and moves the later ones") {
  const Trace undamped = make_trace(model, {ids}, compute);
  TraceRequest request{ids};
  request.interventions.set_gain({1, 2}, 0);
  const Trace resumed = make_trace(model, request, compute, &undamped);

  CHECK(resumed.layers[0] == undamped.layers[0]);
  CHECK(largest_difference(resumed.logits, make_trace(model, request, compute).logits) == 0);
  CHECK(largest_difference(resumed.logits, undamped.logits) > 1e-3);
  CHECK(largest_difference(resumed.layers[1]->patterns[2], undamped.layers[1]->patterns[2]) == 0);
  CHECK(largest_difference(resumed.layers[2]->patterns[0], undamped.layers[2]->patterns[0]) > 1e-4);
  CHECK(largest_difference(logits_of(model, resumed.outputs.back()->bottomRows(1), pool), resumed.logits) == 0);
}

TEST_CASE_FIXTURE(SmallModel, "a trace over its byte limit keeps one layer, and can get any other") {
  const Trace whole = make_trace(model, {ids}, compute);
  const Trace first = make_trace(model, {ids, {}, 0, 1}, compute);
  const Trace last = make_trace(model, {ids, {}, 2, 1}, compute, &first);
  CHECK(first.layers[2] == nullptr);
  CHECK(last.layers[0] == nullptr);
  REQUIRE(last.layers[2] != nullptr);
  CHECK(largest_difference(last.layers[2]->patterns[1], whole.layers[2]->patterns[1]) == 0);
}

TEST_CASE_FIXTURE(SmallModel, "greedy generation appends the top token each time") {
  for (const TokenId next : generate_greedily(model, ids, {}, 3, {}, compute)) {
    CHECK(next == top_candidates(make_trace(model, {ids}, compute).logits, 1)[0].id);
    ids.push_back(next);
  }
  CHECK(ids.size() == 9);
  CHECK_REFUSED(generate_greedily(model, ids, {}, 5, {}, compute), "Generate at most 4");
}

TEST_CASE_FIXTURE(SmallModel, "input and heads that the model does not have are refused by name") {
  CHECK_REFUSED(make_trace(model, {}, compute), "no tokens");
  CHECK_REFUSED(make_trace(model, {std::vector<TokenId>(13)}, compute), "at most 12");
  CHECK_REFUSED(make_trace(model, {{29}}, compute), "no token 29");
  const auto damp = [&](const char* text) {
    TraceRequest request{ids};
    request.interventions.set_gain(parse_damping(text).first, parse_damping(text).second);
    make_trace(model, request, compute);
  };
  CHECK_REFUSED(damp("3.0=0"), "no head 3.0");
  CHECK_REFUSED(damp("0.3=0"), "heads from 0 to 2");
  CHECK_REFUSED(damp("-1.0=0"), "no head -1.0");
  CHECK_REFUSED(damp("enc.0.0=0"), "single stack");
  for (const char* text : {"0.0=2.5", "0.0=-2.5", "0.0=nan", "0.0=inf"}) CHECK_REFUSED(damp(text), "out of range");
  for (const char* text : {"", "0", "0=0.5", "0.1", "0.1=", "a.b=1", "0.1=1x", "0.1.2=1", "99999999999.0=1"}) {
    CHECK_REFUSED(damp(text), "LAYER.HEAD=GAIN");
  }
}

TEST_CASE_FIXTURE(SmallModel, "a pass stops when asked to") {
  std::stop_source stop;
  stop.request_stop();
  CHECK_THROWS_AS(make_trace(model, {ids}, {pool, stop.get_token()}), Cancelled);
}

TEST_SUITE_END();
