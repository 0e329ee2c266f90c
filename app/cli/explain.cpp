
#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/analysis/votes.hpp"
#include "core/base/utf8.hpp"
#include "core/model/prediction.hpp"

namespace llmx::cli {
namespace {

struct ExplainOptions {
  std::vector<TokenId> versus;
  int top = 20;
};

std::array<TokenId, 2> choose_pair(const ExplainOptions& own, const Matrix& logits) {
  if (logits.cols() < 2) throw Error("This model has only one output, so there is nothing to compare it with.");
  const std::vector<Candidate> top = top_candidates(logits, 2);
  if (own.versus.empty()) return {top[0].id, top[1].id};
  for (const TokenId id : own.versus) {
    if (id < 0 || id >= logits.cols())
      throw Error("There is no logit for {}: this model's go from 0 to {}. predict lists their ids.", id,
                  logits.cols() - 1);
  }
  return {own.versus[0], own.versus[1]};
}

void print_pushes(const Votes& votes, const Eigen::VectorXf& pushes, int top) {
  std::vector<Index> order = ranked<Index>(pushes.size(), [&](Index part) { return std::abs(pushes[part]); });
  const auto shown = first_few(order, top);
  float rest = pushes.sum();
  for (const Index part : shown) {
    fmt::print("{:<16} {:>+9.3f}\n", votes.parts()[part].name(), pushes[part]);
    rest -= pushes[part];
  }
  if (shown.size() < order.size())
    fmt::print("{:<16} {:>+9.3f}\n", fmt::format("the other {}", order.size() - shown.size()), rest);
}

void explain_prediction(const Invocation& invocation, const ExplainOptions& own) {
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  const Transformer& transformer = *model.transformer;
  if (!model.config().predicts()) throw Error("{} So no part of it votes.", model.missing_head());
  const Prompt prompt = invocation.prompt(model);
  const Trace trace = make_trace(transformer, {prompt, interventions}, invocation.compute);
  warn_about_input(model, prompt.text());

  const auto [word, rival] = choose_pair(own, trace.logits);
  const Votes votes(transformer, interventions, measure_output_flow(transformer, trace, invocation.compute),
                    invocation.compute.pool);
  const Eigen::VectorXf pushes = votes.for_word(transformer, word) - votes.for_word(transformer, rival);
  const float difference = trace.logits(0, word) - trace.logits(0, rival);
  if (model.config().has_dense_head())
    print_note(
        "A dense layer stands before the logits. Each push is what is lost without that part, and \"dense\" is the "
        "rest.");

  const std::array tokens = {model.vocabulary.output_text(word), model.vocabulary.output_text(rival)};
  if (invocation.options.json) {
    OrderedJson parts = OrderedJson::array();
    for (Index part = 0; part < pushes.size(); ++part)
      parts.push_back({{"name", votes.parts()[part].name()}, {"push", json_number(pushes[part])}});
    print_json({{"tokens", tokens}, {"ids", {word, rival}}, {"difference", json_number(difference)}, {"parts", parts}});
    return;
  }
  fmt::print("{} against {}: the logits differ by {:+.3f}\n\n", utf8::in_quotes(tokens[0]), utf8::in_quotes(tokens[1]),
             difference);
  print_pushes(votes, pushes, own.top);
}

}  // namespace

void define_explain(CommandLine& line) {
  const auto [command, own] =
      line.add("explain", "Show how each part votes for one token against another", explain_prediction);
  line.add_run_options(command);
  command.add_option("--versus", own.versus, "Two token ids, as A,B (default: the top two)")
      ->delimiter(',')
      ->expected(2);
  CommandLine::add_top_option(command, own.top, "How many parts to print; --json has all");
}

}  // namespace llmx::cli
