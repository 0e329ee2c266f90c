#include "core/analysis/deciding_heads.hpp"
#include "core/families/open_model.hpp"
#include "core/model/trace.hpp"
#include "tests/support/support.hpp"

using namespace llmx;
using namespace llmx::testing;

TEST_SUITE_BEGIN("real_gpt2");

TEST_CASE_FIXTURE(Machine, "GPT-2 gives the probabilities that TransformerLens publishes") {
  const fs::path gpt2 = cached_model("openai-community/gpt2");
  if (skip_if(gpt2.empty(), "openai-community/gpt2 is not in the Hugging Face cache")) return;
  const Model model = open_model(gpt2.string(), {}, compute);
  const auto ids =
      model.vocabulary.encode("After John and Mary went to the store, John gave a bottle of milk to", true);
  const auto top = top_candidates(make_trace(*model.transformer, {ids}, compute).logits, 5);
  std::string shown;
  for (const Candidate& word : top)
    shown += fmt::format("{} {:.2f}", model.vocabulary.token_text(word.id), 100 * word.probability);
  CHECK(shown == " Mary 70.07 the 4.67 John 4.54 them 4.11 his 2.73");
  CHECK(find_deciding_heads(*model.transformer, ids, compute).has_value());
}

TEST_SUITE_END();
