#include "core/base/base64.hpp"
#include "core/base/json.hpp"
#include "core/text/text_stages.hpp"
#include "core/text/tokenizer_settings.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("tokenizers");

namespace {

constexpr std::array kKinds = {"wordpiece", "unigram", "split-bpe", "prepend-bpe", "metaspace-bpe", "merged-bpe"};

Json read_kind(const std::string& kind) { return read_json_file(fixture("tokenizers/" + kind + ".json")); }

}  // namespace

TEST_CASE("every kind of tokenizer gives Hugging Face's ids") {
  for (const std::string kind : kKinds) {
    const Json file = read_kind(kind);
    const Tokenizer tokenizer(file["tokenizer"], kind);
    for (const Json& each : file["cases"])
      CHECK_MESSAGE(tokenizer.encode(each["text"].get<std::string>()) == each["ids"].get<std::vector<TokenId>>(), kind,
                    " ", each.dump());
  }
}

TEST_CASE("tokens decode with a space before each word, and bytes to their character") {
  const auto round_trip = [](const char* kind, const char* text) {
    const Tokenizer tokenizer(read_kind(kind)["tokenizer"], kind);
    return tokenizer.decode(tokenizer.encode(text, false));
  };
  CHECK(round_trip("wordpiece", "Thé catthe") == " the catthe");
  CHECK(round_trip("unigram", "the  cat") == " the cat");
  CHECK(round_trip("prepend-bpe", "the 早") == " the 早");
}

TEST_CASE("a pattern's words end where they do for Hugging Face") {
  const Json rule = {{"type", "Replace"}, {"pattern", {{"Regex", R"(\bben\b)"}}}, {"content", "Ben"}};
  CHECK(apply_stages(read_normalizers(Fields(rule, "")), "①ben ½ben benा ben.", true) == Pieces{"①Ben ½ben benा Ben."});
}

TEST_CASE("patterns split and replace as they do for Hugging Face, where they match nothing too") {
  const Json cases = read_json_file(fixture("patterns.json"));
  REQUIRE(cases.size() == 42);
  for (const Json& each : cases) {
    INFO(each.dump());
    const Json pattern = {{"Regex", each["pattern"]}};
    const Json split = {{"type", "Split"}, {"pattern", pattern}, {"behavior", "Isolated"}, {"invert", false}};
    const Json replace = {{"type", "Replace"}, {"pattern", pattern}, {"content", "_"}};
    CHECK(Json(apply_stages(read_pre_tokenizers(Fields(split, "")), each["text"], true)) == each["pieces"]);
    CHECK(apply_stages(read_normalizers(Fields(replace, "")), each["text"], true).at(0) ==
          each["replaced"].get<std::string>());
  }
}

TEST_CASE("T5's class makes no token of a space at the end, even where the description would") {
  Json description = read_kind("unigram")["tokenizer"];
  description["normalizer"] = nullptr;
  description["pre_tokenizer"] = {{"type", "Metaspace"}, {"replacement", "▁"}, {"add_prefix_space", true}};
  const std::vector<TokenId> ids = Tokenizer(description, "").encode("the cat");
  REQUIRE(Tokenizer(description, "").encode("the cat ") != ids);
  const Json settings = Json::object();
  apply_splitting_settings(description, TokenizerClass::t5, Fields(settings, ""));
  CHECK(Tokenizer(description, "").encode("the cat ") == ids);
}

TEST_CASE("a word list stands for BERT's tokenizer") {
  const Json options = Json::object();
  const Tokenizer tokenizer(describe_word_list("[UNK]\n[CLS]\n[SEP]\n[MASK]\nca\n##fe\n.\n", Fields(options, "")),
                            "vocab.txt");
  CHECK(tokenizer.encode("Café [MASK] cab.") == std::vector{1, 4, 5, 3, 0, 6, 2});
}

TEST_CASE("a description with any one value changed works or gives an Error") {
  const Json others =
      Json::parse(R"([null, -1, 0, 1e99, 3999999, "", "▁", "(", "[UNK]", "Unigram", "WordPiece", true, [], [[]], {}])");
  Random random(41);
  for (const std::string kind : kKinds) {
    const Json clean = read_kind(kind)["tokenizer"];
    for (int trial = 0; trial < 150; ++trial) {
      Json changed = clean;
      Json* value = &changed;
      while (value->is_structured() && !value->empty() && (value == &changed || random.chance(0.8F)))
        value = &*std::next(value->begin(), random.below(static_cast<int>(value->size())));
      *value = random.pick(others);
      CHECK_NOTHROW(error_of([&] {
        const Tokenizer tokenizer(changed, kind);
        tokenizer.decode(tokenizer.encode(" The café <s> 早上好 🙂 12"));
      }));
    }
  }
}

TEST_CASE("a table of characters that is noise is refused or read within its bounds") {
  Random random(42);
  Json description = read_kind("unigram")["tokenizer"];
  for (int trial = 0; trial < 200; ++trial) {
    std::string table = {static_cast<char>(4 * random.below(40)), 0, 0, 0};
    for (int count = random.below(300); count > 0; --count)
      table += static_cast<char>(random.below(trial % 2 == 0 ? 128 : 3));
    description["normalizer"] = {{"type", "Precompiled"}, {"precompiled_charsmap", to_base64(table)}};
    CHECK_NOTHROW(error_of([&] { Tokenizer(description, "").encode("a\x01\x02 é 早"); }));
  }
}

TEST_SUITE_END();
