// Every family but GPT-2, on the checkpoints of tests/reference/make_family_fixtures.py.
#include <fmt/format.h>
#include "core/analysis/direct_path.hpp"
#include "core/families/descriptions.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/forward.hpp"
#include "core/model/positions.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "tests/support/checkpoint_copy.hpp"
#include "tests/support/experiments.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("other_families");

namespace {

struct Families : Machine {
  Model open(const std::string& name) const { return open_model(fixture("families/" + name).string(), {}, compute); }

  Prompt prompt_of(const Model& model, const std::string& name) const {
    const Json& own = cases[name];
    Prompt prompt =
        model.prompt_for(own["ids"].get<std::vector<TokenId>>(), own.value("decoder_ids", std::vector<TokenId>()));
    prompt.second_sentence = own.value("second_sentence", 0);
    return prompt;
  }

  Interventions gains_of(const std::string& name) const {
    Interventions damped;
    for (const auto& [head, gain] : read_gains(Fields(cases[name], name), "gains")) damped.set_gain(head, gain);
    return damped;
  }

  /// A copy with some of its config changed. A null removes the field.
  std::string changed(const std::string& name, const std::string& patch) {
    copy.emplace("families/" + name).patch("config.json", patch);
    return copy->path().string();
  }

  Matrix logits(const Model& model, const Prompt& prompt, const Interventions& interventions = {}) const {
    return make_trace(*model.transformer, {prompt, interventions}, compute).logits;
  }

  std::optional<CheckpointCopy> copy;
  Json cases = read_json_file(fixture("families/cases.json"));
};

lab::PromptsPtr prompts_of(const std::string& csv) {
  return std::make_shared<const lab::PromptSet>(lab::PromptSet{"rows", parse_table(csv, "rows", "prompt")});
}

}  // namespace

TEST_CASE_FIXTURE(Families, "each agrees with transformers at every layer, damped and undamped") {
  REQUIRE(cases.size() == 25);
  for (const auto& item : cases.items()) {
    const std::string& name = item.key();
    const Model model = open(name);
    const TensorIndex expected = open_safetensors(fixture("families/" + name + ".expected.safetensors"));
    for (const std::string kind : {"undamped.", "damped."}) {
      write_trace(folder / "trace", *model.transformer, prompt_of(model, name),
                  kind == "damped." ? gains_of(name) : Interventions(), {}, compute);
      const TensorIndex ours = open_safetensors(folder / "trace");
      std::size_t compared = 0;
      for (const auto& entry : ours) {
        // transformers hands out neither. The patterns depend on both.
        if (entry.first.ends_with("scores") || entry.first.find("hook_rot") != std::string::npos) continue;
        INFO(name, " ", kind, entry.first);
        REQUIRE(expected.contains(kind + entry.first));
        CHECK(entry.second.shape == expected.at(kind + entry.first).shape);
        CHECK(largest_difference(entry.second.read(), expected.at(kind + entry.first).read()) < 1e-4);
        ++compared;
      }
      CHECK(2 * compared == expected.size());
    }
  }
}

TEST_CASE_FIXTURE(Families, "generation with kept keys and values writes what transformers writes") {
  for (const auto& item : cases.items()) {
    if (!item.value().contains("generated")) continue;
    const std::string& name = item.key();
    CAPTURE(name);
    const Model model = open(name);
    Prompt prompt = prompt_of(model, name);
    CHECK(generate_greedily(*model.transformer, prompt, {}, 6, {}, compute) ==
          cases[name]["generated"].get<std::vector<TokenId>>());
    for (const TokenId next : generate_greedily(*model.transformer, prompt, gains_of(name), 20, {}, compute)) {
      CHECK(next == best_token(logits(model, prompt, gains_of(name))));
      prompt.ids.push_back(next);
    }
  }
  CHECK_REFUSED(generate_greedily(*open("bert").transformer, {2, 4, 3}, {}, 1, {}, compute), "Leave out --generate");
}

TEST_CASE_FIXTURE(Families, "a resumed trace, a batch and a saved damped checkpoint all give the same logits") {
  for (const auto& item : cases.items()) {
    const std::string& name = item.key();
    CAPTURE(name);
    const Model model = open(name);
    const Transformer& transformer = *model.transformer;
    const Prompt prompt = prompt_of(model, name);
    const Matrix alone = forward(transformer, Batch(prompt), gains_of(name), compute);

    const Trace plain = make_trace(transformer, {prompt}, compute);
    CHECK(largest_difference(*make_trace(transformer, {prompt, gains_of(name), 0, 1}, compute, &plain).outputs.back(),
                             alone) == 0);
    Batch batch(model.prompt_for({5, 6}));
    batch.add(prompt);
    CHECK(largest_difference(forward(transformer, batch, gains_of(name), compute).bottomRows(alone.rows()), alone) <
          1e-5);

    save_damped(model, gains_of(name), folder / name, {}, compute);
    const Model saved = open_model((folder / name).string(), {}, compute);
    CHECK(largest_difference(forward(*saved.transformer, Batch(prompt), {}, compute), alone) < 1e-4);
  }
}

TEST_CASE_FIXTURE(Families, "weights that stay in their files give the same bits as packed ones") {
  std::vector<std::string> names = {"gpt2-tiny", "gpt2-float16-bare", "gpt2-bfloat16-sharded"};
  for (const auto& entry : cases.items()) names.push_back("families/" + entry.key());
  for (const std::string& name : names) {
    const auto output = [&](Passes passes) {
      const Model model = open_model(fixture(name).string(), {.needs_tokenizer = false, .passes = passes}, compute);
      const Matrix stream = forward(*model.transformer, Batch(model.prompt_for({5, 9, 7, 11})), {}, compute);
      return model.config().predicts() ? logits_of(*model.transformer, stream, pool) : stream;
    };
    INFO(name);
    CHECK(largest_difference(output(Passes::one), output(Passes::many)) == 0);
  }
}

TEST_CASE_FIXTURE(Families, "the prediction is read at the mask, or at a classifier's first token") {
  const Model bert = open("bert");
  const TensorIndex expected = open_safetensors(fixture("families/bert.expected.safetensors"));
  CHECK(largest_difference(logits(bert, prompt_of(bert, "bert")), expected.at("undamped.logits").read().row(3)) < 1e-4);
  CHECK(bert.with_mask("the dog") == "the dog [MASK].");
  CHECK(open("bert-classifier").vocabulary.output_text(1) == "POSITIVE");
  CHECK(open("roberta-classifier").vocabulary.output_text(1) == "LABEL_1");
  CHECK_HAS(open("bert-bare").missing_head(), "no output head");
  CHECK_HAS(
      open_model(changed("bert", R"({"architectures": ["BertForTokenClassification"]})"), {}, compute).missing_head(),
      "BertForTokenClassification");
  CHECK_HAS(open_model(changed("bert-classifier", R"({"problem_type": "regression"})"), {}, compute).missing_head(),
            "separate scores");

  const Prompt pair = bert.vocabulary.read("a ||| a", false);
  CHECK(pair.ids == std::vector{2, pair.ids[1], 3, pair.ids[1], 3});
  CHECK(pair.second_sentence == 3);
}

TEST_CASE_FIXTURE(Families, "damping a head leaves those alone that share its keys and values") {
  const Model model = open("llama");
  TraceRequest request{prompt_of(model, "llama")};
  const Trace plain = make_trace(*model.transformer, request, compute);
  request.interventions.set_gain({0, 1}, 0);
  const Trace damped = make_trace(*model.transformer, request, compute);
  CHECK(largest_difference((*damped.layers[0])[Hook::z], (*plain.layers[0])[Hook::z]) == 0);
  CHECK(largest_difference(damped.logits, plain.logits) > 1e-3);
}

TEST_CASE("a rotated query and key match by their distance alone") {
  Random random(21);
  for (int trial = 0; trial < 40; ++trial) {
    const Config config{.layers = {{.rotation = Rotation{10 + 1e4F * random.unit()}}}, .d_k = 2 + 2 * random.below(20)};
    const Matrix q = random_matrix(random, 1, config.d_k);
    const Matrix k = random_matrix(random, 1, config.d_k);
    const int apart = random.below(30);
    const auto match = [&](int at) {
      return rotated(q, rotary_angles(config, 0, at + apart, 1), config.d_k)
          .row(0)
          .dot(rotated(k, rotary_angles(config, 0, at, 1), config.d_k).row(0));
    };
    CHECK(std::abs(match(0) - match(random.below(100))) < 1e-3);
  }
}

TEST_CASE("every head has one name, and they sort in the order of running") {
  const HeadGrid grid{8, 3, 2};
  const std::vector<HeadId> heads = grid.all();
  CHECK(std::ranges::is_sorted(heads));
  for (const HeadId& head : heads) CHECK(heads.at(grid.place_of(parse_head(head.name()).value_or(HeadId()))) == head);
  CHECK(heads.back().name() == "cross.2.2");
  CHECK_REFUSED(grid.require({0, 0}), "enc.L.H");
  CHECK_REFUSED(grid.require({2, 0, Stack::encoder}), "from 0 to 1");
  CHECK(lab::parse_heads("cross.*.1, enc.0.*", {.layers = std::vector<LayerConfig>(8), .heads = 3, .encoder_layers = 2})
            .size() == 6);
}

TEST_CASE_FIXTURE(Families, "a config in the older spelling gives the same model") {
  const std::map<std::string, std::string> older = {
      {"llama",
       R"({"rope_parameters": null, "rope_theta": 200, "rope_scaling": {"rope_type": "llama3", "factor": 8, "low_freq_factor": 1,
                    "high_freq_factor": 4, "original_max_position_embeddings": 48}, "eos_token_id": [2, 3]})"},
      {"t5",
       R"({"scale_decoder_outputs": null, "tie_word_embeddings": null, "dense_act_fn": null, "is_gated_act": null})"},
      {"t5-gated",
       R"({"scale_decoder_outputs": null, "tie_word_embeddings": false, "dense_act_fn": null, "is_gated_act": null})"},
      {"gemma2", R"({"layer_types": null, "rope_parameters": null})"},
      {"gemma3-text", R"({"layer_types": null, "sliding_window_pattern": 2, "rope_parameters": null, "rope_theta": 900,
                          "rope_local_base_freq": 30, "rope_scaling": {"rope_type": "linear", "factor": 3}})"},
      {"modernbert",
       R"({"layer_types": null, "rope_parameters": null, "global_rope_theta": 900, "local_rope_theta": 30})"},
      {"phi3", R"({"rope_parameters": null, "rope_theta": 100, "partial_rotary_factor": 0.75,
                   "rope_scaling": {"type": "su", "short_factor": [1, 1.2, 1.5], "long_factor": [2, 3.5, 9]},
                   "auto_map": {"AutoModelForCausalLM": "modeling_phi3.Phi3ForCausalLM"}})"},
      {"bert", R"({"architectures": null})"}};
  for (const auto& [name, patch] : older)
    CHECK_MESSAGE(open_model(changed(name, patch), {}, compute).config() == open(name).config(), patch);
}

TEST_CASE_FIXTURE(Families, "what is not implemented, or does not fit, is refused by name") {
  const std::vector<std::array<std::string, 3>> refusals = {
      {"llama", R"({"rope_scaling": {"type": "dynamic", "factor": 2}})", "dynamic"},
      {"llama", R"({"partial_rotary_factor": 0.5})", "partial_rotary_factor"},
      {"llama", R"({"quantization_config": {"bits": 4}})", "quantization_config"},
      {"llama", R"({"num_key_value_heads": 4})", "num_key_value_heads"},
      {"llama", R"({"num_key_value_heads": 3})", "k_proj.weight has the shape"},
      {"llama", R"({"head_dim": 7})", "even width"},
      {"llama", R"({"hidden_size": 500000, "intermediate_size": 1000000})", "GB of memory"},
      {"qwen2", R"({"layer_types": ["full_attention", "chunked_attention"]})", "layer_types"},
      {"gemma2", R"({"layer_types": ["full_attention"]})", "one entry for each layer"},
      {"gemma3-text", R"({"use_bidirectional_attention": true})", "use_bidirectional_attention"},
      {"gemma3-text", R"({"attn_logit_softcapping": 50})", "attn_logit_softcapping"},
      {"phi3", R"({"rope_parameters": {"long_factor": [1, 2]}})", "one for each pair"},
      {"phi3", R"({"auto_map": {"AutoModelForCausalLM": "own.Model"}})", "auto_map"},
      {"qwen3-moe", R"({"mlp_only_layers": [0]})", "mlp_only_layers"},
      {"qwen3-moe", R"({"num_experts_per_tok": 6})", "num_experts_per_tok"},
      {"qwen3-moe", R"({"moe_intermediate_size": 12})", "experts.0.gate_proj.weight has the shape"},
      {"qwen2", R"({"tie_word_embeddings": false})", "no tensor lm_head.weight"},
      {"bert", R"({"position_embedding_type": "relative_key"})", "relative_key"},
      {"bert", R"({"is_decoder": true})", "is_decoder"},
      {"bert", R"({"auto_map": {"AutoModel": "own.Model"}})", "auto_map"},
      {"bert-classifier", R"({"id2label": {"2": null, "7": "odd"}})", "id2label"},
      {"roberta", R"({"pad_token_id": 79})", "max_position_embeddings"},
      {"t5", R"({"dense_act_fn": "mish"})", "mish"},
      {"t5", R"({"relative_attention_max_distance": 2})", "relative_attention_max_distance"},
      {"t5", R"({"decoder_start_token_id": 97})", "decoder_start_token_id"},
      {"t5", R"({"num_decoder_layers": 4})", "no tensor decoder.block.3"}};
  for (const auto& refusal : refusals)
    CHECK_REFUSED(open_model(changed(refusal[0], refusal[1]), {}, compute), refusal[2]);
}

TEST_CASE_FIXTURE(Families, "any field of a config may be anything: the model runs, or gives an Error") {
  const std::vector<std::string> values = {"0",    "1",     "-1",   "2",    "5",  "0.5", "1e30", "2147483647",
                                           "true", "false", "null", "\"\"", "[]", "[1]", "{}"};
  Random random(22);
  int ran = 0;
  for (const auto& item : cases.items()) {
    const Json config = read_json_file(fixture("families/" + item.key() + "/config.json"));
    for (const auto& field : config.items()) {
      const std::string source = changed(item.key(), fmt::format(R"({{"{}": {}}})", field.key(), random.pick(values)));
      ran += static_cast<int>(error_of([&] {
                                const Model model = open_model(source, {}, compute);
                                logits(model, model.prompt_for(model.vocabulary.read("the [MASK] ||| dog", true)));
                              }).empty());
    }
  }
  CHECK(ran > 100);
}

TEST_CASE_FIXTURE(Families, "a sweep's effects equal those of whole runs with the head muted") {
  const auto words = prompts_of(
      "prompt,answer,wrong,corrupted\nthe quick [MASK] fox,the,a,the quick [MASK] xof\na dog is,is,a,a god is\n");
  const auto labels = prompts_of("prompt,answer,wrong\nthe quick fox,positive,0\na dog ||| the fox,NEGATIVE,1\n");
  for (const std::string name : {"bert", "roberta", "distilbert-classifier", "t5", "t5-gated", "llama", "qwen3"}) {
    CAPTURE(name);
    const Model model = open(name);
    lab::ExperimentResult result{{}, {{.prompts = model.config().labels > 0 ? labels : words}}};
    lab::run_experiment(model, result, compute);
    REQUIRE(result.rows.size() == model.config().grid().all().size());
    for (const lab::ResultRow& line : result.rows) {
      lab::ExperimentResult whole{{}, {{.prompts = result.spec.prompts}, sweep_of({.heads = {head_of(line)}})}};
      whole.spec.interventions.set_gain(head_of(line), 0);
      lab::run_experiment(model, whole, compute);
      for (std::size_t row = 0; row < 2; ++row) CHECK(std::abs(line.values[row] - whole.baseline[row]) < 1e-4);
    }
    lab::write_result(folder / "run.json", result);
    CHECK(lab::read_result(folder / "run.json").identity == result.identity);
  }
  CHECK_REFUSED(lab::TokenizedPrompts(open("bert-classifier"), {.prompts = words}), "labels: NEGATIVE, POSITIVE");
  CHECK_REFUSED(lab::TokenizedPrompts(open("t5-encoder"), {.prompts = words}), "no output head");
}

TEST_CASE_FIXTURE(Families, "the metric sums the log-probabilities of an answer's tokens, at masks or in the decoder") {
  const auto set = prompts_of("prompt,answer\nthe [MASK] dog,xof\n");
  for (const std::string name : {"bert", "t5"}) {
    const Model model = open(name);
    const std::vector<TokenId> answer = model.vocabulary.encode("xof", false, false);
    REQUIRE(answer.size() > 1);
    std::string masks;
    for (std::size_t at = 0; at < (name == "bert" ? answer.size() : 1); ++at) masks += "[MASK] ";
    Prompt prompt = model.prompt_for(model.vocabulary.read("the " + masks + "dog", false));
    if (name == "t5") prompt.ids.insert(prompt.ids.end(), answer.begin(), answer.end());
    const Matrix chances =
        softmax_rows(logits_of(*model.transformer, forward(*model.transformer, Batch(prompt), {}, compute), pool));
    float sum = 0;
    for (Index row = name == "bert" ? output_row(model.config(), prompt.ids) : 0; const TokenId token : answer)
      sum += std::log(chances(row++, token));
    lab::ExperimentResult result{{}, {{.prompts = set, .metric = lab::Metric::log_prob}}};
    lab::run_experiment(model, result, compute);
    CHECK(result.baseline[0] == doctest::Approx(sum).epsilon(1e-5));
  }
}

TEST_CASE_FIXTURE(Families, "a direct write is what the heads' sum gives through an RMS norm") {
  const Model model = open("t5");
  const Transformer& transformer = *model.transformer;
  const Prompt prompt = prompt_of(model, "t5");
  const Interventions none;
  DirectPaths paths(transformer, none, {2});
  forward({transformer, Batch(prompt), none, paths, compute});
  const Trace trace = make_trace(transformer, {prompt}, compute);
  Matrix writes = Matrix::Zero(1, model.config().d_model);
  for (int head = 0; head < 3; ++head) writes += paths.write_of({1, head, Stack::cross}, 0, pool);
  const Matrix stream = trace.outputs.back()->row(2);
  const Matrix stretch = read_out(transformer, stream, pool).array() / stream.array();
  CHECK(largest_difference(writes, (*trace.layers[5])[Hook::attn_out].row(2).cwiseProduct(stretch)) < 1e-5);
  CHECK(paths.write_of({0, 0, Stack::encoder}, 0, pool).isZero());
}

TEST_SUITE_END();
