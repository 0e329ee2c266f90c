#include "core/families/descriptions.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/prompts/prompt_check.hpp"
#include "core/lab/tuning/fit.hpp"
#include "core/lab/tuning/steer.hpp"
#include "core/model/trace.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("tuning");

TEST_CASE_FIXTURE(Machine, "in every decoder, a steering's heads, effects and logits are PyTorch's") {
  const Json cases = read_json_file(fixture("steering.json"));
  const lab::PromptsPtr pairs = lab::read_prompts(fixture("steering-pairs.csv").string(), {.join = lab::Join::exact});
  for (const auto& item : cases.items()) {
    CAPTURE(item.key());
    const Model model = open_model(fixture(item.key()).string(), {}, compute);
    const lab::Steering steering = lab::find_steering(model, {.prompts = pairs, .bos = false}, 2, compute);
    REQUIRE(Json(describe_sites(mapped(steering.edits, &Edit::site))) == item.value()["heads"]);
    for (std::size_t at = 0; at < steering.effects.size(); ++at)
      CHECK(std::abs(steering.effects[at] - item.value()["effects"][at].get<float>()) < 1e-3F);
    Interventions steered;
    steered.edits = steering.edits_at(3);
    const std::vector<float> logits = item.value()["logits"];
    CHECK(largest_difference(make_trace(*model.transformer, {{2, 17, 61, 5}, steered}, compute).logits,
                             Eigen::Map<const Matrix>(logits.data(), 1, std::ssize(logits))) < 1e-3F);
  }
}

TEST_CASE_FIXTURE(Machine, "a sweep under a steering adds it once") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  lab::Setup setup{.prompts = lab::read_prompts(fixture("circuit-prompts/bytes.csv").string())};
  Random random(1);
  for (const HeadId& head : {HeadId{0, 1}, HeadId{1, 0}})
    setup.interventions.edits.push_back({.site = Site::of(head),
                                         .scale = 3,
                                         .values = share(random_matrix(random, 1, model.config().d_k)),
                                         .kind = EditKind::add});
  lab::ExperimentResult result{{}, {setup, lab::Sweep()}};
  lab::run_experiment(model, result, compute);
  const lab::TokenizedPrompts tokenized = lab::settle_joins({model, setup}, compute);
  for (const lab::ResultRow& row : result.rows) {
    Interventions muted = setup.interventions;
    muted.set_site_gain(row.site(), 0);
    CHECK(std::abs(lab::mean_of(tokenized.values(muted, compute)) - result.mean_baseline() - row.effect.mean) < 1e-4F);
  }
}

TEST_CASE_FIXTURE(Machine, "a fit improves a metric on prompts that it did not see, also from a muted head") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  lab::PromptSet set{"rows", {{"prompt", "answer", "wrong"}, {}}, lab::Join::exact};
  for (char letter = 'a'; letter < 'q'; ++letter) set.table.rows.push_back({fmt::format("x {} zq", letter), "k", "j"});
  for (const lab::Metric metric : {lab::Metric::logit_diff, lab::Metric::loss}) {
    lab::Setup setup{.prompts = share(set), .metric = metric};
    setup.interventions.set_gain({1, 1}, 0);
    int steps = 0;
    const lab::Fit fit =
        lab::fit_gains(model, setup, 3, compute, [&](const lab::Fit& so_far) { CHECK(so_far.step == ++steps); });
    CHECK((fit.gains.size() == 3 && fit.seen == 8 && fit.unseen == 8));
    CHECK((metric == lab::Metric::loss ? fit.after < fit.before : fit.after > fit.before));
    for (const auto& [head, gain] : fit.gains) CHECK((gain >= 0 && gain <= kMaxGain));
  }
  set.table.rows.assign(4, set.table.rows[0]);
  CHECK_REFUSED(lab::fit_gains(model, {.prompts = share(set)}, 3, compute, [](const lab::Fit&) {}), "no prompt to try");
  CHECK_REFUSED(lab::fit_gains(model, {.prompts = share(set), .metric = lab::Metric::accuracy}, 3, compute, {}),
                "gradient");
}

TEST_SUITE_END();
