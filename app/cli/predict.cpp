#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"

namespace llmx::cli {

void predict(const Invocation& invocation) {
  const auto& [options, compute] = invocation;
  const Interventions interventions = invocation.interventions();
  const Model model = invocation.open_model();
  const Transformer& transformer = *model.transformer;
  const Vocabulary& vocabulary = model.vocabulary;
  const std::vector<TokenId> ids = invocation.input_ids(vocabulary);

  const Matrix stream = forward(transformer, Batch(ids), interventions, compute);
  warn_about_input(model, ids);
  const Matrix logits = logits_of(transformer, stream.bottomRows(1), compute.pool);
  const auto top = top_candidates(logits, options.top);
  const Matrix chances = sampling_chances(logits, options.sampling);
  const std::optional<double> loss = next_token_loss(transformer, ids, stream, compute);
  const std::string text = vocabulary.decode(
      generate_greedily(transformer, ids, interventions, options.generate, vocabulary.end_token, compute));

  if (options.json) {
    OrderedJson candidates = OrderedJson::array();
    for (const Candidate& candidate : top) {
      candidates.push_back({{"id", candidate.id},
                            {"token", vocabulary.token_text(candidate.id)},
                            {"logit", json_number(candidate.logit)},
                            {"probability", json_number(candidate.probability)},
                            {"chance", json_number(chances(0, candidate.id))}});
    }
    print_json(
        {{"ids", ids}, {"top", candidates}, {"loss", loss ? OrderedJson(*loss) : OrderedJson()}, {"text", text}});
    return;
  }
  fmt::print("{:<22} {:>11} {:>10} {:>7}\n", "next token", options.sampling == Sampling() ? "probability" : "chance",
             "logit", "id");
  for (const Candidate& candidate : top) {
    fmt::print("{:<22} {:>10.2f}% {:>10.3f} {:>7}\n", in_quotes(vocabulary.token_text(candidate.id)),
               100 * chances(0, candidate.id), candidate.logit, candidate.id);
  }
  if (loss) fmt::print("\nLoss over the input's {} tokens: {:.4f}\n", ids.size(), *loss);
  if (options.generate > 0) fmt::print("Continues: {}\n", in_quotes(text));
}

}  // namespace llmx::cli
