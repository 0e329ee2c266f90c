// Checkpoints whose files say more than usual, or were written by other tools.
#include <set>
#include "core/families/model.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/forward.hpp"
#include "tests/support/checkpoint_copy.hpp"
#include "tests/support/experiments.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("edited_checkpoints");

namespace {

struct Editor : Machine {
  Model open(const CheckpointCopy& copy) const { return open_model(copy.path().string(), {}, compute); }

  Matrix last_logits(const Model& model, const std::vector<TokenId>& ids = {5, 17, 61}) const {
    const Matrix stream = forward(*model.transformer, Batch(model.prompt_for(ids)), {}, compute);
    return logits_of(*model.transformer, stream.bottomRows(1), compute.pool);
  }
  std::string hash_of(const CheckpointCopy& copy) const { return weights_hash(*open(copy).transformer, compute); }
};

}  // namespace

TEST_CASE_FIXTURE(Editor, "tokenizer settings and a config's aliases give what transformers gives") {
  const Json cases = read_json_file(fixture("edited-checkpoints.json"));
  REQUIRE(cases.size() == 15);
  for (const Json& each : cases) {
    INFO(each["name"].dump());
    const CheckpointCopy copy(each["checkpoint"]);
    for (const auto& file : each["files"].items()) copy.patch(file.key(), file.value().dump());
    const std::vector<TokenId> ids = each["ids"];
    if (each.contains("text")) {
      CHECK(open_vocabulary(copy.path().string(), {}, {}).encode(each["text"].get<std::string>(), /*bos=*/false) ==
            ids);
      continue;
    }
    const Matrix logits = last_logits(open(copy), ids);
    for (Index at = 0; const float expected : each["logits"]) CHECK(std::abs(logits(0, at++) - expected) < 1e-4);
  }
}

TEST_CASE_FIXTURE(Editor, "GPT-NeoX's output matrix may be called lm_head") {
  const CheckpointCopy copy("families/gpt-neox");
  const Matrix before = last_logits(open(copy));
  copy.edit_tensors([](Tensors& tensors) {
    auto output = tensors.extract("embed_out.weight");
    output.key() = "lm_head.weight";
    tensors.insert(std::move(output));
  });
  CHECK(largest_difference(last_logits(open(copy)), before) == 0);
}

TEST_CASE_FIXTURE(Editor, "only a plain decoder gets a beginning token, and it is the tokenizer's") {
  for (const char* name : {"families/bert", "families/t5"}) {
    const CheckpointCopy copy(name);
    copy.patch("config.json", R"({"bos_token_id": 0})");
    const Vocabulary vocabulary = open(copy).vocabulary;
    CHECK(vocabulary.encode("the dog", true) == vocabulary.encode("the dog", false));
  }
  const CheckpointCopy copy("gpt2-tiny");
  copy.patch("config.json", R"({"bos_token_id": 70})");
  const Vocabulary vocabulary = open(copy).vocabulary;
  CHECK(vocabulary.token_text(vocabulary.encode("the", true)[0]) == "<|endoftext|>");
}

TEST_CASE_FIXTURE(Editor, "generation_config.json has the last word on the end and start tokens") {
  const CheckpointCopy copy("families/t5");
  copy.patch("generation_config.json", R"({"eos_token_id": [8, 9], "decoder_start_token_id": 7})");
  const Model model = open(copy);
  CHECK(model.vocabulary.end_tokens == std::vector<TokenId>{8, 9});
  CHECK(model.prompt_for(std::vector<TokenId>{5}).ids == std::vector<TokenId>{7});
}

TEST_CASE_FIXTURE(Editor, "what is not followed is refused by name") {
  const std::vector<std::array<std::string, 4>> cases = {
      {"families/bert", "config.json", R"({"tokenizer_class": "BertJapaneseTokenizer"})", "BertJapaneseTokenizer"},
      {"families/bert", "tokenizer_config.json", R"({"tokenizer_class": "RoFormerTokenizer"})", "RoFormerTokenizer"},
      {"gpt2-tiny", "tokenizer_config.json", R"({"split_special_tokens": true})", "split_special_tokens"},
      {"families/llama", "config.json", R"({"is_causal": false})", "is_causal"},
      {"gpt2-tiny", "config.json", R"({"is_causal": false})", "is_causal"},
      {"gpt2-tiny", "config.json", R"({"transformers_weights": "../other.safetensors"})", "transformers_weights"}};
  for (const auto& [name, file, patch, cause] : cases) {
    const CheckpointCopy copy(name);
    copy.patch(file, patch);
    CHECK_REFUSED(open(copy), cause);
  }
}

TEST_CASE_FIXTURE(Editor, "the weights are those of the file that the config names") {
  const CheckpointCopy copy("gpt2-tiny");
  const Matrix usual = last_logits(open(copy));
  fs::copy_file(copy.path() / "model.safetensors", copy.path() / "tuned.safetensors");
  copy.edit_tensors([](Tensors& tensors) { tensors.at("transformer.ln_f.weight").values *= 2; });
  CHECK(last_logits(open(copy)) != usual);
  copy.patch("config.json", R"({"transformers_weights": "tuned.safetensors"})");
  CHECK(last_logits(open(copy)) == usual);
}

TEST_CASE_FIXTURE(Editor, "a head that differs from the embedding in its last row alone is a head of its own") {
  const CheckpointCopy copy("gpt2-tiny");
  Matrix expected = last_logits(open(copy));
  expected.rightCols(1) *= 3;
  copy.edit_tensors([](Tensors& tensors) {
    tensors["lm_head.weight"] = tensors.at("transformer.wte.weight");
    tensors["lm_head.weight"].values.bottomRows(1) *= 3;
  });
  CHECK(largest_difference(last_logits(open(copy)), expected) < 1e-4);
}

TEST_CASE_FIXTURE(Editor, "tensors that are not used get a note") {
  const CheckpointCopy copy("gpt2-tiny");
  CHECK(open(copy).notes.empty());
  copy.patch("config.json", R"({"n_layer": 1})");
  CHECK_HAS(open(copy).notes.at(0), "tensors that are not used: transformer.h.1.");
}

TEST_CASE_FIXTURE(Editor, "a T5 opens under whichever name its shared embedding was kept") {
  for (const char* name : {"decoder.embed_tokens.weight", "encoder.embed_tokens.weight", "lm_head.weight"}) {
    const CheckpointCopy copy("families/t5");
    const Matrix usual = last_logits(open(copy));
    copy.edit_tensors([&](Tensors& tensors) {
      tensors[name] = tensors.at("shared.weight");
      tensors.erase("shared.weight");
    });
    CHECK(last_logits(open(copy)) == usual);
  }
}

TEST_CASE_FIXTURE(Editor, "a config opens with labels that are numbers, and with Python's Infinity") {
  const CheckpointCopy copy("families/distilbert-classifier");
  copy.patch("config.json", R"({"id2label": {"0": 0, "1": 10, "2": 20}, "note": "Infinity"})");
  write_atomically(copy.path() / "config.json",
                   R"({"limit": [-Infinity, Infinity, NaN], )" + read_bytes(copy.path() / "config.json").substr(1));
  CHECK(open(copy).vocabulary.labels == std::vector<std::string>{"0", "10", "20"});
}

TEST_CASE_FIXTURE(Editor, "tensors that overlap are refused") {
  const std::string header = R"({"a":{"dtype":"F32","shape":[2],"data_offsets":[0,8]},)"
                             R"("b":{"dtype":"F32","shape":[2],"data_offsets":[4,12]}})";
  std::string length(8, '\0');
  length[0] = static_cast<char>(header.size());
  write_atomically(folder / "a.safetensors", length + header + std::string(12, '\0'));
  CHECK_REFUSED(open_safetensors(folder / "a.safetensors"), "overlap");
}

TEST_CASE_FIXTURE(Editor, "a saved checkpoint keeps every file of its tokenizer") {
  const CheckpointCopy copy("gpt2-tiny");
  const std::map<std::string, std::string> files = {{"chat_template.jinja", "{{ messages }}"},
                                                    {"additional_chat_templates/tools.jinja", "{{ tools }}"},
                                                    {"added_tokens.json", "{}"},
                                                    {"special_tokens_map.json", "{}"},
                                                    {"generation_config.json", "{}"},
                                                    {"merges.txt", "t h"}};
  make_folders(copy.path() / "additional_chat_templates");
  for (const auto& [name, text] : files) write_atomically(copy.path() / name, text);
  save_damped(open(copy), {}, folder / "saved", {}, compute);
  for (const auto& [name, text] : files) CHECK(read_bytes(folder / "saved" / name) == text);
}

TEST_CASE_FIXTURE(Editor, "the weights' hash changes with any one weight or setting, and not with their storage") {
  Random random(53);
  for (const char* name : {"gpt2-tiny", "families/bert-classifier", "families/t5-gated", "families/qwen3"}) {
    const CheckpointCopy copy(name);
    std::set<std::string> hashes = {hash_of(copy)};
    for (const auto& entry : open_safetensors(fixture(name) / "model.safetensors")) {
      copy.edit_tensors([&](Tensors& tensors) {
        Matrix& values = tensors.at(entry.first).values;
        values.data()[random.below(static_cast<int>(values.size()))] += 1e-3F;
      });
      CHECK_MESSAGE(hashes.insert(hash_of(copy)).second, name, " ", entry.first);
    }
  }
  const CheckpointCopy copy("gpt2-tiny");
  const std::string usual = hash_of(copy);
  CHECK(weights_hash(*open_model(copy.path().string(), {.passes = Passes::one}, compute).transformer, compute) ==
        usual);
  copy.patch("config.json", R"({"layer_norm_epsilon": 0.01})");
  CHECK(hash_of(copy) != usual);

  const Model halves = open_model(fixture("gpt2-bfloat16-sharded").string(), {.needs_tokenizer = false}, compute);
  save_damped(halves, {}, folder / "floats", {}, compute);
  const Model floats = open_model((folder / "floats").string(), {.needs_tokenizer = false}, compute);
  CHECK(weights_hash(*floats.transformer, compute) == weights_hash(*halves.transformer, compute));
}

TEST_CASE_FIXTURE(Editor, "shards from before and after an edit of the weights do not merge") {
  const CheckpointCopy copy("gpt2-tiny");
  std::vector<lab::ExperimentResult> shards;
  std::vector<std::string> files;
  for (const int shard : {0, 1}) {
    shards.push_back({{}, {{.prompts = lab::read_prompts(fixture("tiny-prompts.csv").string())}}, {shard, 2}});
    lab::run_experiment(open(copy), shards.back(), compute);
    files.push_back((folder / fmt::format("{}.csv", shard)).string());
    lab::write_results(files.back(), shards.back());
    copy.edit_tensors(
        [](Tensors& tensors) { tensors.at("transformer.h.0.mlp.c_proj.weight").values.row(5).setZero(); });
  }
  CHECK(shards[0].identity.fingerprint == shards[1].identity.fingerprint);
  CHECK_REFUSED(lab::merge_results(shards, files), "not shards of one sweep");
  CHECK_REFUSED(lab::merge_csv(files), "not shards of one sweep");
}

TEST_SUITE_END();
