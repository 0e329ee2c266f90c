#include <fmt/format.h>
#include "core/base/error.hpp"
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/results/statistics.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/model/forward.hpp"
#include "core/sandbox/vocabulary.hpp"
#include "tests/support/experiments.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("lab");

using namespace llmx::lab;

namespace {

struct Experimenter : Machine {
  ExperimentResult run(const Model& model, const ExperimentSpec& spec, Shard shard = {}) const {
    ExperimentResult result{{}, spec, shard};
    run_experiment(model, result, compute);
    return result;
  }
  static PromptsPtr prompts(const std::string& csv) {
    return std::make_shared<const PromptSet>(PromptSet{"set.csv", parse_table(csv, "set.csv", "prompt")});
  }
  static PromptsPtr shipped(const char* name, int rows) { return generate_prompts(*find_shipped_set(name), rows); }

  Model tiny = open_model(fixture("gpt2-tiny").string(), {}, compute);
  Model sandbox = open_model(fixture("sandbox-v1").string(), {}, compute);
  PromptsPtr tiny_prompts = read_prompts(fixture("tiny-prompts.csv").string());
};

Matrix last_logits(const Model& model, const Interventions& interventions, const Compute& compute) {
  const std::vector<TokenId> ids = model.vocabulary.encode("the keys", true);
  return logits_of(*model.transformer, forward(*model.transformer, Batch(ids), interventions, compute), compute.pool);
}

}  // namespace

TEST_CASE_FIXTURE(
    Experimenter,
    "every ablation, metric and position agrees with hooks on transformers, for answers of several tokens") {
  const Json cases = read_json_file(fixture("gpt2-tiny.sweeps.json"));
  REQUIRE(cases.size() == 48);
  for (const Json& expected : cases) {
    INFO(expected.dump());
    const Fields fields(expected, "");
    const ExperimentResult result =
        run(tiny, {{.prompts = tiny_prompts,
                    .ablation = static_cast<Ablation>(fields.choice("ablation", kAblationNames)),
                    .metric = static_cast<Metric>(fields.choice("metric", kMetricNames)),
                    .position = fields.text("position")}});
    CHECK(std::abs(result.mean_baseline() - expected["baseline"].get<float>()) < 1e-4);
    for (std::size_t head = 0; head < result.rows.size(); ++head)
      CHECK(std::abs(result.rows[head].effect.mean - expected["effects"][head].get<float>()) < 1e-4);
  }
}

TEST_CASE_FIXTURE(Experimenter,
                  "resampling from one other prompt is patching with it, and the mean says how it was taken") {
  const PromptsPtr pair = prompts("prompt,answer,corrupted\nxq zj,the,xq kk\n");
  const ExperimentResult patched = run(tiny, {{.prompts = pair, .ablation = Ablation::patch}});
  const ExperimentResult resampled = run(
      tiny,
      {{.prompts = pair, .reference = prompts("prompt\nxq zj\nxq kk\nxq zj kk\n"), .ablation = Ablation::resample}});
  for (std::size_t head = 0; head < patched.rows.size(); ++head)
    CHECK(resampled.rows[head].values == patched.rows[head].values);
  CHECK(patched.rows[0].effect.mean != 0);
  CHECK_HAS(run(tiny, {{.prompts = tiny_prompts, .ablation = Ablation::mean}}).method, "position by position");
  CHECK_HAS(run(tiny, {{.prompts = pair, .reference = tiny_prompts, .ablation = Ablation::mean}}).method,
            "over all positions but the first");
  CHECK(std::isnan(patched.rows[0].effect.low));
}

TEST_CASE_FIXTURE(Experimenter, "a zero ablation is a gain of 0, with the mask off too") {
  for (const bool mask : {true, false}) {
    ExperimentSpec spec{{.prompts = tiny_prompts}};
    spec.interventions.switches.mask = mask;
    spec.interventions.set_gain({0, 0}, 0.5F);
    const ExperimentResult sweep = run(tiny, spec);
    spec.experiment = over<Dose>({{1, 1}});
    const ExperimentResult dose = run(tiny, spec);
    CHECK(dose.rows[0].effect.mean == doctest::Approx(sweep.rows[tiny.config().heads + 1].effect.mean).epsilon(1e-4));
    CHECK(dose.rows[4].effect.mean == 0);
    CHECK(std::ranges::none_of(
        dose.rows, [&](const ResultRow& row) { return row.control > 0 && row.sites == sites_of(spec.kind().heads); }));
  }
}

TEST_CASE_FIXTURE(Experimenter, "a result says which token began the prompts, and which heads were muted") {
  ExperimentSpec spec{{.prompts = prompts("prompt,answer\nxq,a\n")}, sweep_of({.heads = {{1, 0}}})};
  spec.interventions.set_gain({0, 2}, 0);
  CHECK_HAS(run(tiny, spec).method, "The beginning token <|endoftext|> comes first");
  spec.bos = false;
  const ExperimentResult result = run(tiny, spec);
  CHECK_HAS(result.method, "No beginning token");
  CHECK_HAS(result.method, "0.2 muted");
}

TEST_CASE_FIXTURE(Experimenter, "the first token has a mean of its own, whatever the prompts' lengths") {
  // Every prompt starts with the beginning token, so that mean is the token's own value.
  const PromptsPtr set = prompts("prompt,answer\nxq zj,a\nzq kk jq,a\n");
  for (const Mean mean : {Mean::automatic, Mean::by_position, Mean::overall}) {
    const ExperimentSpec spec{{.prompts = set, .ablation = Ablation::mean, .position = "0", .mean = mean},
                              sweep_of({.site = SiteKind::mlp})};
    for (const ResultRow& row : run(tiny, spec).rows) CHECK(std::abs(row.effect.mean) < 1e-5F);
  }
}

TEST_CASE_FIXTURE(Experimenter, "the scores on random tokens follow what is damped or ablated") {
  const auto scores_in_layer_1 = [&](ExperimentSpec spec) {
    spec.experiment = HeadProfiles();
    spec.prompts = prompts("prompt,answer,corrupted\nxq,a,zq\n");
    return run(tiny, spec).rows.back().own.as<HeadProfile>().behaviour.induction;
  };
  const doctest::Approx plain = doctest::Approx(scores_in_layer_1({})).epsilon(1e-4).scale(0);
  ExperimentSpec damped;
  damped.interventions.set_gain({0, 1}, 0);
  CHECK(scores_in_layer_1(damped) != plain);
  const std::vector<Site> head = {Site::of({0, 1})};
  CHECK(scores_in_layer_1({{.ablated = head}}) == doctest::Approx(scores_in_layer_1(damped)).epsilon(1e-4).scale(0));
  for (const Ablation ablation : {Ablation::mean, Ablation::patch})
    CHECK(scores_in_layer_1({{.ablation = ablation, .ablated = head}}) != plain);
}

TEST_CASE_FIXTURE(Experimenter, "an estimate is measured on for as long as it is off, and no longer") {
  const auto measured = [&](const ExperimentSpec& spec) {
    const ExperimentResult result = run(tiny, spec);
    return std::ranges::count_if(result.rows, [&](const ResultRow& row) { return !row.is_estimated; });
  };
  ExperimentSpec spec{{.prompts = prompts("prompt,answer,corrupted\nxq zj kq,a,zq jj xx\n"), .position = "each"},
                      sweep_of({.site = SiteKind::resid, .estimates = true})};
  CHECK(measured(spec) == 2 * std::ssize(tiny.vocabulary.encode("xq zj kq", /*bos=*/true)));
  std::get<Sweep>(spec.experiment).confirm = 0;
  CHECK(measured(spec) == 0);
  // Taking away a head that is nearly mute is a small change, which the gradient foresees.
  spec = {{.prompts = prompts("prompt,answer_id,wrong_id\nxq zj kq,7,8\n"), .position = "each"},
          sweep_of({.estimates = true})};
  for (const HeadId& head : tiny.config().grid().all()) spec.interventions.set_gain(head, 0.01F);
  CHECK(measured(spec) == Sweep::kFewestConfirmed);
}

TEST_CASE_FIXTURE(Experimenter, "a map of what is restored has the prompt's own tokens") {
  const ExperimentSpec spec{{.prompts = prompts("prompt,answer,corrupted\nxq,a,zj\n"),
                             .bos = false,
                             .ablation = Ablation::restore,
                             .position = "each"}};
  CHECK(run(tiny, spec).own.as<SweepFindings>().tokens == std::vector<std::string>{"x", "q"});
}

TEST_CASE_FIXTURE(Experimenter, "rows that cannot be used are named") {
  const PromptsPtr set =
      prompts("prompt,answer,corrupted,position\nxq zj,a,xq kk,zj\n\nxq zj,a,xq,zj\nxq,,xq,0\nxq,a,xq,9\nxq,a,xq,kk\n");
  const ExperimentSpec spec{{.prompts = set, .ablation = Ablation::patch, .position = "position"}};
  for (const char* part : {"set.csv, row 2 (line 4): The prompt has 6 tokens and the corrupted one 3",
                           "row 3 (line 5): It has no answer", "no position 9", "\"kk\" is not a word"})
    CHECK_REFUSED(run(tiny, spec), part);
  CHECK(TokenizedPrompts::problems_of(tiny, spec).size() == 4);
  CHECK_REFUSED(run(tiny, {{.prompts = prompts("prompt,answer\nxq,a\n"), .ablation = Ablation::resample}}),
                "No other reference prompt");
  CHECK_REFUSED(run(tiny, {{.prompts = prompts("prompt,answer\nxq,a\n"), .ablation = Ablation::patch}}),
                "no column \"corrupted\"");
  CHECK_REFUSED(run(tiny, {{.prompts = prompts("prompt,answer\n" + std::string(30, 'x') + ",a\n")}}), "at most 24");
  CHECK(parse_heads("1.*, 0-1.0", tiny.config()).size() == tiny.config().heads + 1);
  CHECK_REFUSED(parse_heads("4", tiny.config()), "does not name heads");
  CHECK_REFUSED(parse_heads("0-9.0", tiny.config()), "no head 9.0");
}

TEST_CASE_FIXTURE(Experimenter,
                  "shards merged, and runs stopped and resumed from their files, equal the uninterrupted run") {
  for (const Experiment& experiment : std::vector<Experiment>{Sweep(), over<Dose>({{0, 1}}), Pruning()}) {
    const ExperimentSpec spec{{.prompts = shipped("sandbox", 150), .ablation = Ablation::mean}, experiment};
    const ExperimentResult whole = run(sandbox, spec);
    ExperimentResult result{{}, spec};
    int stops = 0;
    for (; !result.finished(); ++stops) {
      try {
        int pieces = 0;
        run_experiment(sandbox, result, compute, [&](const ExperimentResult&) {
          if (++pieces == (spec.name() == "prune" ? 7 : 2)) throw Cancelled();
        });
      } catch (const Cancelled&) {
        write_result(folder / "run.json", result, Durability::process);
        result = read_result(folder / "run.json");
      }
    }
    CHECK(stops > 1);
    CHECK(describe_result(result).dump() == describe_result(whole).dump());
    if (spec.name() != "sweep") continue;

    std::vector<ExperimentResult> shards;
    std::vector<std::string> files;
    for (const char* shard : {"3/3", "2/3", "1/3"}) {
      shards.push_back(run(sandbox, spec, parse_shard(shard)));
      files.push_back((folder / fmt::format("{}.csv", files.size())).string());
      write_results(files.back(), shards.back());
    }
    CHECK(describe_result(merge_results(shards, files)).dump() == describe_result(whole).dump());
    CHECK(merge_csv(files) == results_csv(whole));
    CHECK_REFUSED(merge_csv({files[0], files[1]}), "Shard 1/3 is missing");
    CHECK_REFUSED(merge_csv({files[0], files[0], files[1]}), "the same shard");
    shards[1].spec.seed = 1;
    CHECK_REFUSED(merge_results(shards, files), "not shards of one sweep");
  }
}

TEST_CASE("the bootstrap's interval covers the true mean about 95 times in 100, also when rows come in groups") {
  Random random(32);
  std::array<int, 2> covered{};
  constexpr int kTrials = 200;
  for (int trial = 0; trial < kTrials; ++trial) {
    std::vector<float> values;
    std::array<std::vector<int>, 2> groups;
    for (int group = 0; group < 50; ++group) {
      const float shared = random.symmetric();
      for (int member = 0; member < 4; ++member) {
        groups[0].push_back(group);
        groups[1].push_back(static_cast<int>(values.size()));
        values.push_back(shared + 0.1F * random.symmetric());
      }
    }
    for (std::size_t way = 0; way < 2; ++way) {
      const Estimate estimate = bootstrap(values, groups.at(way), trial);
      covered.at(way) += static_cast<int>(estimate.low < 0 && estimate.high > 0);
    }
  }
  CHECK((covered[0] > 0.89 * kTrials && covered[0] < 0.99 * kTrials));
  CHECK(covered[1] < 0.8 * kTrials);  // rows that are wrongly taken as independent
}

TEST_CASE("so does the interval of a few prompts, and one prompt has none") {
  Random random(33);
  constexpr int kTrials = 1000;
  for (const int count : {2, 3, 8, 19}) {
    std::vector<int> groups(count);
    std::iota(groups.begin(), groups.end(), 0);
    int covered = 0;
    for (int trial = 0; trial < kTrials; ++trial) {
      std::vector<float> values(count);
      for (float& value : values) value = random.symmetric() + random.symmetric() + random.symmetric();
      const Estimate estimate = bootstrap(values, groups, trial);
      covered += static_cast<int>(estimate.low < 0 && estimate.high > 0);
    }
    CHECK_MESSAGE((covered > 0.92 * kTrials && covered < 0.98 * kTrials), count);
  }
  // scipy.stats.ttest_1samp([1, 2, 6], 0).confidence_interval()
  CHECK(bootstrap(std::array{1.0F, 2.0F, 6.0F}, std::array{0, 1, 2}, 0).high == doctest::Approx(9.5724).epsilon(1e-4));
  CHECK(std::isnan(bootstrap(std::array{1.0F, 2.0F}, std::array{0, 0}, 0).low));
}

TEST_CASE_FIXTURE(Experimenter, "the sandbox's sets are right, patching flips them, and greedy pruning beats chance") {
  for (const ShippedSet& set : kShippedSets) {
    if (set.reader != ModelKind::sandbox) continue;
    INFO(std::string(set.name));
    CHECK(run(sandbox, {{.prompts = shipped(set.name, 40), .position = "position"}}).mean_baseline() > 0.5F);
    CHECK(run(sandbox, {{.prompts = shipped(set.name, 40), .ablation = Ablation::restore}}).mean_baseline() < -0.5F);
  }
  const ExperimentResult pruning = run(sandbox, {{.prompts = shipped("sandbox-pronoun", 60)}, Pruning()});
  CHECK(std::ranges::count_if(pruning.baseline, [](float value) { return std::isnan(value); }) == 30);
  const auto last_head = std::span(pruning.rows).last(8).first(4);
  CHECK(std::ranges::all_of(last_head,
                            [&](const ResultRow& row) { return row.effect.mean <= last_head[0].effect.mean + 1e-5F; }));
}

TEST_CASE_FIXTURE(Experimenter,
                  "a last layer's push is the slope of the logit difference, once the norm's scale is held") {
  // With its feed-forward layer silenced, only the final norm lies between that layer's heads and the logits.
  Parameters parameters = unpack(*tiny.transformer);
  parameters.blocks.back().narrow.weight.setZero();
  Model model = tiny;
  model.transformer = std::make_shared<const Transformer>(pack(tiny.config(), parameters));
  const PromptsPtr set = prompts("prompt,answer,wrong\nxq zj,the,a\n");
  const HeadId head{1, 2};
  const float push = run(model, {{.prompts = set}, over<HeadProfiles>({head})}).rows[0].effect.mean;

  const std::vector<TokenId> ids = model.vocabulary.encode("xq zj ", true);
  Interventions muted;
  muted.set_gain(head, 0);
  const Matrix with = forward(*model.transformer, Batch(ids), {}, compute).bottomRows(1);
  const Matrix write = with - forward(*model.transformer, Batch(ids), muted, compute).bottomRows(1);
  const auto deviation = [](const Matrix& row) { return std::sqrt((row.array() - row.mean()).square().mean()); };
  const Matrix logits = logits_of(*model.transformer, write, pool) - logits_of(*model.transformer, 0 * write, pool);
  // Both start with a token for the space, so the push is taken after it.
  const auto id = [&](const char* word) { return model.vocabulary.encode(word, false).at(1); };
  REQUIRE(id(" the") != id(" a"));
  CHECK(push == doctest::Approx((logits(0, id(" the")) - logits(0, id(" a"))) * deviation(write) / deviation(with))
                    .epsilon(1e-3));
}

TEST_CASE_FIXTURE(Experimenter, "each way of acting on a head changes what it says, and nothing else") {
  const HeadId head{0, 1};
  const HeadStats before = measure_head(sandbox, head, compute);
  Interventions damped;
  damped.set_gain(head, 0);
  const Model pruned = edit_head(sandbox, EditMethod::prune, {head}, compute);
  CHECK(largest_difference(last_logits(pruned, {}, compute), last_logits(sandbox, damped, compute)) < 1e-4);
  CHECK(count_parameters(pruned.config()) < before.parameters);
  save_damped(pruned, {}, folder / "pruned", {}, compute);
  CHECK(largest_difference(last_logits(open_model((folder / "pruned").string(), {}, compute), {}, compute),
                           last_logits(pruned, {}, compute)) == 0);

  damped.set_gain(head, 0.25F);
  CHECK(largest_difference(last_logits(edit_head(sandbox, EditMethod::damp, {head}, compute), {}, compute),
                           last_logits(sandbox, damped, compute)) < 1e-4);
  CHECK(measure_head(edit_head(sandbox, EditMethod::cap, {.head = head, .cap = 0.5F}, compute), head, compute).band ==
        doctest::Approx(0.5));
  CHECK(measure_head(edit_head(sandbox, EditMethod::cap, {.head = head, .cap = 99.0F}, compute), head, compute).band ==
        before.band);

  const Model tuned = edit_head(sandbox, EditMethod::fine_tune, {head}, compute);
  CHECK(measure_head(tuned, head, compute).contribution < before.contribution / 2);
  const Parameters old = unpack(*sandbox.transformer);
  const Parameters now = unpack(*tuned.transformer);
  for_each_tensor(
      sandbox.config(),
      [](const TensorSpec& spec, const Matrix& a, const Matrix& b) {
        CHECK((a == b) == (spec.part != "attention.output.weight"));
      },
      old, now);
  CHECK(measure_head(edit_head(sandbox, EditMethod::auxiliary_loss, {head}, compute), head, compute).activation <
        before.activation / 2);
  CHECK_REFUSED(edit_head(tiny, EditMethod::prune, {head}, compute), "Only a trained sandbox");
}

TEST_CASE_FIXTURE(Experimenter, "a damped checkpoint gives the damped logits, whatever precision it came in") {
  Interventions damped;
  damped.set_gain({1, 1}, 0.3F);
  const std::vector<TokenId> ids = {3, 1, 4, 1, 5};
  for (const char* name : {"gpt2-tiny", "gpt2-bfloat16-sharded", "gpt2-float16-bare"}) {
    const Model model = open_model(fixture(name).string(), {.needs_tokenizer = false}, compute);
    save_damped(model, damped, folder / name, {}, compute);
    const Model saved = open_model((folder / name).string(), {.needs_tokenizer = false}, compute);
    CHECK(largest_difference(forward(*saved.transformer, Batch(ids), {}, compute),
                             forward(*model.transformer, Batch(ids), damped, compute)) < 1e-4);
    CHECK_REFUSED(save_damped(model, damped, folder / name, {}, compute), "exists already");
  }
}

TEST_CASE_FIXTURE(Experimenter,
                  "a run of format version 1 opens whole and repeats, and a damaged one is read or refused") {
  const ExperimentResult kept = read_result(fixture("run-v1.json"));
  const ExperimentResult again = run(tiny, kept.spec);
  CHECK(kept.identity.fingerprint == again.identity.fingerprint);
  CHECK(kept.spec.ablation == Ablation::resample);
  for (std::size_t at = 0; at < kept.rows.size(); ++at) {
    CHECK(std::abs(kept.rows[at].effect.mean - again.rows.at(at).effect.mean) < 1e-4);
    CHECK(again.rows.at(at).effect.low < kept.rows[at].effect.low);  // of four prompts, which was too narrow
  }
  const std::string clean = read_bytes(fixture("run-v1.json"));
  Random random(33);
  for (int trial = 0; trial < 300; ++trial) {
    write_atomically(folder / "run.json", damage(clean, random, clean.size()), Durability::process);
    CHECK_NOTHROW(error_of([&] { results_csv(read_result(folder / "run.json")); }));
  }
}

TEST_SUITE_END();
