// Prompt sets on pretrained models, against the figures of transformers and of the papers.
#include <fmt/ranges.h>
#include "core/families/open_model.hpp"
#include "core/lab/prompt_check.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("real_tasks");

using namespace llmx::lab;

namespace {

struct RealModel : Machine {
  bool open(const std::string& id) {
    if (skip_if(cached_model(id).empty(), id + " is not in the Hugging Face cache")) return false;
    model = open_model(cached_model(id).string(), {}, compute);
    return true;
  }
  bool open_with_files(const std::string& id) {
    return !skip_if(!is_folder(shared_file("failing")), "../shared/failing is absent") && open(id);
  }

  TokenizedPrompts tokenized(const std::string& file, const PromptOptions& options = {}) const {
    return {model, {.prompts = read_prompts(shared_file("failing/" + file).string(), options), .bos = false}};
  }
  std::string warnings(const std::string& file) const {
    return fmt::format("{}", fmt::join(warnings_for(tokenized(file), compute), "\n"));
  }
  void check_scores(const TokenizedPrompts& tokenized, float TokenizedPrompts::Score::* field,
                    const std::vector<float>& expected) const {
    const std::vector<CheckedRow> rows = check_rows(tokenized, compute);
    REQUIRE(rows.size() == expected.size());
    for (std::size_t at = 0; at < rows.size(); ++at) CHECK(std::abs(rows[at].score.*field - expected[at]) < 2e-3);
  }

  Model model;
};

}  // namespace

TEST_CASE_FIXTURE(RealModel, "GPT-2 does greater-than as published, with the published heads") {
  if (!open("openai-community/gpt2")) return;
  const PromptsPtr prompts = read_prompts("greater-than");
  ExperimentResult record{
      {}, {.prompts = prompts, .bos = false, .ablation = Ablation::patch, .metric = usual_metric(*prompts)}};
  run_experiment(model, record, compute);
  CHECK(record.warnings.empty());
  CHECK(std::abs(record.mean_baseline() - 0.81) < 0.06);
  std::ranges::sort(record.lines, {}, [](const ResultRow& line) { return line.effect.mean; });
  for (const std::string head : {"9.1", "8.11"})
    CHECK(std::ranges::count(std::span(record.lines).first(5), head, [](auto& line) { return line.heads[0].name(); }));
}

TEST_CASE_FIXTURE(RealModel, "files of other tools run on GPT-2, and doubtful ones get a warning") {
  if (!open_with_files("openai-community/gpt2")) return;
  check_scores(tokenized("answer-without-space.csv", {.join = Join::exact}), &TokenizedPrompts::Score::log_prob,
               {-3.471, -4.127});
  check_scores(tokenized("other-column-names.csv"), &TokenizedPrompts::Score::value, {2.572});
  for (const char* file : {"nested-valid.json", "answer-list.jsonl", "whole-sentence-pair.jsonl", "pandas.json"})
    CHECK_MESSAGE(std::isfinite(mean_over(check_rows(tokenized(file), compute), &TokenizedPrompts::Score::value)),
                  file);
  CHECK_HAS(warnings("answer-without-space.csv"), "--join exact");
  CHECK_HAS(warnings("quote.tsv"), "a quote joins several lines");
  CHECK_HAS(warnings("mixed.csv"), "line 3, and was read as Windows-1252");
  CHECK_HAS(warnings("cp1251.csv"), "--encoding");
  CHECK_HAS(warnings("nbsp.csv"), "no-break space");
}

TEST_CASE_FIXTURE(RealModel, "a chat prompt keeps its line end") {
  if (!open_with_files("HuggingFaceTB/SmolLM2-135M-Instruct")) return;
  check_scores(tokenized("chat-prompt-newline.jsonl"), &TokenizedPrompts::Score::value, {2.198, -0.560, 3.823});
}

TEST_CASE_FIXTURE(RealModel, "RoBERTa fills a mask that starts the text") {
  if (!open_with_files("FacebookAI/roberta-base")) return;
  check_scores(tokenized("mask-at-start.csv"), &TokenizedPrompts::Score::log_prob, {-0.280, -0.557, -0.002});
}

TEST_SUITE_END();
