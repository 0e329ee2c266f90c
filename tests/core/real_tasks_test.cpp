// Prompt sets on pretrained models, against the figures of transformers and of the papers.
#include "core/families/open_model.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/lab/sites.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("real_tasks");

using namespace llmx::lab;

namespace {

using Score = TokenizedPrompts::Score;

struct RealModel : Machine {
  bool open(const std::string& id) {
    if (skip_if(cached_model(id).empty(), id + " is not in the Hugging Face cache")) return false;
    model = open_model(cached_model(id).string(), {}, compute);
    return true;
  }

  static ExperimentSpec spec_for(const std::string& file, const char* columns = "") {
    return {{.prompts = read_prompts(fixture("prompts/" + file).string(), {parse_column_map(columns)}), .bos = false}};
  }
  std::vector<CheckedRow> check(const ExperimentSpec& spec) const {
    return check_rows(settle_joins({model, spec}, compute), compute);
  }
  /// NaN stands for any figure.
  void check_scores(const ExperimentSpec& spec, float Score::* field, const std::vector<float>& expected) const {
    const std::vector<CheckedRow> rows = check(spec);
    REQUIRE(rows.size() == expected.size());
    for (std::size_t at = 0; at < rows.size(); ++at) {
      INFO(spec.prompts->name, ", row ", at + 1);
      if (!std::isnan(expected[at])) CHECK(std::abs(rows[at].score.*field - expected[at]) < 2e-3);
    }
  }
  ExperimentResult run(const ExperimentSpec& spec) const {
    ExperimentResult result{{}, spec};
    run_experiment(model, result, compute);
    return result;
  }
  static void check_effect(const ExperimentResult& result, const std::string& name, float expected) {
    const auto row = std::ranges::find(result.rows, name, [](const ResultRow& each) { return each.site().name(); });
    REQUIRE(row != result.rows.end());
    CHECK_MESSAGE(std::abs(row->effect.mean - expected) < 2e-3, name);
  }

  Model model;
};

}  // namespace

TEST_CASE_FIXTURE(RealModel, "GPT-2 does greater-than as published, with the published heads") {
  if (!open("openai-community/gpt2")) return;
  const PromptsPtr prompts = read_prompts("greater-than");
  ExperimentResult result{
      {},
      {{.prompts = prompts, .bos = false, .ablation = Ablation::patch, .metric = usual_metric(*prompts)},
       sweep_of({.estimates = true, .confirm = 0})}};
  run_experiment(model, result, compute);
  CHECK(result.warnings.empty());
  CHECK(std::abs(result.mean_baseline() - 0.81) < 0.06);
  std::ranges::sort(result.rows, {}, [](const ResultRow& row) { return row.effect.mean; });
  // The estimate only says which heads are worth measuring.
  Sweep largest;
  for (const ResultRow& row : std::span(result.rows).first(12)) largest.heads.push_back(head_of(row));
  std::ranges::sort(largest.heads);
  result = {{}, {result.spec, largest}};
  run_experiment(model, result, compute);
  std::ranges::sort(result.rows, {}, [](const ResultRow& row) { return row.effect.mean; });
  for (const std::string head : {"9.1", "8.11"})
    CHECK(std::ranges::count(std::span(result.rows).first(5), head, [](auto& row) { return head_of(row).name(); }));
}

TEST_CASE_FIXTURE(RealModel, "GPT-2 reads other tools' files, and settles the joins that they leave open") {
  if (!open("openai-community/gpt2")) return;
  check_scores(spec_for("answer-without-space.csv"), &Score::log_prob, {-3.471, -4.127});
  check_scores(spec_for("prompt-ends-open.csv"), &Score::log_prob, {NAN, -0.025, NAN, -1.730, NAN});
  check_scores(spec_for("other-column-names.csv"), &Score::value, {2.572});
  check_scores(spec_for("choice-index.jsonl"), &Score::log_prob, {-1.905, -4.836, -5.991});
  CHECK(mean_over(check(spec_for("choice-index.jsonl")), &Score::correct) == doctest::Approx(2.0 / 3));
  check_scores(spec_for("nested-template.json", "prompt=fact.template,answer=fact.target.text"), &Score::value,
               {-2.254, -2.385});
  check_scores(spec_for("list-of-pairs.json", "prompt=0,answer=1"), &Score::value, {-3.732, -4.588});
  for (const char* file :
       {"nested-valid.json", "answer-list.jsonl", "whole-sentence-pair.jsonl", "pandas.json", "quote.tsv"})
    CHECK_MESSAGE(std::isfinite(mean_over(check(spec_for(file)), &Score::value)), file);
  const std::vector<CheckedRow> alike = check(spec_for("nbsp.csv"));
  for (const CheckedRow& row : alike) CHECK(row.score.value == alike[0].score.value);
  CHECK_REFUSED(check(spec_for("semicolon-rivals.csv")), "Split several into a list");

  ExperimentSpec loss = spec_for("no-answers.csv");
  loss.metric = Metric::loss;
  CHECK(model.vocabulary.token_text(check(loss)[0].score.top) == " Paris");

  PromptSet copy = *read_prompts("greater-than");
  copy.join = Join::automatic;
  for (const CheckedRow& row : check({{.prompts = std::make_shared<const PromptSet>(copy), .bos = false}}))
    CHECK(row.tokens.join == Join::exact);
}

TEST_CASE_FIXTURE(RealModel,
                  "on GPT-2, means leave out the first token, estimates are checked, and a share is recovered") {
  if (!open("openai-community/gpt2")) return;
  const PromptsPtr facts = spec_for("facts.csv").prompts;
  const std::vector<HeadId> layers = {{1, 0}, {2, 0}};
  const ExperimentResult last = run({{.prompts = facts, .ablation = Ablation::mean, .position = "last"},
                                     sweep_of({.heads = layers, .site = SiteKind::mlp})});
  check_effect(last, "mlp.1", -0.007);
  check_effect(last, "mlp.2", 0.009);
  check_effect(run({{.prompts = spec_for("long-answers.csv").prompts, .ablation = Ablation::mean},
                    sweep_of({.heads = layers, .site = SiteKind::mlp})}),
               "mlp.1", -0.113);
  check_effect(run({{.prompts = facts, .ablation = Ablation::patch}, sweep_of({.estimates = true, .confirm = 20})}),
               "9.8", -0.470);
  const ExperimentResult restored = run({{.prompts = facts, .ablation = Ablation::restore, .position = "subject"},
                                         score_of(parse_sites("mlp.0-4", model.config()))});
  CHECK(std::abs(Share::of(restored).mean - 0.41) < 0.005);
  CHECK(Share::restores(restored));
}

TEST_CASE_FIXTURE(RealModel, "SmolLM2 keeps a line end and an indent, and reads conversations") {
  if (!open("HuggingFaceTB/SmolLM2-135M-Instruct")) return;
  check_scores(spec_for("chat-prompt-newline.jsonl"), &Score::value, {2.198, -0.560, 3.823});
  check_scores(spec_for("indented-answer.jsonl"), &Score::value, {NAN, -1.002, NAN});
  check_scores(spec_for("chat-messages.jsonl"), &Score::value, {0.509, 2.072});
}

TEST_CASE_FIXTURE(RealModel, "RoBERTa fills a mask with the spaces that the prompt has") {
  if (!open("FacebookAI/roberta-base")) return;
  check_scores(spec_for("mask-at-start.csv"), &Score::log_prob, {-0.280, -0.557, -0.002});
  check_scores(spec_for("mask-after-punctuation.csv"), &Score::log_prob, {NAN, -0.531, NAN, -0.002, NAN});
}

TEST_CASE_FIXTURE(RealModel, "BERT fills several masks, and reads a prompt out of its list") {
  if (!open("google-bert/bert-base-uncased")) return;
  check_scores(spec_for("one-mask-per-token.csv"), &Score::value, {-13.531, -6.038});
  check_scores(spec_for("prompt-in-a-list.jsonl", "prompt=sentences,answer=label"), &Score::value,
               {-2.593, -1.024, -0.895});
}

TEST_CASE_FIXTURE(RealModel, "Pythia's induction head fails without the layer that feeds it") {
  if (!open("EleutherAI/pythia-70m")) return;
  const auto induction = [&](const char* ablated) {
    return run({{.prompts = read_prompts("induction"), .ablated = parse_sites(ablated, model.config())},
                over<HeadProfiles>({{3, 6}})})
        .rows[0]
        .own.as<HeadProfile>()
        .behaviour.induction;
  };
  CHECK(induction("") > 0.9F);
  CHECK(induction("2.*") < 0.05F);
}

TEST_SUITE_END();
