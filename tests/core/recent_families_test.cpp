// What is particular to Gemma, Mistral, OLMo, Phi, ModernBERT and experts. other_families_test.cpp compares their
// numbers.
#include "core/analysis/votes.hpp"
#include "core/families/family.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/sites.hpp"
#include "core/model/experts.hpp"
#include "core/model/forward.hpp"
#include "tests/support/checkpoint_copy.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("recent_families");

namespace {

Config config_from(const char* text) {
  const Json json = Json::parse(text);
  const Fields fields(json, "config.json");
  return family_of(fields, "makers/model").read_config(fields);
}

struct Recent : Machine {
  Model open(const std::string& name) const { return open_model(fixture("families/" + name).string(), {}, compute); }
  Trace trace_of(const Model& model, const Interventions& interventions = {}) const {
    return make_trace(*model.transformer, {{2, 17, 61, 42, 7, 96, 5}, interventions}, compute);
  }
};

}  // namespace

TEST_CASE("the published configs give the published numbers of weights") {
  const std::vector<std::pair<const char*, std::int64_t>> published = {
      {R"({"model_type": "mistral", "vocab_size": 32768, "sliding_window": null})", 7'248'023'552},
      {R"({"model_type": "gemma2"})", 2'614'341'888},
      {R"({"model_type": "gemma3_text", "hidden_size": 640, "intermediate_size": 2048, "num_hidden_layers": 18,
           "num_attention_heads": 4, "num_key_value_heads": 1, "vocab_size": 262144})",
       268'098'176},
      {R"({"model_type": "olmo2", "vocab_size": 100352})", 7'298'617'344},
      {R"({"model_type": "phi3"})", 3'821'079'552},
      {R"({"model_type": "modernbert", "architectures": ["ModernBertForMaskedLM"]})", 149'655'232},
      {R"({"model_type": "qwen3_moe", "head_dim": 128, "num_hidden_layers": 48})", 30'532'122'624}};
  for (const auto& [text, weights] : published) CHECK(count_parameters(config_from(text)) == weights);
}

TEST_CASE("a null switches a window or a cap off, and an absent field gives the usual one") {
  CHECK(config_from(R"({"model_type": "mistral"})").layers[0].window == 4096);
  CHECK(config_from(R"({"model_type": "mistral", "sliding_window": null})").layers[0].window == 0);
  CHECK(config_from(R"({"model_type": "gemma2"})").logit_cap == 30);
  CHECK(config_from(R"({"model_type": "gemma2", "final_logit_softcapping": null})").logit_cap == 0);
  const Config qwen = config_from(R"({"model_type": "qwen2", "use_sliding_window": true, "max_window_layers": 30})");
  CHECK((qwen.layers[29].window == 0 && qwen.layers[30].window == 4096));
  const Config sees = config_from(R"({"model_type": "gemma3", "text_config": {"sliding_window": 1024}})");
  CHECK((sees.layers[4].window == 1024 && sees.layers[5].window == 0));
}

TEST_CASE("a type that is not implemented is refused by the model's id, with the nearest that works") {
  const std::map<std::string, std::string> nearest = {
      {R"({"model_type": "gemma3n"})", "google/gemma-3"},
      {R"({"model_type": "olmo3"})", "allenai/OLMo-2"},
      {R"({"model_type": "phi"})", "microsoft/Phi-3"},
      {R"({"model_type": "mixtral", "num_local_experts": 8})", "Qwen/Qwen3-30B-A3B"},
      {R"({"model_type": "deberta-v2"})", "answerdotai/ModernBERT"},
      {R"({"model_type": "bart", "is_encoder_decoder": true})", "google/flan-t5"},
      {R"({"model_type": "falcon"})", "HuggingFaceTB/SmolLM2"}};
  for (const auto& entry : nearest) {
    CHECK_REFUSED(config_from(entry.first.c_str()), "makers/model is of the type");
    CHECK_REFUSED(config_from(entry.first.c_str()), "The nearest that works is " + entry.second);
  }
}

TEST_CASE_FIXTURE(Recent, "after a norm on the output, only the ratios of a layer's gains count") {
  for (const char* name : {"gemma2", "olmo2"}) {
    const Model model = open(name);
    Interventions halved, one_muted;
    for (int head = 0; head < model.config().heads; ++head) halved.set_gain({1, head}, 0.5F);
    CHECK(largest_difference(trace_of(model, halved).logits, trace_of(model).logits) < 1e-3);

    one_muted.set_gain({1, 0}, 0);
    const auto unscaled_length = [&](const Interventions& interventions) {
      const Matrix& scale = model.transformer->weights.blocks[1].attention_output_norm.scale;
      return (*trace_of(model, interventions).layers[1])[Hook::attn_out].row(6).cwiseQuotient(scale).norm();
    };
    CHECK(unscaled_length(one_muted) == doctest::Approx(unscaled_length({})).epsilon(1e-3));
  }
}

TEST_CASE_FIXTURE(Recent, "the heads' votes add up to what the normed output says, and the cap has a vote of its own") {
  const Model model = open("gemma2");
  const Transformer& transformer = *model.transformer;
  const Trace trace = trace_of(model);
  const Votes votes(transformer, {}, measure_output_flow(transformer, trace, compute), pool);
  const Eigen::VectorXf each = votes.for_word(transformer, 9);
  REQUIRE(votes.parts().back().name() == "cap");
  CHECK(3 * std::tanh(each.head(each.size() - 1).sum() / 3) == doctest::Approx(trace.logits(0, 9)).epsilon(1e-4));
}

TEST_CASE_FIXTURE(Recent, "a muted expert changes only the tokens that chose it, and the router's choice stays") {
  const Model model = open("qwen3-moe");
  const Trace plain = trace_of(model);
  const Matrix& shares = (*plain.layers[0])[Hook::routing];
  for (int expert = 0; expert < model.config().experts(); ++expert) {
    Interventions muted;
    lab::Damping(fmt::format("expert.0.{}=0", expert)).apply(muted, model.config());
    const Trace trace = trace_of(model, muted);
    CHECK((*trace.layers[0])[Hook::routing] == shares);
    for (Index token = 0; token < shares.rows(); ++token)
      CHECK((trace.outputs[0]->row(token) == plain.outputs[0]->row(token)) == (shares(token, expert) == 0));
  }
  CHECK_REFUSED(lab::parse_sites("expert.0.5", model.config()), "its experts from 0 to 4");
  CHECK_REFUSED(lab::parse_sites("expert.0.0", open("llama").config()), "not a mixture of experts");
}

TEST_CASE("a router keeps exactly the best few of any scores") {
  Random random(32);
  for (int trial = 0; trial < 60; ++trial) {
    const int experts = 1 + random.below(40);
    const Routing routing{experts, 1 + random.below(experts), random.chance(0.5F)};
    const Matrix scores = random_matrix(random, 1, experts, 4);
    const Matrix shares = route(routing, scores);
    CHECK((shares.array() > 0).count() == routing.chosen);
    CHECK((shares.array() > 0).select(scores, INFINITY).minCoeff() >=
          (shares.array() > 0).select(-INFINITY, scores).maxCoeff());
    CHECK((routing.rescales ? std::abs(shares.sum() - 1) : shares.sum() - 1) < 1e-5);
  }
}

TEST_CASE_FIXTURE(Recent, "a classifier that pools its tokens opens without its head, and says so") {
  const CheckpointCopy copy("families/modernbert-classifier");
  copy.patch("config.json", R"({"classifier_pooling": "mean"})");
  CHECK_HAS(open_model(copy.path().string(), {}, compute).missing_head(), "pools all its tokens");
}

TEST_CASE_FIXTURE(Recent, "OLMo splits as its tokenizer.json says, whatever class its settings name") {
  const Json file = read_json_file(fixture("tokenizers/split-bpe.json"));
  const CheckpointCopy copy("families/olmo2");
  write_atomically(copy.path() / "tokenizer.json", file["tokenizer"].dump());
  write_atomically(copy.path() / "tokenizer_config.json", R"({"tokenizer_class": "GPT2Tokenizer"})");
  const Vocabulary vocabulary = open_vocabulary(copy.path().string(), {}, {});
  for (const Json& each : file["cases"])
    CHECK((vocabulary.tokenizer &&
           vocabulary.tokenizer->encode(each["text"].get<std::string>()) == each["ids"].get<std::vector<TokenId>>()));
}

TEST_SUITE_END();
