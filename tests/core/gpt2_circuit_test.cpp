#include "core/base/json.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/weights/head_weights.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("gpt2_circuit");

using namespace llmx::lab;

TEST_CASE_FIXTURE(Machine, "GPT-2's sweeps agree with transformers, and find the published circuit") {
  const fs::path cached = cached_model("openai-community/gpt2");
  if (skip_if(cached.empty(), "openai-community/gpt2 is not in the Hugging Face cache")) return;
  const Model model = open_model(cached.string(), {}, compute);
  const auto at = [](const char* name) {
    return parse_damping(std::string(name) + "=0").first.block * 12 +
           parse_damping(std::string(name) + "=0").first.index;
  };

  for (const ShippedSet& set : kShippedSets) {
    if (set.reader == ModelKind::decoder && set.name != std::string_view("facts"))
      CHECK(TokenizedPrompts::problems_of(
                model, {.prompts = generate_prompts(set, 500), .ablation = Ablation::patch, .position = "position"})
                .empty());
  }
  CHECK(TokenizedPrompts::problems_of(model, {.prompts = read_prompts("facts"), .position = "subject.all"}).empty());
  const std::vector<Behaviour> scores = measure_behaviours(model, compute);
  for (const char* head : {"5.5", "6.9"}) CHECK(scores[at(head)].label() == "induction");
  for (const char* head : {"2.2", "4.11"}) CHECK(scores[at(head)].label() == "previous token");
  for (const char* head : {"0.1", "3.0"}) CHECK(scores[at(head)].label() == "duplicate token");

  if (skip_if(!is_file(shared_file("reference/ioi.csv")), "../shared/reference/ioi.csv is absent")) return;
  const PromptsPtr prompts = read_prompts(shared_file("reference/ioi.csv").string());
  ExperimentResult heads{{}, {{.prompts = prompts}, HeadProfiles()}};
  run_experiment(model, heads, compute);
  const auto rank = [&](const char* head, const auto& score) {
    return std::ranges::count_if(heads.rows,
                                 [&](const ResultRow& row) { return score(row) > score(heads.rows[at(head)]); });
  };
  for (const char* head : {"5.5", "5.8", "5.9", "6.9"})
    CHECK(rank(head, [](const ResultRow& row) { return row.own.as<HeadProfile>().on_prompts.induction; }) < 6);
  for (const char* head : {"0.1", "0.10", "3.0"})
    CHECK(rank(head, [](const ResultRow& row) { return row.own.as<HeadProfile>().on_prompts.duplicate; }) < 5);
  for (const char* head : {"9.9", "9.6", "10.0"})
    CHECK(rank(head, [](const ResultRow& row) { return row.effect.mean; }) < 4);

  for (const Json& expected : read_json_file(fixture("gpt2-ioi.sweeps.json"))) {
    ExperimentResult result{
        {},
        {{.prompts = prompts,
          .ablation = static_cast<Ablation>(Fields(expected, "").choice("ablation", kAblationNames))}}};
    run_experiment(model, result, compute);
    CHECK(std::abs(result.mean_baseline() - 3.552) < 5e-4);
    for (std::size_t head = 0; head < 144; ++head)
      CHECK(std::abs(result.rows[head].effect.mean - expected["effects"][head].get<float>()) < 1e-3);
    if (result.spec.ablation != Ablation::patch) continue;
    for (const char* head : {"9.9", "10.0", "7.3", "7.9", "8.6", "8.10"}) {
      const ResultRow& published = result.rows[at(head)];
      CHECK(published.effect.mean < 0);  // eight prompts are too few for every interval to exclude 0
      CHECK(std::ranges::count_if(result.rows,
                                  [&](const ResultRow& row) { return row.effect.mean < published.effect.mean; }) < 12);
    }
    for (const char* head : {"10.7", "11.10"}) CHECK(result.rows[at(head)].effect.low > 0);
  }
}

TEST_CASE_FIXTURE(Machine, "paths, groups, edges and weights of GPT-2 give the published circuit") {
  const fs::path cached = cached_model("openai-community/gpt2");
  if (skip_if(cached.empty(), "openai-community/gpt2 is not in the Hugging Face cache")) return;
  const Model model = open_model(cached.string(), {}, compute);
  const auto run = [&](const ExperimentSpec& spec) {
    ExperimentResult result{{}, spec};
    run_experiment(model, result, compute);
    return result;
  };

  ExperimentSpec kept{
      {.prompts = read_prompts("ioi"), .reference = read_prompts("ioi-abc"), .ablation = Ablation::mean},
      score_of(parse_sites("9.9,9.6,10.0,10.7,11.10,7.3,7.9,8.6,8.10,5.5,5.8,5.9,6.9,0.1,0.10,3.0,2.2,"
                           "4.11,9.0,9.7,10.1,10.2,10.6,10.10,11.2,11.9",
                           model.config()),
               true)};
  const ExperimentResult score = run(kept);
  CHECK(Share::of(score).mean > 0.8F);
  CHECK(score.rows[0].level.mean > 0.8F * score.mean_baseline());

  const WeightsReport weights = analyse_weights(model, parse_heads("5.5,9.6,9.9,10.0,10.7", model.config()), compute);
  CHECK(weights.heads[0].composition[1].value_or(Composition()).head.name() ==
        "4.11");  // a previous-token head feeds its keys
  for (const HeadWeights& mover : std::span(weights.heads).subspan(1, 3)) CHECK(mover.copy_score > 0.945F);
  CHECK(weights.heads[4].negative_copy_score > 0.95F);

  if (skip_if(!is_file(shared_file("reference/ioi.csv")), "../shared/reference/ioi.csv is absent")) return;
  const PromptsPtr prompts = read_prompts(shared_file("reference/ioi.csv").string());
  // PyTorch's, in float64. It depends on the least likely tokens, which a float32 sum easily drops.
  const ExperimentResult estimate = run({{.prompts = prompts, .metric = Metric::log_prob},
                                         sweep_of({.site = SiteKind::mlp, .estimates = true, .confirm = 0})});
  CHECK(std::abs(estimate.rows.at(10).effect.mean + 0.4497F) < 3e-4);

  const std::map<std::string, std::map<std::string, float>> published = {
      {"logits", {{"9.9", -6.548F}, {"9.6", -2.847F}, {"10.0", -1.193F}, {"10.7", 3.842F}, {"11.10", 1.976F}}},
      {"9.9.q,9.6.q,10.0.q", {{"8.6", -1.277F}, {"8.10", -0.756F}, {"7.9", -0.510F}, {"7.3", -0.277F}}}};
  for (const auto& [receivers, effects] : published) {
    ExperimentResult paths = run({{.prompts = prompts, .ablation = Ablation::patch},
                                  sweep_of({.receivers = parse_receivers(receivers, model.config())})});
    // Among the heads that the answer relies on, the published ones come first.
    std::erase_if(paths.rows,
                  [&](const ResultRow& row) { return row.effect.mean > 0 && !effects.contains(row.site().name()); });
    std::ranges::sort(paths.rows, std::greater(), [](const ResultRow& row) { return std::abs(row.effect.mean); });
    for (const ResultRow& row : std::span(paths.rows).first(effects.size()))
      CHECK(std::abs(row.effect.mean - effects.at(row.site().name())) < 1e-3);
  }
  const ExperimentResult circuit = run({{.prompts = prompts, .ablation = Ablation::patch}, circuit_of(200)});
  CHECK(node_name(edges_of(circuit).at(0).from, circuit.identity.grid) == "9.9");
  CHECK(node_name(edges_of(circuit).at(0).to, circuit.identity.grid) == "logits");
}

TEST_SUITE_END();
