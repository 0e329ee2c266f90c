// Spans, noise, knockouts and scans. tests/reference/compare_real_text.py compares their numbers with transformers'.
#include "core/base/utf8.hpp"
#include "core/lab/corpus/scan_file.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/reply_set.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("real_text");

namespace {

struct TextResearcher : Machine {
  Model open(const std::string& name) const { return open_model(fixture(name).string(), {}, compute); }
  static lab::PromptsPtr set_of(const std::string& csv) {
    return share(lab::PromptSet{"set.csv", parse_table(csv, "set.csv", "prompt")});
  }
  lab::ExperimentResult run(const lab::ExperimentSpec& spec, lab::Shard shard = {}) const {
    lab::ExperimentResult result{{}, spec, shard};
    lab::run_experiment(model, result, compute);
    return result;
  }
  static lab::Sweep sweep_of(lab::SiteKind site, int window = 0) {
    lab::Sweep sweep;
    std::tie(sweep.site, sweep.window) = std::tie(site, window);
    return sweep;
  }
  lab::Corpus corpus_of(const std::string& bytes, const std::string& encoding = "") const {
    write_atomically(folder / "text.txt", bytes);
    return {(folder / "text.txt").string(), encoding};
  }
  lab::Scan scan(const lab::Corpus& corpus, const lab::ScanSettings& settings, lab::Shard shard = {}) const {
    lab::Scan whole = lab::begin_scan(model, corpus, settings, compute);
    whole.shard = shard;
    lab::run_scan(model, corpus, whole, compute);
    return whole;
  }

  Model model = open("families/llama");
  lab::PromptsPtr facts = set_of(
      "prompt,subject,relation,answer\nthe lazy dog is a,lazy dog,is,of\nof a dog and of the,dog,of a,to\n"
      "to : and over is to the,and over is,the,dog\n");
};

std::string mixed_text(Random& random, std::size_t bytes, bool has_spaces) {
  constexpr std::array kPieces = {"the", "dog", "早上好", "🙂", "é", ",", ".\n", "\n\n", "12345", "'s", "lazy"};
  constexpr std::array kGaps = {" ", " ", " ", "  ", ""};
  std::string text;
  while (text.size() < bytes) text += std::string(random.pick(kPieces)) + (has_spaces ? random.pick(kGaps) : "");
  return text;
}

}  // namespace

TEST_CASE_FIXTURE(TextResearcher, "spans in any order leave no token out, and a selection names its own tokens again") {
  const lab::TokenizedPrompts tokenized(model,
                                        {.prompts = facts, .position = "spans", .spans = {"subject", "relation"}});
  for (const auto& sequence : tokenized.sequences()) {
    for (Index token = 0; token < sequence.prompt_length; ++token)
      CHECK(std::ranges::count_if(sequence.places.spans,
                                  [&](const lab::TokenSpan& span) { return span.contains(token); }) == 1);
  }
  const auto column = std::ranges::find(tokenized.span_names(), "subject") - tokenized.span_names().begin();
  CHECK(trimmed(tokenized.rows()[2].changed.at(column)) == "and over is");

  Random random(5);
  for (int trial = 0; trial < 200; ++trial) {
    const std::vector<TokenId> ids = model.vocabulary.encode(mixed_text(random, 30, true), true);
    const int first = random.below(static_cast<int>(ids.size()));
    const lab::TokenSpan span{first, 1 + random.below(static_cast<int>(ids.size()) - first)};
    const lab::PromptSet set{"", {{"prompt", "mine"}, {{"", lab::cell_for(model.vocabulary, ids, span)}}}};
    INFO(set.table.rows[0][1]);
    CHECK(lab::NamedPosition(model.vocabulary, set, "mine.all").find(0, ids) == span);
  }
  CHECK_REFUSED(run({{.prompts = facts, .position = "object.all"}}), "no column \"object\"");
  CHECK_REFUSED(run({{.prompts = facts, .position = "each"}}), "go by spans");
}

TEST_CASE_FIXTURE(TextResearcher,
                  "restoring all that the noise touched recovers everything, and what came before it nothing") {
  const lab::ExperimentSpec spec{{.prompts = facts,
                                  .ablation = lab::Ablation::restore,
                                  .position = "spans",
                                  .spans = {"subject"},
                                  .noise = "subject.all"},
                                 sweep_of(lab::SiteKind::resid)};
  const lab::ExperimentResult whole = run(spec);
  REQUIRE(whole.own.as<lab::SweepFindings>().tokens == std::vector<std::string>{"before", "subject", "after subject"});
  CHECK(whole.rows[0].own.as<lab::RowEstimate>().recovered.mean == doctest::Approx(0).epsilon(1e-4));
  CHECK(whole.rows[1].own.as<lab::RowEstimate>().recovered.mean == doctest::Approx(1).epsilon(1e-4));

  std::vector<std::string> files;
  std::vector<lab::ExperimentResult> shards;
  for (int index = 0; index < 2; ++index) {
    lab::write_results(folder / "part.json", run(spec, {index, 2}));
    shards.push_back(lab::read_result(folder / "part.json"));
    lab::write_results(files.emplace_back((folder / fmt::format("{}.csv", index)).string()), shards.back());
  }
  CHECK(lab::describe_result(lab::merge_results(shards, files)) == lab::describe_result(whole));
  CHECK(lab::merge_csv(files) == lab::results_csv(whole));
  lab::write_per_prompt_csv(folder / "each.csv", whole);
  const Table each = parse_table(read_text(folder / "each.csv"), "", "effect");
  CHECK(each.cell(3, "span") == "subject");
  CHECK(trimmed(each.cell(3, "changed_tokens")) == "lazy dog");
}

TEST_CASE_FIXTURE(TextResearcher, "a row that is watched in the lesson gives what the experiment measured") {
  lab::GroupScore score;
  score.heads = {{0, 1}, {1, 0}};
  const lab::Setup blocked{.prompts = facts, .position = "subject.all", .knockout = "last"};
  for (const lab::ExperimentSpec& spec : std::vector<lab::ExperimentSpec>{
           {blocked, sweep_of(lab::SiteKind::edge)},
           {blocked, sweep_of(lab::SiteKind::edge, 2)},
           {blocked, score},
           {{.prompts = facts, .ablation = lab::Ablation::restore, .position = "subject", .noise = "subject.all"},
            sweep_of(lab::SiteKind::mlp, 2)}}) {
    lab::write_result(folder / "run.json", run(spec));
    const lab::ExperimentResult result = lab::read_result(folder / "run.json");
    const lab::WatchedEdit watched = lab::edit_to_watch(model, result, result.rows[0], 0, compute);
    CHECK(watched.text == facts->text_of(0));
    const lab::TokenizedPrompts plain(model, {.prompts = facts});
    CHECK(plain.values(watched.interventions, compute)[0] == doctest::Approx(result.rows[0].values[0]).epsilon(1e-4));
    CHECK(std::abs(result.rows[0].values[0] - result.baseline[0]) > 1e-4);
  }
  CHECK_REFUSED(run({{.prompts = facts}, sweep_of(lab::SiteKind::edge)}), "--knockout");
  CHECK_REFUSED(run({{.prompts = facts}, sweep_of(lab::SiteKind::head, 3)}), "whole layers");
}

TEST_CASE("text that is decoded in pieces is the text that is decoded whole") {
  Random random(2);
  const std::string utf16(
      "\xFF\xFE"
      "a\0\r\0\n\0\x3D\xD8\x42\xDE\r\0\r\0\n\0",
      18);
  for (const auto& [bytes, encoding] : {std::pair<std::string, std::string>{"\xEF\xBB\xBF"
                                                                            "a\r\n早🙂\r\r\nb\r",
                                                                            ""},
                                        {utf16, "utf-16"}}) {
    for (int trial = 0; trial < 50; ++trial) {
      TextDecoder decoder("", {.encoding = encoding});
      std::string text;
      for (std::size_t at = 0, count = 0; at < bytes.size(); at += count) {
        count = 1 + random.below(4);
        text += decoder.decode(bytes.substr(at, count), at + count >= bytes.size());
      }
      CHECK(text == decode_text(bytes, "", {.encoding = encoding}));
    }
  }
}

TEST_CASE_FIXTURE(TextResearcher, "a long text that is read in pieces makes the tokens that it makes whole") {
  Random random(3);
  for (const char* name : {"gpt2-tiny", "families/llama", "families/qwen2", "families/bert", "families/t5"}) {
    const Vocabulary vocabulary = open(name).vocabulary;
    for (const bool has_spaces : {true, false}) {
      INFO(name, has_spaces);
      const std::string text = mixed_text(random, 200'000, has_spaces);
      CHECK((lab::TokenReader(corpus_of(text), vocabulary).take(SIZE_MAX) == vocabulary.encode(text, false, false)));
    }
  }
  CHECK_REFUSED(scan(corpus_of(std::string(100'000, '\n') + "caf\xE9"), {}), "line 100001");
  CHECK_REFUSED(scan(corpus_of(" \n"), {}), "holds no text");
  CHECK_REFUSED(scan({}, {.window = 100'000}), "Choose from");
}

TEST_CASE_FIXTURE(TextResearcher, "a scan that is stopped, or split into shards, ends as the same bytes") {
  Random random(4);
  const lab::Corpus corpus = corpus_of(mixed_text(random, 900, true));
  lab::ScanSettings settings{.window = 24, .examples = 3, .passages = 7};
  settings.interventions.set_gain({0, 1}, 0);
  const lab::Scan whole = scan(corpus, settings);
  const std::string expected = compact_json(lab::describe_scan(whole));
  REQUIRE(whole.changes.size() == 7);
  CHECK(std::ranges::is_sorted(whole.changes, std::greater(), &lab::Passage::score));
  for (const lab::Passage& passage : whole.changes) CHECK(utf8::is_valid(joined(passage.tokens, "")));

  const auto reopened = [&](const lab::Scan& own) {
    lab::write_scan(folder / "scan.json", own);
    return lab::read_scan(folder / "scan.json");
  };
  lab::Scan resumed = lab::begin_scan(model, corpus, settings, compute);
  int stops = 0;
  while (!resumed.finished()) {
    stops += error_of([&] { lab::run_scan(model, corpus, resumed, compute, [] { throw Error("stopped"); }); }).empty()
                 ? 0
                 : 1;
    resumed = reopened(resumed);
  }
  CHECK(stops > 5);
  CHECK(compact_json(lab::describe_scan(resumed)) == expected);

  std::vector<lab::Scan> shards;
  for (const int index : {2, 0, 1}) shards.push_back(reopened(scan(corpus, settings, {index, 3})));
  CHECK(compact_json(lab::describe_scan(lab::merge_scans(shards, {"a", "b", "c"}))) == expected);
  shards[1] = scan(corpus_of("the dog is a dog"), settings, {0, 3});
  CHECK_REFUSED(lab::merge_scans(shards, {"a", "b", "c"}), "not shards of one");

  const Json fields = Json::parse(expected);
  for (const auto& field : fields.items()) {
    Json damaged = fields;
    damaged[field.key()] = false;
    CHECK_NOTHROW(error_of([&] { lab::read_scan(Fields(damaged, "scan.json")); }));
  }
  for (int trial = 0; trial < 300; ++trial) {
    write_atomically(folder / "scan.json", damage(expected, random, expected.size()), Durability::process);
    error_of([&] { lab::scan_csv(lab::read_scan(folder / "scan.json")); });  // any other exception fails the test
  }
}

TEST_CASE_FIXTURE(TextResearcher, "an encoder with no output head gets the scores of attention, and no loss") {
  for (const char* name : {"families/bert-bare", "families/t5-encoder", "families/bert-classifier"}) {
    model = open(name);
    const lab::Scan found = scan(corpus_of("the dog is a dog , and the dog is of the dog"), {});
    CHECK(found.losses.empty());
    for (const lab::HeadScan& head : found.heads) {
      CHECK(head[lab::ScanScore::induction] > 0);
      CHECK(head[lab::ScanScore::entropy] <= std::log(static_cast<float>(found.tokens + 2)));
    }
  }
}

TEST_CASE_FIXTURE(TextResearcher, "replies over a set need no answers, and keep a formula as text") {
  lab::Setup setup{.prompts = set_of("prompt\nthe dog\n=of a dog\n")};
  CHECK(lab::write_reply_set(model, setup, {.length = 6}, compute, [](const auto&) {}).changed() == 0);
  setup.interventions.set_gain({0, 0}, -2);
  const lab::ReplySet set = lab::write_reply_set(model, setup, {.length = 6}, compute, [](const auto&) {});
  const std::vector<TokenId> written = generate_greedily(*model.transformer, model.vocabulary.encode("the dog", true),
                                                         setup.interventions, 6, {}, compute);
  CHECK(set.rows[0].now == model.vocabulary.decode(written));
  CHECK(set.changed() > 0);
  CHECK_HAS(set.csv(), "\"'=of a dog\"");
}

TEST_SUITE_END();
