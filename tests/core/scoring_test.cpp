// What the Lab scores for a row. tests/reference/compare_scoring.py does the same against transformers.
#include "core/base/json.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/joining.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/model/forward.hpp"
#include "tests/support/checkpoint_copy.hpp"

#include <fmt/ranges.h>
#include <numeric>
#include "tests/support/experiments.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("scoring");

using namespace llmx::lab;

namespace {

using Ids = std::vector<TokenId>;

/// `rows` is a JSON list of objects.
PromptsPtr set_of(const std::string& rows, Join join = Join::automatic) {
  return std::make_shared<const PromptSet>(
      PromptSet{.name = "rows", .table = parse_any_table(rows, "rows", {{"prompt"}}), .join = join});
}

PromptsPtr one_row(const std::string& prompt, const std::string& answer, Join join = Join::automatic) {
  return set_of(Json{{"prompt", prompt}, {"answer", answer}}.dump(), join);
}

Ids followed_by(Ids first, const Ids& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

struct Scorer : Machine {
  std::vector<CheckedRow> check(const Model& model, const ExperimentSpec& spec) const {
    return check_rows(settle_joins({model, spec}, compute), compute);
  }
  std::string warnings(const Model& model, const ExperimentSpec& spec) const {
    return fmt::format("{}", fmt::join(warnings_for(TokenizedPrompts(model, spec), compute), "\n"));
  }
  ExperimentResult run(const Model& model, const ExperimentSpec& spec) const {
    ExperimentResult result{{}, spec};
    run_experiment(model, result, compute);
    return result;
  }

  Ids ids_of(const std::string& text) const { return tiny.vocabulary.encode(text, /*bos=*/true); }
  /// [tokens, vocabulary], from one plain run of the tiny model.
  Matrix probabilities(const Ids& ids) const {
    const Transformer& model = *tiny.transformer;
    return softmax_rows(logits_of(model, forward(model, Batch(ids), {}, compute), compute.pool));
  }
  /// Of the tokens that `whole` has beyond those of `start`.
  double probability(const std::string& start, const std::string& whole) const {
    const Ids ids = ids_of(whole);
    const Matrix chances = probabilities(ids);
    double product = 1;
    for (Index at = std::ssize(ids_of(start)); at < std::ssize(ids); ++at) product *= chances(at - 1, ids[at]);
    return product;
  }

  Model tiny = open_model(fixture("gpt2-tiny").string(), {}, compute);
  Model sandbox = open_model(fixture("sandbox-v1").string(), {}, compute);
};

doctest::Approx about(double value) { return doctest::Approx(value).epsilon(1e-4).scale(0); }

}  // namespace

TEST_CASE_FIXTURE(Scorer, "each way of joining scores the text that it describes") {
  struct Case {
    Join join;
    std::string prompt, answer, read, scored;
  };
  const std::vector<Case> cases = {{Join::automatic, "a dog", "is", "a dog", " is"},
                                   {Join::automatic, "a dog  ", "  is ", "a dog", " is"},
                                   {Join::automatic, "Q: a?\n", "Yes", "Q: a?\n", "Yes"},
                                   {Join::automatic, "Q: a?\n\n ", " Yes", "Q: a?\n\n", "Yes"},
                                   {Join::automatic, "if a:\n", "\tq", "if a:\n", "\tq"},
                                   {Join::automatic, "if a:\n", "   q", "if a:\n", "   q"},
                                   {Join::automatic, "a dog", "\nq", "a dog", "\nq"},
                                   {Join::automatic, "a\u00A0dog", "cafe\u0301", "a dog", " café"},
                                   {Join::space, "a\u00A0dog", "is", "a\u00A0dog", " is"},
                                   {Join::automatic, "a dog", " ;", "a dog", " ;"},
                                   {Join::automatic, "a dog", ".", "a dog", "."},
                                   {Join::automatic, "(a dog", ")", "(a dog", ")"},
                                   {Join::automatic, "a dog", "'s", "a dog", "'s"},
                                   {Join::automatic, "it is", ".5", "it is", " .5"},
                                   {Join::automatic, "早上", "好", "早上", "好"},
                                   {Join::automatic, "早上7", "点", "早上7", "点"},
                                   {Join::automatic, "สวั", "ส", "สวั", "ส"},
                                   {Join::automatic, "say", "好", "say", " 好"},
                                   {Join::space, "Q: a?\n", "Yes", "Q: a?", " Yes"},
                                   {Join::space, "a dog", ".", "a dog", " ."},
                                   {Join::exact, "in 17", "45", "in 17", "45"},
                                   {Join::exact, "a dog ", " is", "a dog ", " is"},
                                   {Join::exact, "a dog", "\n", "a dog", "\n"}};
  for (const Case& each : cases) {
    INFO(each.prompt, "|", each.answer);
    const CheckedRow row = check(tiny, {{.prompts = one_row(each.prompt, each.answer, each.join)}}).at(0);
    CHECK(row.tokens.prompt == ids_of(each.read));
    CHECK(tiny.vocabulary.decode(row.tokens.members.at(0)) == each.scored);
    CHECK(row.score.log_prob == about(std::log(probability(each.read, each.read + each.scored))));
  }
}

TEST_CASE_FIXTURE(Scorer, "with any tokenizer, a prompt's tokens and its answer's make those of the joined text") {
  const std::vector<std::string> pieces = {"the", "t", "he", " ", " ", "cat", "é", "\n", "1", ".", "早", "🙂"};
  Random random(51);
  const auto some_text = [&] { return "a" + random.pick(pieces) + random.pick(pieces); };
  for (const std::string kind : {"prepend-bpe", "metaspace-bpe", "split-bpe", "unigram", "wordpiece"}) {
    Model model = tiny;
    const Tokenizer tokenizer(read_json_file(fixture("tokenizers/" + kind + ".json"))["tokenizer"], kind);
    model.vocabulary = {tokenizer};
    const Joiner joiner(model, {.join = Join::exact}, /*bos=*/false);
    for (int trial = 0; trial < 200; ++trial) {
      const std::string prompt = some_text();
      const std::string answer = random.pick(pieces) + some_text();
      INFO(kind, ": ", prompt, "|", answer);
      Ids ids = joiner.encode(prompt).ids;
      const JoinedAnswer joined = joiner.join(prompt, ids, answer);
      ids.resize(ids.size() - joined.takes_before);
      ids = followed_by(followed_by(ids, joined.tokens), tokenizer.closing_tokens());
      CHECK(ids == model.vocabulary.encode(prompt + answer, /*bos=*/false));
    }
    const Joiner automatic(model, {}, /*bos=*/false);
    CHECK(model.vocabulary.decode(automatic.join("the", automatic.encode("the"), "cat").tokens) == " cat");
  }
}

TEST_CASE_FIXTURE(Scorer, "the spaces round a mask are the prompt's own") {
  const Model roberta = open_model(fixture("families/roberta").string(), {}, compute);
  for (const auto& [prompt, whole] :
       {std::pair{"[MASK] dog", "the dog"}, {"a [MASK] dog", "a the dog"}, {"a ([MASK]) dog", "a (the) dog"}}) {
    const TokenizedPrompts::Row row = check(roberta, {{.prompts = one_row(prompt, " the")}}).at(0).tokens;
    Ids filled = row.prompt;
    const auto mask = filled.erase(std::ranges::find(filled, roberta.config().mask_token));
    filled.insert(mask, row.members[0].begin(), row.members[0].end());
    CHECK(filled == roberta.vocabulary.encode(whole, /*bos=*/false));
  }
}

TEST_CASE_FIXTURE(Scorer, "where one token spans the join, answer and rival are both scored from that token") {
  REQUIRE(ids_of("x he").size() == ids_of("x h").size());
  const ExperimentSpec spec{{.prompts = set_of(R"({"prompt": "x h", "answer": "e", "wrong": "q"})", Join::exact)}};
  const CheckedRow row = check(tiny, spec).at(0);
  CHECK(followed_by(row.tokens.prompt, row.tokens.members[0]) == ids_of("x he"));
  CHECK(followed_by(row.tokens.prompt, row.tokens.members[1]) == ids_of("x hq"));
  CHECK(row.score.value == about(std::log(probability("", "x he") / probability("", "x hq"))));
  CHECK_HAS(warnings(tiny, spec), "In row 1, one token spans the join");
}

TEST_CASE_FIXTURE(Scorer, "the members of a list add up, in every metric") {
  const PromptsPtr set = set_of(R"({"prompt": "xq", "answer": ["a", "the", "zj"], "wrong": ["k", "j"]})");
  const double right = probability("xq", "xq a") + probability("xq", "xq the") + probability("xq", "xq zj");
  const double wrong = probability("xq", "xq k") + probability("xq", "xq j");
  const std::map<Metric, double> expected = {{Metric::logit_diff, std::log(right / wrong)},
                                             {Metric::log_prob, std::log(right)},
                                             {Metric::prob_diff, right - wrong},
                                             {Metric::prob, right},
                                             {Metric::accuracy, right > wrong ? 1 : 0}};
  for (const auto& [metric, value] : expected) {
    CHECK(std::abs(run(tiny, {{.prompts = set, .metric = metric}}).mean_baseline() - value) <= 1e-4 * std::abs(value));
  }
  CHECK_REFUSED(run(tiny, {{.prompts = set, .metric = Metric::loss}}), "lists several");
  for (const char* list : {R"(["z", " z"])", R"(["zj", "z", "z k", "z"])"})
    CHECK(check(tiny, {{.prompts = one_row("xq", list)}}).at(0).score.value ==
          about(std::log(probability("xq", "xq z"))));
}

TEST_CASE_FIXTURE(Scorer, "a row that can be read in two ways, or not at all, is refused with the way out") {
  const auto refusal = [&](const std::string& rows) {
    return error_of([&] { run(tiny, {{.prompts = set_of(rows)}}); });
  };
  for (const char* wrong : {"k; j", "k|j", "k, j"})
    CHECK_HAS(refusal(Json{{"prompt", "xq"}, {"answer", "a"}, {"wrong", wrong}}.dump()), "Split several into a list");
  for (const char* wrong : {R"(["k; j"])", ";", "1,000", "<|endoftext|>"})
    CHECK(refusal(Json{{"prompt", "xq"}, {"answer", "a"}, {"wrong", wrong}}.dump()).empty());
  CHECK_HAS(refusal(R"({"prompt": "xq", "answer": "a", "wrong": " a"})"), "make the same tokens");
  CHECK_HAS(refusal(R"([{"prompt": "xq", "answer": "a", "wrong": "k"}, {"prompt": "zq", "answer": "a"}])"),
            "row 2: it has no wrong answer");
  CHECK_HAS(refusal(R"({"prompt": [{"role": "user", "content": "Hi"}], "answer": "a"})"), "no chat template");
  for (const char* family : {"families/t5", "families/bert"}) {
    const Model model = open_model(fixture(family).string(), {}, compute);
    CHECK_REFUSED(check(model, {{.prompts = one_row("the dog", "☃")}}), "row 1: The tokenizer cannot spell");
  }
}

TEST_CASE_FIXTURE(Scorer, "a trained model settles an open join, and a random one has no say") {
  const PromptsPtr set =
      set_of(R"([{"prompt": "after the rain , the key", "answer": "s"}, {"prompt": "today , the keys", "answer": "are"},
                                    {"prompt": "after the rain , the key", "answer": " s"}])");
  const ExperimentResult result = run(sandbox, {{.prompts = set}});
  CHECK(result.joins == std::vector<std::optional<Join>>{Join::exact, Join::space, Join::space});
  CHECK(result.baseline[0] == run(sandbox, {{.prompts = one_row("after the rain , the", "keys")}}).baseline[0]);
  CHECK(check(tiny, {{.prompts = one_row("xq zj kq zz", "zjq")}}).at(0).tokens.join == Join::space);
}

TEST_CASE_FIXTURE(Scorer, "a choice is correct if it beats each of the others") {
  const Matrix chances = probabilities(ids_of("xq")).bottomRows(1);
  std::vector<TokenId> order(chances.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, std::greater(), [&](TokenId id) { return chances(0, id); });
  Json row = {{"prompt", "xq"}, {"answer_id", order[0]}, {"wrong_id", Ids(order.begin() + 1, order.end())}};
  CHECK(check(tiny, {{.prompts = set_of(row.dump())}}).at(0).score.correct == 0);
  row["choices"] = "all";
  CHECK(check(tiny, {{.prompts = set_of(row.dump())}}).at(0).score.correct == 1);
}

TEST_CASE_FIXTURE(Scorer, "a loss with no answers still shows the top word") {
  Index top = 0;
  probabilities(ids_of("a dog")).bottomRows(1).row(0).maxCoeff(&top);
  CHECK(check(tiny, {{.prompts = set_of(R"({"prompt": "a dog"})"), .metric = Metric::loss}}).at(0).score.top == top);
}

TEST_CASE_FIXTURE(Scorer, "a position is a whole word, and a number is read as the rest of its column is") {
  const auto found = [&](const std::vector<std::pair<std::string, std::string>>& rows, const char* position = "at") {
    Json table;
    for (const auto& [prompt, at] : rows) table.push_back({{"prompt", prompt}, {"answer", "a"}, {"at", at}});
    const TokenizedPrompts tokenized(tiny, {.prompts = set_of(table.dump()), .bos = false, .position = position});
    return tiny.vocabulary.decode(
        std::span(tokenized.rows()[0].prompt).first(tokenized.rows()[0].position.value_or(-1) + 1));
  };
  CHECK(found({{"zq k zqj", "zq"}}) == "zq");
  CHECK(found({{"k zq jzq zq, k", "zq"}}) == "k zq jzq zq");
  CHECK(found({{"k zq jzq", "zq"}}) == "k zq");
  CHECK_REFUSED(found({{"k zqj", "zq"}}), "is not a word of the prompt");

  CHECK_REFUSED(found({{"zqj 1 k", "1"}}), R"(may be the word "1", which is token 4, or the index of "q")");
  CHECK(found({{"zqj 1 k", "1"}}, "at.word") == "zqj 1");
  CHECK(found({{"zqj 1 k", "1"}}, "at.index") == "zq");
  CHECK(found({{"zqj 1 k", "1"}, {"zq k", "k"}}) == "zqj 1");
  CHECK(found({{"zqj 1 k", "1"}, {"zq k", "2"}}) == "zq");
}

TEST_CASE_FIXTURE(Scorer, "masks side by side are one answer, and written-out special tokens are not doubled") {
  const Model bert = open_model(fixture("families/bert").string(), {}, compute);
  const auto score = [&](const std::string& prompt, const std::string& answer) {
    return check(bert, {{.prompts = one_row(prompt, answer)}}).at(0).score.value;
  };
  CHECK(score("a [MASK] [MASK] is", "the dog") == score("a [MASK] is", "the dog"));
  CHECK(score("a [MASK] [MASK] is", "dog") != score("a [MASK] is", "dog"));
  CHECK(score("[CLS] a [MASK] is [SEP]", "dog") == score("a [MASK] is", "dog"));
  CHECK(bert.vocabulary.read("[CLS] a ||| dog [SEP]", false) == bert.vocabulary.read("a ||| dog", false));

  const CheckpointCopy copy("families/llama");
  copy.patch("tokenizer.json", R"({"post_processor": {"type": "TemplateProcessing",
      "single": [{"SpecialToken": {"id": "[CLS]", "type_id": 0}}, {"Sequence": {"id": "A", "type_id": 0}}],
      "pair": [{"Sequence": {"id": "A", "type_id": 0}}, {"Sequence": {"id": "B", "type_id": 1}}],
      "special_tokens": {"[CLS]": {"id": "[CLS]", "ids": [2], "tokens": ["[CLS]"]}}}})");
  const Model llama = open_model(copy.path().string(), {}, compute);
  const Ids plain = llama.vocabulary.encode("", false);
  REQUIRE_FALSE(plain.empty());
  CHECK(llama.vocabulary.encode(llama.vocabulary.token_text(plain[0]), false) == plain);
}

TEST_CASE("a cell is a list if JSON or Python wrote it as one") {
  using Texts = std::vector<std::string>;
  CHECK(members_of(R"([" a", "b,\"c"])", false) == Texts{" a", "b,\"c"});
  CHECK(members_of(R"(['a', "it's", 'say "b"'])", false) == Texts{"a", "it's", "say \"b\""});
  CHECK(members_of("[33, 34]", false) == Texts{"33", "34"});
  CHECK(members_of("[7]", true) == Texts{"7"});
  for (const std::string text : {"[7]", "[]", "[MASK]", "33|34", "[[1]]", "['a'"})
    CHECK(members_of(text, false) == Texts{text});
}

TEST_CASE_FIXTURE(Scorer, "token ids are scored as they are, with their rank and the top token") {
  const Matrix chances = probabilities(ids_of("xq")).bottomRows(1);
  Index top = 0;
  chances.row(0).maxCoeff(&top);
  const std::vector<CheckedRow> rows =
      check(tiny, {{.prompts = set_of(fmt::format(R"([{{"prompt": "xq", "answer_id": 7, "wrong_id": [8, 9]}},
                                               {{"prompt": "xq", "answer_id": {}}}, {{"prompt": "xq", "answer_id": 7}}])",
                                                  top))}});
  CHECK(rows[0].score.value == about(std::log(chances(0, 7) / (chances(0, 8) + chances(0, 9)))));
  CHECK(rows[0].score.rank == 1 + (chances.array() > chances(0, 7)).count());
  CHECK(rows[0].score.top == top);
  CHECK(rows[1].score.correct == 1);
  CHECK(rows[2].score.correct == 0);
  CHECK_REFUSED(check(tiny, {{.prompts = set_of(R"({"prompt": "xq", "answer_id": 320})")}}), "from 0 to 319");
}

TEST_CASE_FIXTURE(Scorer, "whole sentences are compared from their first token, with or without --bos") {
  const PromptsPtr set = set_of(R"({"good": "a dog is", "bad": "k dogs is"})");
  CHECK(check(tiny, {{.prompts = set}}).at(0).score.value ==
        about(std::log(probability("", "a dog is") / probability("", "k dogs is"))));
  CHECK(run(tiny, {{.prompts = set, .bos = false}}).baseline == run(tiny, {{.prompts = set}}).baseline);
  Model without_one = tiny;
  without_one.vocabulary.begin_token.reset();
  CHECK_REFUSED(check(without_one, {{.prompts = set}}), "differ in their first token");
  CHECK_REFUSED(run(tiny, {{.prompts = set, .ablation = Ablation::patch}}), "whole sentences");
  CHECK_REFUSED(run(open_model((fixture("families/bert")).string(), {}, compute), {{.prompts = set}}),
                "only a plain decoder");
}

TEST_CASE_FIXTURE(Scorer, "a sweep of lists, ids and sentences equals whole runs with the head muted") {
  for (const char* rows : {R"([{"prompt": "xq", "answer": ["a", "zj"], "wrong": ["k", "zq"]},
                               {"prompt": "a dog", "answer_id": [3, 4], "wrong_id": 5}])",
                           R"([{"good": "a dog is", "bad": "a dogs is"}, {"good": "xq", "bad": "xz"}])"}) {
    for (const Metric metric : {Metric::logit_diff, Metric::prob_diff, Metric::accuracy}) {
      const ExperimentResult result = run(tiny, {{.prompts = set_of(rows), .metric = metric}});
      for (const ResultRow& line : result.rows) {
        ExperimentSpec muted = result.spec;
        muted.interventions.set_gain(head_of(line), 0);
        const std::vector<CheckedRow> whole = check(tiny, muted);
        for (std::size_t row = 0; row < whole.size(); ++row)
          CHECK(std::abs(line.values[row] - whole[row].score.value) <= 1e-3 * std::abs(line.values[row]));
        CHECK(line.accuracy() == mean_over(whole, &TokenizedPrompts::Score::correct));
      }
    }
  }
}

TEST_CASE_FIXTURE(Scorer, "without wrong answers a metric has its true name, and accuracy shows what pruning costs") {
  const Model classifier = open_model(fixture("families/distilbert-classifier").string(), {}, compute);
  const ExperimentResult result = run(classifier, {{.prompts = one_row("the fox", "positive")}});
  CHECK(result.spec.metric_used() == Metric::log_prob);
  CHECK_HAS(result.method, "The metric is log P(answer), summed");
  CHECK(result.baseline_accuracy() == (result.mean_baseline() > std::log(0.5F) ? 1 : 0));
  CHECK(Setup{.prompts = result.spec.prompts, .metric = Metric::prob_diff}.metric_used() == Metric::prob);

  const ExperimentResult pruning =
      run(sandbox, {{.prompts = generate_prompts(*find_shipped_set("sandbox-agreement"), 60)}, Pruning()});
  const auto none_left =
      std::ranges::find(pruning.rows, 0, [&](const ResultRow& row) { return Pruning().place_of(pruning, row); });
  CHECK(pruning.baseline_accuracy() > 0.9F);
  CHECK(none_left->accuracy() < 0.8F);
  // Its error bar belongs round the value that is drawn.
  CHECK(none_left->level.mean == about(pruning.mean_baseline() + none_left->effect.mean));
  CHECK((none_left->level.low < none_left->level.mean && none_left->level.mean < none_left->level.high));
}

TEST_CASE_FIXTURE(Scorer, "a push is taken at the first token in which answer and rival differ") {
  const auto pushes = [&](const char* row) {
    std::vector<float> values;
    for (const ResultRow& line : run(tiny, {{.prompts = set_of(row, Join::exact)}, HeadProfiles()}).rows)
      values.push_back(line.effect.mean);
    return values;
  };
  const std::vector<float> late = pushes(R"({"prompt": "xq", "answer": "735", "wrong": "729"})");
  const std::vector<float> direct = pushes(R"({"prompt": "xq7", "answer": "3", "wrong": "2"})");
  for (std::size_t head = 0; head < direct.size(); ++head) {
    CHECK(direct[head] != 0);
    CHECK(late[head] == about(direct[head]));
  }
}

TEST_CASE_FIXTURE(Scorer, "answers that cannot have been meant get a warning before any head is changed") {
  CHECK(warnings(sandbox, {{.prompts = one_row("today , the keys", "are")}}).empty());
  for (const char* answer : {"33-99", "389"})
    CHECK_HAS(warnings(sandbox, {{.prompts = one_row("today , the keys", answer)}}), "very unlikely");
  const PromptsPtr invisible = set_of(R"([{"prompt": "a b", "answer": "c"}, {"prompt": "a\u00a0b", "answer": "c"}])");
  CHECK_HAS(warnings(tiny, {{.prompts = invisible}}), "In row 2, a no-break space");

  ExperimentResult result{{}, {{.prompts = one_row("today , the keys", "389")}}};
  std::string seen;
  const auto on_warnings = [&](const ExperimentResult& so_far) {
    if (std::ranges::none_of(so_far.rows, &ResultRow::done)) seen = fmt::format("{}", so_far.warnings);
  };
  run_experiment(sandbox, ModelIdentity::of(sandbox, compute), result, compute, {.on_warnings = on_warnings});
  CHECK_HAS(seen, "very unlikely");
}

TEST_SUITE_END();
