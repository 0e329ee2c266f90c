#include "core/model/replies.hpp"

#include "core/families/open_model.hpp"
#include "core/model/forward.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("replies");

TEST_CASE_FIXTURE(Machine, "whatever its draft and its company, a reply is the one that whole passes would write") {
  Random random(8);
  for (const char* name : {"gpt2-tiny", "families/llama", "families/qwen3", "families/gpt-neox", "families/t5-gated",
                           "families/phi3", "families/gemma2", "families/qwen3-moe"}) {
    const Model model = open_model(fixture(name).string(), {}, compute);
    const Transformer& transformer = *model.transformer;
    const Config& config = model.config();
    for (int trial = 0; trial < 12; ++trial) {
      INFO(name, " trial ", trial);
      ReplyRequest request{
          model.prompt_for({2, 17, random.below(90)}), std::min(18, config.context - 3), {random.below(90)}};
      if (trial % 3 == 2) std::tie(request.sampling, request.seed) = std::pair(Sampling{1.5F, 20}, trial);
      std::vector<Reply> alone(3);
      alone[1].interventions.set_gain(config.head(config.depth() - 1, 1), 2 * random.symmetric());
      alone[1].interventions.set_site_gain(Site::of_direction(config.head(0, 0), 1), -1);
      alone[2].interventions.set_site_gain({config.head(config.depth() - 1, 0), Hook::mlp_out}, 0.5F);
      alone[2].interventions.switches.mask = trial % 4 != 1;
      std::vector<Reply> together = alone;

      for (std::size_t at = 0; at < alone.size(); ++at) {
        write_replies(transformer, request, {&alone[at], 1}, compute);
        Prompt text = request.prompt;
        for (const TokenId id : request.sampling ? std::vector<TokenId>() : alone[at].ids) {
          CHECK(best_token(logits_of(transformer,
                                     forward(transformer, Batch(text), alone[at].interventions, compute).bottomRows(1),
                                     pool)) == id);
          text.ids.push_back(id);
        }
        together[at].draft = alone[at].ids;
        together[at].draft.resize(random.below(24), 5);
        if (!together[at].draft.empty() && random.chance(0.6F))
          together[at].draft[random.below(static_cast<int>(together[at].draft.size()))] = 7;
      }
      write_replies(transformer, request, together, compute);
      for (std::size_t at = 0; at < alone.size(); ++at)
        CHECK((together[at].is_done && together[at].ids == alone[at].ids));
    }
  }
}

TEST_CASE_FIXTURE(Machine, "a right draft takes a few passes, and two replies take those of one") {
  const Model model = open_model(fixture("families/llama").string(), {}, compute);
  const ReplyRequest request{{2, 17}, 20};
  const auto passes_for = [&](std::vector<Reply>& replies) {
    int passes = 0;
    write_replies(*model.transformer, request, replies, compute, [&] { ++passes; });
    return passes;
  };
  std::vector<Reply> fresh(2);
  fresh[1].interventions.set_gain({0, 0}, 0);
  CHECK(passes_for(fresh) == 20);
  std::vector<Reply> drafted = {{.draft = fresh[0].ids}};
  CHECK(passes_for(drafted) == 2);
}

TEST_CASE_FIXTURE(Machine, "a token is drawn as often as its chance says") {
  constexpr int kDraws = 3000;
  const Model model = open_model(fixture("families/llama").string(), {}, compute);
  const Prompt prompt = {2, 17};
  const Sampling sampling{.temperature = 2, .top_k = 4};
  const Matrix chances = sampling_chances(
      logits_of(*model.transformer, forward(*model.transformer, Batch(prompt), {}, compute).bottomRows(1), pool),
      sampling);
  Matrix shares = Matrix::Zero(1, chances.cols());
  for (int seed = 0; seed < kDraws; ++seed) {
    Reply reply;
    write_replies(*model.transformer, {prompt, 1, {}, sampling, seed}, {&reply, 1}, compute);
    shares(0, reply.ids.at(0)) += 1.0F / kDraws;
  }
  CHECK(largest_difference(shares, chances) < 0.03F);
  CHECK((shares.array() > 0).count() == 4);
}

TEST_SUITE_END();
