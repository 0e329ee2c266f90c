#include "core/analysis/direction_words.hpp"
#include "core/families/open_model.hpp"
#include "core/lab/experiment.hpp"
#include "core/lab/results/result_csv.hpp"
#include "core/lab/results/result_file.hpp"
#include "core/lab/sites.hpp"
#include "core/lab/weights/head_edits.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"
#include "core/model/trace.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("directions");

namespace {

Interventions with_gains_of(const Json& gains, const Config& config) {
  Interventions interventions;
  for (const auto& item : gains.items())
    lab::Damping(fmt::format("{}={}", item.key(), item.value().get<float>())).apply(interventions, config);
  return interventions;
}

lab::ExperimentResult direction_sweep(const Model& model, lab::Ablation ablation, bool estimates, lab::Shard shard,
                                      const Compute& compute) {
  lab::Sweep sweep;
  sweep.site = lab::SiteKind::direction;
  sweep.directions = 2;
  sweep.estimates = estimates;
  sweep.confirm = 0;
  const lab::Setup setup{.prompts = lab::read_prompts(fixture("circuit-prompts/bytes.csv").string()),
                         .ablation = ablation};
  lab::ExperimentResult result{{}, {setup, sweep}, shard};
  lab::run_experiment(model, result, compute);
  return result;
}

}  // namespace

TEST_CASE_FIXTURE(Machine, "in every family, strengths, words and the logits under gains are PyTorch's") {
  const Json cases = read_json_file(fixture("directions.json"));
  for (const auto& item : cases.items()) {
    CAPTURE(item.key());
    const Json& expected = item.value();
    const Model model = open_model(fixture(item.key()).string(), {}, compute);
    const Transformer& transformer = *model.transformer;
    for (const auto& strengths : expected["strengths"].items()) {
      const std::vector<HeadId> head = lab::parse_heads(strengths.key(), model.config());
      const std::vector<DirectionWords> own = read_directions(transformer, head, 4, compute);
      for (std::size_t at = 0; at < own.size(); ++at)
        CHECK(std::abs(own[at].strength - strengths.value()[at].get<float>()) < 1e-4F);
      if (head[0].stack == Stack::encoder) CHECK((own[0].words.tokens.empty() && !own[0].is_clear()));
      if (!expected.contains("ends")) continue;
      std::vector ends = {own[1].words.tokens, own[1].opposite.tokens};
      for (std::vector<TokenId>& end : ends) end.resize(3);
      std::ranges::sort(ends);
      CHECK(Json(ends) == expected["ends"][strengths.key()]);
    }

    Interventions interventions = with_gains_of(expected["gains"], model.config());
    const Batch batch(model.prompt_for(expected["ids"].get<std::vector<TokenId>>(), expected["written"]));
    const auto logits_with = [&](const Transformer& own, const Interventions& changes) {
      const Matrix stream = forward(own, batch, changes, compute);
      return logits_of(own, stream.row(own.config.output == Output::label ? 0 : stream.rows() - 1), pool);
    };
    const std::vector<float> logits = expected["logits"];
    const Matrix reference = Eigen::Map<const Matrix>(logits.data(), 1, std::ssize(logits));
    CHECK(largest_difference(logits_with(transformer, interventions), reference) < 2e-4F);
    CHECK(largest_difference(logits_with(transformer, {}), reference) > 1e-2F);

    // A checkpoint holds them, together with the gain of their head.
    interventions.set_gain(model.config().head(0, 1), 0.5F);
    const fs::path saved = folder / fs::path(item.key()).filename().string();
    save_damped(model, interventions, saved, {}, compute);
    CHECK(largest_difference(logits_with(*open_model(saved.string(), {}, compute).transformer, {}),
                             logits_with(transformer, interventions)) < 2e-4F);
  }
}

TEST_CASE_FIXTURE(Machine, "one gain on all of a head's directions is that gain on the head") {
  for (const char* name : {"gpt2-tiny", "families/llama", "families/bert"}) {
    const Model model = open_model(fixture(name).string(), {}, compute);
    const auto logits_with = [&](const Json& gains) {
      return make_trace(*model.transformer, {{2, 17, 4, 42}, with_gains_of(gains, model.config())}, compute).logits;
    };
    CHECK(largest_difference(logits_with({{"0.1.d*", -0.7}}), logits_with({{"0.1", -0.7}})) < 2e-4F);
  }
}

TEST_CASE_FIXTURE(Machine, "directions are named, listed and refused as other sites are") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  const Config& config = model.config();
  CHECK(lab::names_of(lab::parse_sites("0-1.2.d1-2", config)) == "0.2.d1 0.2.d2 1.2.d1 1.2.d2");
  CHECK(parse_site("dec.1.2.d3") == Site::of_direction({1, 2, Stack::decoder}, 3));
  for (const char* wrong : {"0.1.d", "0.1.d-1", "0.1.d1x", "0.d1", "0.1.directions", "0.1.d99999999999"})
    CHECK_FALSE(parse_site(wrong));
  CHECK_REFUSED(lab::parse_sites("0.1.d999", config), "go from d0 to d");
  CHECK_REFUSED(lab::parse_sites("d0.1", config), "names no part");
  CHECK_REFUSED(look_up(model, {1, 0}, "qzxqzx", 5, compute), "not one token");
}

TEST_CASE_FIXTURE(Machine, "a sweep of directions measures their gains, estimates them, and merges from shards") {
  const Model model = open_model(fixture("gpt2-tiny").string(), {}, compute);
  const lab::ExperimentResult whole = direction_sweep(model, lab::Ablation::zero, false, {}, compute);
  REQUIRE(whole.rows.size() == 2 * model.config().grid().all().size());
  for (const lab::ResultRow& row : whole.rows) {
    lab::ExperimentResult muted{{}, {static_cast<const lab::Setup&>(whole.spec), lab::Sweep()}};
    muted.spec.interventions.set_site_gain(row.site(), 0);
    lab::run_experiment(model, muted, compute);
    CHECK(std::abs(muted.mean_baseline() - whole.mean_baseline() - row.effect.mean) < 1e-4F);
  }
  lab::write_result(folder / "run.json", whole);
  CHECK(lab::results_csv(lab::read_result(folder / "run.json")) == lab::results_csv(whole));

  std::vector<std::string> shards;
  for (int shard = 0; shard < 3; ++shard)
    lab::write_results(shards.emplace_back((folder / fmt::format("{}.csv", shard)).string()),
                       direction_sweep(model, lab::Ablation::zero, false, {shard, 3}, compute));
  CHECK(lab::merge_csv(shards) == lab::results_csv(whole));

  const auto effects = [&](bool estimates) {
    return mapped(direction_sweep(model, lab::Ablation::mean, estimates, {}, compute).rows,
                  [](const lab::ResultRow& row) { return row.effect.mean; });
  };
  CHECK(lab::correlation(effects(true), effects(false)) > 0.8F);
}

TEST_CASE_FIXTURE(Machine, "GPT-2's head 10.9 turns she into he, and 9.1 counts on") {
  const fs::path source = cached_model("openai-community/gpt2");
  if (skip_if(source.empty(), "GPT-2 is not in the Hugging Face cache")) return;
  const Model model = open_model(source.string(), {}, compute);
  const Transformer& transformer = *model.transformer;
  const TokenId he = token_of_word(model, "he"), she = token_of_word(model, "she");

  const std::vector<DirectionWords> all =
      read_directions(transformer, lab::parse_heads("10.9,9.7,0.0", model.config()), 4, compute);
  const auto named = [&](const char* name) { return *std::ranges::find(all, parse_site(name), &DirectionWords::site); };
  for (const auto& [name, strength] : {std::pair{"10.9.d0", 9.145F}, {"10.9.d1", 7.866F}, {"9.7.d1", 8.866F}}) {
    CHECK(std::abs(named(name).strength - strength) < 1e-3F);
    CHECK((named(name).words.is_clear && named(name).opposite.is_clear));
  }
  CHECK_FALSE(named("0.0.d0").is_clear());
  const DirectionMatch best =
      match_directions(transformer, all, tokens_of_words(model, "he, his"), tokens_of_words(model, "she,her"), 1)[0];
  CHECK(contains(best.direction.words.tokens, he));
  CHECK(contains(best.direction.opposite.tokens, she));

  for (const auto& [gain, of_he, of_she] :
       {std::tuple{1.0F, 0.0393F, 0.1669F}, {0.0F, 0.0857F, 0.1368F}, {-2.0F, 0.1972F, 0.0586F}}) {
    TraceRequest request{model.vocabulary.encode("Mary said that", true)};
    request.interventions.set_site_gain(named("10.9.d0").site, gain);
    const Matrix chances = softmax_rows(make_trace(transformer, request, compute).logits);
    CHECK(std::abs(chances(0, he) - of_he) < 1e-4F);
    CHECK(std::abs(chances(0, she) - of_she) < 1e-4F);
  }
  for (const auto& [word, next] : {std::pair{"three", "four"}, {"Monday", "Tuesday"}})
    CHECK(contains(look_up(model, {9, 1}, word, 5, compute).promotes, token_of_word(model, next)));
}

TEST_SUITE_END();
