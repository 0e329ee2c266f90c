#include "core/analysis/votes.hpp"

#include "core/analysis/probes.hpp"
#include "core/families/open_model.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("votes");

namespace {

Prompt random_prompt(const Model& model, Random& random) {
  const auto draw = [&](int count) {
    std::vector<TokenId> ids(count);
    for (TokenId& id : ids) id = random.below(model.config().vocabulary);
    return ids;
  };
  return model.prompt_for(draw(2 + random.below(7)), draw(model.config().has_encoder() ? 3 : 0));
}

Model open_small(const std::string& name, const Compute& compute) {
  return open_model(name == "worked" ? name : fixture(name).string(), {.needs_tokenizer = false}, compute);
}

}  // namespace

TEST_CASE_FIXTURE(Machine, "the parts' votes add up to the logit, for every family, gain and switch") {
  Random random(51);
  for (const std::string name :
       {"worked", "sandbox-v1", "gpt2-tiny", "families/llama", "families/qwen3", "families/t5", "families/t5-gated",
        "families/bert", "families/distilbert-classifier", "families/gemma2", "families/olmo2", "families/phi3",
        "families/qwen3-moe", "families/modernbert"}) {
    const Model model = open_small(name, compute);
    const Config& config = model.config();
    for (int variant = -1; variant < std::ssize(kSwitches); ++variant) {
      INFO(name, ", variant ", variant);
      Interventions interventions;
      if (variant >= 0) interventions.switches.*kSwitches.at(variant).field = false;
      if (!config.output_is_square()) interventions.switches.output_projection = true;
      interventions.set_gain(config.head(random.below(config.depth()), random.below(config.heads)), 2 * random.unit());
      // With no room for its details, the trace has its layers run again.
      const Trace trace = make_trace(*model.transformer,
                                     {.prompt = random_prompt(model, random),
                                      .interventions = interventions,
                                      .byte_limit = variant % 2 == 0 ? 0 : SIZE_MAX},
                                     compute);
      const Votes votes(*model.transformer, interventions, measure_output_flow(*model.transformer, trace, compute),
                        pool);
      for (int trial = 0; trial < 4; ++trial) {
        const TokenId word = random.below(config.logits());
        CHECK(std::abs(votes.for_word(*model.transformer, word).sum() - trace.logits(0, word)) < 1e-3F);
      }
      const bool leaves_a_rest = votes.parts().back().kind == VotingPart::Kind::dense;
      CHECK(leaves_a_rest == config.has_dense_head());
    }
  }
}

TEST_CASE_FIXTURE(Machine, "muting a head of the worked model costs its own votes and the neuron's") {
  const Model model = open_small("worked", compute);
  const Trace trace =
      make_trace(*model.transformer, {model.vocabulary.encode("yesterday the keys near the dog", false)}, compute);
  const Votes votes(*model.transformer, {}, measure_output_flow(*model.transformer, trace, compute), pool);
  const Eigen::VectorXf pushes = votes.for_word(*model.transformer, 3) - votes.for_word(*model.transformer, 2);
  std::map<std::string, float> by_name;
  for (Index part = 0; part < pushes.size(); ++part) by_name[votes.parts()[part].name()] = pushes[part];
  // On paper: head 0 reports 0.855, which counts for "were" and against "was"; the neuron adds 2 · (0.855 + 0.948 − 1).
  CHECK(by_name.at("0.0") == doctest::Approx(1.710).epsilon(0.002));
  CHECK(by_name.at("0.1") == doctest::Approx(0));
  CHECK(by_name.at("mlp.0") == doctest::Approx(1.605).epsilon(0.002));
  const Matrix muted = logits_without(*model.transformer, trace, {0, 0}, compute);
  CHECK(muted(0, 3) == doctest::Approx(muted(0, 2)));
}

TEST_CASE_FIXTURE(Machine, "links list every head of a stack with its own attention, strongest first") {
  Random random(52);
  for (const std::string name : {"gpt2-tiny", "families/t5"}) {
    const Model model = open_small(name, compute);
    const Config& config = model.config();
    const Trace trace = make_trace(*model.transformer, {random_prompt(model, random)}, compute);
    const Stack stack = config.head(0, 0).stack;
    const std::vector<HeadLink> links = find_links(*model.transformer, trace, stack, 1, 0, compute);
    CHECK(std::ssize(links) == config.grid().blocks_in(stack) * config.heads);
    CHECK(std::ranges::is_sorted(links, std::greater(), &HeadLink::attention));
    for (const auto& [head, attention] : links)
      CHECK(attention == trace.layers[config.layer_of(head)]->patterns[head.index](1, 0));
  }
}

TEST_SUITE_END();
