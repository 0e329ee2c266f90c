// What the Lab scores for a row. tests/reference/compare_scoring.py does the same against transformers.
#include "core/base/json.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/cells.hpp"
#include "core/lab/joining.hpp"
#include "core/lab/prompt_check.hpp"
#include "core/model/forward.hpp"
#include "tests/support/support.hpp"

#include <fmt/ranges.h>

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
  std::vector<CheckedRow> check(const Model& model, const ExperimentSpec& plan) const {
    return check_rows(TokenizedPrompts(model, plan), compute);
  }
  std::string warnings(const Model& model, const ExperimentSpec& plan) const {
    return fmt::format("{}", fmt::join(warnings_for(TokenizedPrompts(model, plan), compute), "\n"));
  }
  ExperimentResult run(const Model& model, const ExperimentSpec& plan) const {
    ExperimentResult record{{}, plan};
    run_experiment(model, record, compute);
    return record;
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
    const CheckedRow row = check(tiny, {.prompts = one_row(each.prompt, each.answer, each.join)}).at(0);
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
    const Joiner joiner(model, Join::exact, /*bos=*/false);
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
    const Joiner automatic(model, Join::automatic, /*bos=*/false);
    CHECK(model.vocabulary.decode(automatic.join("the", automatic.encode("the"), "cat").tokens) == " cat");
  }
}

TEST_CASE_FIXTURE(Scorer, "a mask that starts the text is filled with no space before it") {
  const Model roberta = open_model(fixture("families/roberta").string(), {}, compute);
  for (const auto& [prompt, whole] : {std::pair{"[MASK] dog", "the dog"}, {"a [MASK] dog", "a the dog"}}) {
    const TokenizedPrompts::Row row = check(roberta, {.prompts = one_row(prompt, " the")}).at(0).tokens;
    Ids filled = row.prompt;
    const auto mask = filled.erase(std::ranges::find(filled, roberta.config().mask_token));
    filled.insert(mask, row.members[0].begin(), row.members[0].end());
    CHECK(filled == roberta.vocabulary.encode(whole, /*bos=*/false));
  }
}

TEST_CASE_FIXTURE(Scorer, "where one token spans the join, answer and rival are both scored from that token") {
  REQUIRE(ids_of("x he").size() == ids_of("x h").size());
  const ExperimentSpec plan{.prompts = set_of(R"({"prompt": "x h", "answer": "e", "wrong": "q"})", Join::exact)};
  const CheckedRow row = check(tiny, plan).at(0);
  CHECK(followed_by(row.tokens.prompt, row.tokens.members[0]) == ids_of("x he"));
  CHECK(followed_by(row.tokens.prompt, row.tokens.members[1]) == ids_of("x hq"));
  CHECK(row.score.value == about(std::log(probability("", "x he") / probability("", "x hq"))));
  CHECK_HAS(warnings(tiny, plan), "In row 1, one token spans the join");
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
    CHECK(std::abs(run(tiny, {.prompts = set, .metric = metric}).mean_baseline() - value) <= 1e-4 * std::abs(value));
  }
  CHECK_REFUSED(run(tiny, {.prompts = set, .metric = Metric::loss}), "lists several");
  CHECK_HAS(warnings(tiny, {.prompts = one_row("xq", R"(["a", " a"])")}), "counted once");
  CHECK_HAS(warnings(tiny, {.prompts = one_row("xq", R"(["z", "zj"])")}), "counted twice");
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
      check(tiny, {.prompts = set_of(fmt::format(R"([{{"prompt": "xq", "answer_id": 7, "wrong_id": [8, 9]}},
                                               {{"prompt": "xq", "answer_id": {}}}, {{"prompt": "xq", "answer_id": 7}}])",
                                                 top))});
  CHECK(rows[0].score.value == about(std::log(chances(0, 7) / (chances(0, 8) + chances(0, 9)))));
  CHECK(rows[0].score.rank == 1 + (chances.array() > chances(0, 7)).count());
  CHECK(rows[0].score.top == top);
  CHECK(rows[1].score.correct == 1);
  CHECK(rows[2].score.correct == 0);
  CHECK_REFUSED(check(tiny, {.prompts = set_of(R"({"prompt": "xq", "answer_id": 320})")}), "from 0 to 319");
}

TEST_CASE_FIXTURE(Scorer, "whole sentences are compared, and their first token counts only after a beginning token") {
  const PromptsPtr set = set_of(R"({"good": "a dog is", "bad": "k dogs is"})");
  CHECK(check(tiny, {.prompts = set}).at(0).score.value ==
        about(std::log(probability("", "a dog is") / probability("", "k dogs is"))));
  const ExperimentSpec bare{.prompts = set, .bos = false};
  CHECK(check(tiny, bare).at(0).tokens.members[0].size() == ids_of("a dog is").size() - 2);
  CHECK_HAS(warnings(tiny, bare), "differ in their first token");
  CHECK_REFUSED(run(tiny, {.prompts = set, .ablation = Ablation::patch}), "whole sentences");
  CHECK_REFUSED(run(open_model((fixture("families/bert")).string(), {}, compute), {.prompts = set}),
                "only a plain decoder");
}

TEST_CASE_FIXTURE(Scorer, "a sweep of lists, ids and sentences equals whole runs with the head muted") {
  for (const char* rows : {R"([{"prompt": "xq", "answer": ["a", "zj"], "wrong": ["k", "zq"]},
                               {"prompt": "a dog", "answer_id": [3, 4], "wrong_id": 5}])",
                           R"([{"good": "a dog is", "bad": "a dogs is"}, {"good": "xq", "bad": "xz"}])"}) {
    for (const Metric metric : {Metric::logit_diff, Metric::prob_diff, Metric::accuracy}) {
      const ExperimentResult record = run(tiny, {.prompts = set_of(rows), .metric = metric});
      for (const ResultRow& line : record.lines) {
        ExperimentSpec muted = record.plan;
        muted.interventions.set_gain(line.heads[0], 0);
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
  const ExperimentResult record = run(classifier, {.prompts = one_row("the fox", "positive")});
  CHECK(metric_used(record.plan) == Metric::log_prob);
  CHECK_HAS(record.method, "The metric is log P(answer), summed");
  CHECK(record.baseline_accuracy() == (record.mean_baseline() > std::log(0.5F) ? 1 : 0));
  CHECK(metric_used({.prompts = record.plan.prompts, .metric = Metric::prob_diff}) == Metric::prob);

  const ExperimentResult pruning =
      run(sandbox, {.kind = Kind::prune, .prompts = generate_prompts(*find_shipped_set("sandbox-agreement"), 60)});
  const auto none_left = std::ranges::find(
      pruning.lines, 0, [&](const ResultRow& line) { return pruning.subject.heads_left(line.heads); });
  CHECK(pruning.baseline_accuracy() > 0.9F);
  CHECK(none_left->accuracy() < 0.8F);
  // Its error bar belongs round the value that is drawn.
  CHECK(none_left->level.mean == about(pruning.mean_baseline() + none_left->effect.mean));
  CHECK((none_left->level.low < none_left->level.mean && none_left->level.mean < none_left->level.high));
}

TEST_CASE_FIXTURE(Scorer, "a result says which token began the prompts, and which heads were muted") {
  ExperimentSpec plan{.prompts = one_row("xq", "a"), .heads = {{1, 0}}};
  plan.interventions.set_gain({0, 2}, 0);
  CHECK_HAS(run(tiny, plan).method, "The beginning token <|endoftext|> comes first");
  plan.bos = false;
  const ExperimentResult record = run(tiny, plan);
  CHECK_HAS(record.method, "No beginning token");
  CHECK_HAS(record.method, "0.2 muted");
}

TEST_CASE_FIXTURE(Scorer, "a push is taken at the first token in which answer and rival differ") {
  const auto pushes = [&](const char* row) {
    std::vector<float> values;
    for (const ResultRow& line : run(tiny, {.kind = Kind::heads, .prompts = set_of(row, Join::exact)}).lines)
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

TEST_CASE_FIXTURE(Scorer, "one longer prompt changes the mean with a warning, or not at all when it is chosen") {
  const std::string rows = R"([{"prompt": "xq zj", "answer": "a"}, {"prompt": "zq kk", "answer": "a"})";
  ExperimentSpec plan{.prompts = set_of(rows + "]"), .ablation = Ablation::mean};
  const ExperimentResult equal = run(tiny, plan);
  CHECK(warnings(tiny, plan).find("differ in length") == std::string::npos);

  plan.reference = plan.prompts;
  plan.prompts = set_of(rows + R"(, {"prompt": "xq zj kk", "answer": "a"}])");
  CHECK_HAS(warnings(tiny, plan), "--mean by-position");
  CHECK(run(tiny, plan).lines[0].values[0] != about(equal.lines[0].values[0]));
  plan.mean = Mean::by_position;
  CHECK(warnings(tiny, plan).find("differ in length") == std::string::npos);
  CHECK(run(tiny, plan).lines[0].values[0] == about(equal.lines[0].values[0]));
}

TEST_CASE_FIXTURE(Scorer, "answers that cannot have been meant get a warning before any head is changed") {
  CHECK(warnings(sandbox, {.prompts = one_row("today , the keys", "are")}).empty());
  for (const char* answer : {"are|were", "33-99", "389"})
    CHECK_HAS(warnings(sandbox, {.prompts = one_row("today , the keys", answer)}), "very unlikely");
  CHECK_HAS(warnings(sandbox, {.prompts = one_row("today , the keys", "are", Join::exact)}),
            "far likelier with --join auto");
  const PromptsPtr invisible = set_of(R"([{"prompt": "a b", "answer": "c"}, {"prompt": "a\u00a0b", "answer": "c"}])");
  CHECK_HAS(warnings(tiny, {.prompts = invisible}), "In row 2, the text holds a no-break space");

  CHECK_HAS(warnings(tiny, {.prompts = one_row("cafe\u0301", "a")}), "an accent is a character of its own");

  ExperimentResult record{{}, {.prompts = one_row("today , the keys", "389")}};
  std::string seen;
  const auto on_warnings = [&](const ExperimentResult& so_far) {
    if (std::ranges::none_of(so_far.lines, &ResultRow::done)) seen = fmt::format("{}", so_far.warnings);
  };
  run_experiment(sandbox, ModelIdentity::of(sandbox), record, compute, {.on_warnings = on_warnings});
  CHECK_HAS(seen, "very unlikely");
}

TEST_SUITE_END();
