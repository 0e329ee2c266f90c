#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/error.hpp"
#include "core/base/utf8.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"

namespace llmx::cli {
namespace {

struct PredictOptions {
  int top = 10;
  int generate = 0;
  Sampling sampling;
};

void predict(const Invocation& invocation, const PredictOptions& own) {
  const auto& [options, compute] = invocation;
  const Model model = invocation.open_model(own.generate > 0 ? Passes::many : Passes::one);
  const Interventions interventions = invocation.interventions(model.config());
  const Transformer& transformer = *model.transformer;
  const Vocabulary& vocabulary = model.vocabulary;
  const Config& config = model.config();
  if (!config.predicts())
    throw Error("{} The trace command and the window still show its attention.", model.missing_head());
  const Prompt prompt = invocation.prompt(model);
  const std::vector<TokenId>& ids = prompt.text();

  const Matrix stream = forward(transformer, Batch(prompt), interventions, compute);
  warn_about_input(model, ids);
  const Index row = output_row(config, prompt.ids);
  if (config.output == Output::masked_token && ids[row] != config.mask_token)
    print_note("The input has no mask token, so this is the model's guess at its last token.");
  const Matrix logits = logits_of(transformer, stream.row(row), compute.pool);
  const auto top = top_candidates(logits, own.top);
  const Matrix chances = sampling_chances(logits, own.sampling);
  const std::optional<double> loss = next_token_loss(transformer, ids, stream, compute);
  std::string text = vocabulary.decode(
      generate_greedily(transformer, prompt, interventions, own.generate, vocabulary.end_tokens, compute));
  // A decoder's own text starts with its first word, not with that word's space.
  if (config.has_encoder() && prompt.ids.size() == 1 && text.starts_with(' ')) text.erase(0, 1);

  if (options.json) {
    OrderedJson candidates = OrderedJson::array();
    for (const Candidate& candidate : top) {
      candidates.push_back({{"id", candidate.id},
                            {"token", vocabulary.output_text(candidate.id)},
                            {"logit", json_number(candidate.logit)},
                            {"probability", json_number(candidate.probability)},
                            {"chance", json_number(chances(0, candidate.id))}});
    }
    print_json(
        {{"ids", ids}, {"top", candidates}, {"loss", loss ? OrderedJson(*loss) : OrderedJson()}, {"text", text}});
    return;
  }
  fmt::print("{:<22} {:>11} {:>10} {:>7}\n",
             std::array{"next token", "masked token", "label"}.at(static_cast<std::size_t>(config.output)),
             own.sampling == Sampling() ? "probability" : "chance", "logit", "id");
  for (const Candidate& candidate : top) {
    fmt::print("{:<22} {:>10.2f}% {:>10.3f} {:>7}\n", utf8::in_quotes(vocabulary.output_text(candidate.id)),
               100 * chances(0, candidate.id), candidate.logit, candidate.id);
  }
  if (loss) fmt::print("\nLoss over the input's {} tokens: {:.4f}\n", ids.size(), *loss);
  if (own.generate > 0) fmt::print("Continues: {}\n", utf8::in_quotes(text));
}

}  // namespace

void define_predict(CommandLine& line) {
  const auto [command, own] =
      line.add("predict", "Show the likeliest next tokens, words for a mask, or labels", predict);
  line.add_run_options(command);
  CommandLine::add_top_option(command, own.top, "How many");
  command.add_option("--generate", own.generate, "Continue greedily for N tokens")->check(CLI::NonNegativeNumber);
  command.add_option("--temperature", own.sampling.temperature, "For each token's chance of being drawn")
      ->check(CLI::Range(0.01, 100.0));
  command.add_option("--top-k", own.sampling.top_k, "Likewise")->check(CLI::NonNegativeNumber);
  command.add_option("--top-p", own.sampling.top_p, "Likewise")->check(CLI::Range(0.0, 1.0));
}

}  // namespace llmx::cli
