#include "core/base/json.hpp"
#include "core/families/open_model.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("families");

namespace {

/// A copy of a small checkpoint, to be spoiled.
struct Checkpoint : Machine {
  Checkpoint() { fs::copy(fixture("gpt2-tiny"), folder.path()); }

  Model open() const { return open_model(folder.path().string(), {}, compute); }
  void set_config(const char* key, const Json& value) const {
    Json config = read_json_file(fixture("gpt2-tiny/config.json"));
    config[key] = value;
    write_atomically(folder / "config.json", config.dump());
  }

  std::string weights = read_bytes(fixture("gpt2-tiny/model.safetensors"));
};

}  // namespace

TEST_CASE_FIXTURE(Machine, "GPT-2 agrees with transformers at every layer, damped and undamped") {
  // As in tests/reference/make_fixtures.py.
  const std::vector<TokenId> ids = {0, 17, 301, 42, 42, 259, 7, 128, 319};
  Interventions damped;
  damped.set_gain({0, 1}, 0);
  damped.set_gain({0, 2}, 0.35F);
  damped.set_gain({1, 0}, 2);

  for (const std::string name : {"gpt2-tiny", "gpt2-float16-bare", "gpt2-bfloat16-sharded"}) {
    const Model model = open_model(fixture(name).string(), {.needs_tokenizer = false}, compute);
    const TensorIndex expected = open_safetensors(fixture(name + ".expected.safetensors"));
    for (const std::string kind : {"undamped", "damped"}) {
      const Interventions interventions = kind == "damped" ? damped : Interventions();
      write_trace(folder / "trace", *model.transformer, ids, interventions, {}, compute);
      int compared = 0;
      for (const auto& entry : open_safetensors(folder / "trace")) {
        if (entry.first.ends_with("scores")) continue;  // transformers does not hand them out
        INFO(name, " ", kind, " ", entry.first);
        const StoredTensor& theirs = expected.at(kind + "." + entry.first);
        CHECK(entry.second.shape == theirs.shape);
        CHECK(largest_difference(entry.second.read(), theirs.read()) < 1e-4);
        ++compared;
      }
      CHECK(compared == 2 * 15 + 1);
      const Matrix stream = forward(*model.transformer, Batch(ids), interventions, compute);
      CHECK(next_token_loss(*model.transformer, ids, stream, compute).value_or(0) ==
            doctest::Approx(expected.at("loss." + kind).read()(0, 0)).epsilon(1e-5));
    }
  }
}

TEST_CASE_FIXTURE(Checkpoint, "a trace can be filtered, and its masked scores are minus infinity") {
  const Model model = open();
  const std::vector<TokenId> ids = {1, 2, 3};
  CHECK(
      write_trace(folder / "trace", *model.transformer, ids, {}, {"blocks.1.*scores", "*1*pattern"}, compute).size() ==
      2);
  const TensorIndex trace = open_safetensors(folder / "trace");
  const Matrix scores = trace.at("blocks.1.attn.hook_attn_scores").read();
  CHECK(scores(0, 1) == -INFINITY);
  CHECK(largest_difference(softmax_rows(scores), trace.at("blocks.1.attn.hook_pattern").read()) == 0);
  CHECK_REFUSED(write_trace(folder / "none", *model.transformer, ids, {}, {"pattern"}, compute), "No activation");
  CHECK_FALSE(fs::exists(folder / "none"));
}

TEST_CASE_FIXTURE(Checkpoint, "a checkpoint cut anywhere is called truncated") {
  for (const std::size_t size :
       {std::size_t{0}, std::size_t{5}, std::size_t{200}, weights.size() / 2, weights.size() - 1}) {
    write_atomically(folder / "model.safetensors", weights.substr(0, size));
    CHECK_REFUSED(open(), "model.safetensors is truncated");
  }
}

TEST_CASE_FIXTURE(Checkpoint, "what is wrong with a checkpoint is named") {
  SUBCASE("its config") {
    const std::vector<std::tuple<const char*, Json, const char*>> cases = {
        {"model_type", "mamba", "\"mamba\""},
        {"n_layer", 3, "no tensor transformer.h.2.ln_1.weight"},
        {"n_layer", "two", "\"n_layer\""},
        {"n_head", 0, "\"n_head\""},
        {"n_head", 4, "must divide"},
        {"vocab_size", 321, "[321, 15]"},
        {"activation_function", "mish", "\"mish\""},
        {"tie_word_embeddings", false, "lm_head.weight"},
        {"add_cross_attention", true, "add_cross_attention"}};
    for (const auto& [key, value, message] : cases) {
      set_config(key, value);
      CHECK_HAS(error_of([&] { open(); }), message);
    }
  }
  SUBCASE("a NaN") {
    write_atomically(folder / "model.safetensors", weights.replace(weights.size() - 4, 4, "\xFF\xFF\xFF\x7F"));
    CHECK_REFUSED(open(), "transformer.wte.weight holds a NaN");
    CHECK_REFUSED(open_model(folder.path().string(), {.passes = Passes::one}, compute), "wte.weight holds a NaN");
  }
  SUBCASE("a shape whose product overflows") {
    const std::string header =
        R"({"a": {"dtype": "F32", "shape": [1099511627776, 1099511627776, 0], "data_offsets": [0, 0]}})";
    write_atomically(folder / "model.safetensors", static_cast<char>(header.size()) + std::string(7, '\0') + header);
    CHECK_REFUSED(open(), "a shape that a file can hold");
  }
  SUBCASE("a tensor in two shards") {
    fs::rename(folder / "model.safetensors", folder / "a.safetensors");
    fs::copy(folder / "a.safetensors", folder / "b.safetensors");
    write_atomically(folder / "model.safetensors.index.json",
                     R"({"weight_map": {"a": "a.safetensors", "b": "b.safetensors"}})");
    CHECK_REFUSED(open(), "is in both");
  }
  SUBCASE("a Git LFS pointer") {
    write_atomically(folder / "model.safetensors", "version https://git-lfs.github.com/spec/v1\n");
    CHECK_REFUSED(open(), "git lfs pull");
  }
  SUBCASE("only pickled weights") {
    fs::rename(folder / "model.safetensors", folder / "pytorch_model.bin");
    CHECK_REFUSED(open(), "save_pretrained");
  }
  SUBCASE("a shard outside the folder") {
    fs::remove(folder / "model.safetensors");
    write_atomically(folder / "model.safetensors.index.json", R"({"weight_map": {"a": "../other.safetensors"}})");
    CHECK_REFUSED(open(), "not a file of the model's own folder");
  }
  SUBCASE("no tokenizer") {
    fs::remove(folder / "tokenizer.json");
    CHECK_REFUSED(open(), "no tokenizer.json");
  }
  SUBCASE("not a folder") {
    CHECK_REFUSED(open_model((folder / "config.json").string(), {}, compute), "is a file");
    CHECK_REFUSED(open_model((folder / "absent").string(), {}, compute), "not a folder");
  }
}

TEST_CASE_FIXTURE(Checkpoint, "damaged files load or give an Error, and nothing worse") {
  Random random(7);
  int refused = 0;
  for (const char* name : {"model.safetensors", "config.json", "tokenizer.json"}) {
    const std::string clean = read_bytes(folder / name);
    for (int trial = 0; trial < 120; ++trial) {
      File(folder / name, File::Mode::update).truncate(0);
      const std::string bytes = damage(clean, random, 2600);
      File(folder / name, File::Mode::update).write(0, std::as_bytes(std::span(bytes)));
      refused += static_cast<int>(!error_of([&] { open().vocabulary.encode("the cat", true); }).empty());
    }
    write_atomically(folder / name, clean);
  }
  CHECK(refused > 180);
}

TEST_SUITE_END();
