#include <fmt/ranges.h>
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "app/cli/setup_options.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/prompts/prompt_check.hpp"

namespace llmx::cli {
namespace {

using Texts = std::vector<std::string>;
using Members = std::span<const std::vector<TokenId>>;

/// The tokens of each member.
std::vector<Texts> texts_of(const Vocabulary& vocabulary, Members members) {
  return mapped(members, [&](const std::vector<TokenId>& member) {
    return mapped(member, [&](TokenId id) { return vocabulary.output_text(id); });
  });
}

template <class Lists>
typename Lists::value_type in_one_list(const Lists& members) {
  typename Lists::value_type all;
  for (const auto& member : members) append(all, member);
  return all;
}

OrderedJson describe_row(const Vocabulary& vocabulary, const lab::CheckedRow& row) {
  const auto& [tokens, score] = row;
  const Texts prompt = mapped(tokens.prompt, [&](TokenId id) { return vocabulary.token_text(id); });
  const auto answers = texts_of(vocabulary, tokens.right());
  const auto wrongs = texts_of(vocabulary, tokens.wrong());
  return {{"prompt_tokens", prompt},
          {"answer_tokens", in_one_list(answers)},
          {"wrong_tokens", in_one_list(wrongs)},
          {"log_prob", number_or_null(score.log_prob)},
          {"rank", score.rank > 0 ? OrderedJson(score.rank) : OrderedJson()},
          {"top", vocabulary.output_text(score.top)},
          {"correct", std::isnan(score.correct) ? OrderedJson() : OrderedJson(score.correct > 0)},
          {"value", number_or_null(score.value)},
          {"answers", Json(answers)},
          {"wrong_answers", Json(wrongs)},
          {"prompt_ids", tokens.prompt},
          {"answer_ids", in_one_list(tokens.right())},
          {"wrong_ids", in_one_list(tokens.wrong())},
          {"join", tokens.join ? OrderedJson(name_of(*tokens.join, lab::kJoinNames)) : OrderedJson()},
          {"position", tokens.position ? OrderedJson(*tokens.position) : OrderedJson()},
          {"position_token", tokens.position ? OrderedJson(prompt.at(*tokens.position)) : OrderedJson()}};
}

/// The first member's tokens, and how many members follow.
std::string summarize(const Vocabulary& vocabulary, Members members) {
  if (members.empty()) return "-";
  const Texts quoted = mapped(texts_of(vocabulary, members.first(1))[0], utf8::in_quotes);
  return fmt::format("{}{}", fmt::join(quoted, " "),
                     members.size() > 1 ? fmt::format(" or {} more", members.size() - 1) : "");
}

void print_rows(const Vocabulary& vocabulary, const std::vector<lab::CheckedRow>& rows, std::string_view metric) {
  constexpr std::size_t kPromptTokensShown = 3;
  fmt::print("{:>5} {:>10} {:>10} {:>6}  {:<14} {:<6} {}\n", "row", metric, "P(answer)", "rank", "top", "join",
             "end of the prompt → answer, against wrong");
  for (std::size_t number = 1; const auto& [tokens, score] : rows) {
    Texts ending;
    for (const TokenId id : std::span(tokens.prompt).last(std::min(kPromptTokensShown, tokens.prompt.size())))
      ending.push_back(utf8::in_quotes(vocabulary.token_text(id)));
    const bool has_answer = tokens.answers > 0;
    const std::optional<lab::Join> join = tokens.join;
    const std::optional<Index> position = tokens.position;
    fmt::print("{:>5} {:>10.3f} {:>10} {:>6}  {:<14} {:<6} {} → {}{}{}\n", number++, score.value,
               has_answer ? fmt::format("{:.3g}", std::exp(1.0 * score.log_prob)) : "-",
               has_answer ? std::to_string(score.rank) : "-", utf8::in_quotes(vocabulary.output_text(score.top)),
               join ? name_of(*join, lab::kJoinNames) : "-", fmt::join(ending, " "),
               summarize(vocabulary, tokens.right()),
               tokens.has_wrong() ? ", against " + summarize(vocabulary, tokens.wrong()) : "",
               position ? fmt::format("; position {} is {}", *position,
                                      utf8::in_quotes(vocabulary.token_text(tokens.prompt.at(*position))))
                        : "");
  }
}

void check(const Invocation& invocation, const SetupOptions& own) {
  lab::Setup setup = setup_from_options(invocation, own);
  const Model model = invocation.open_model();
  setup.interventions = invocation.interventions(model.config());
  // A set's own positions are worth seeing, unless they cannot be used.
  if (!invocation.options.given.contains("--position") && setup.prompts->table.has("position")) {
    setup.position = "position";
    if (!lab::TokenizedPrompts::problems_of(model, setup).empty()) setup.position = "all";
  }
  const lab::TokenizedPrompts tokenized = lab::settle_joins({model, setup}, invocation.compute);
  const std::vector<std::string> warnings = lab::warnings_for(tokenized, invocation.compute);
  const std::vector<lab::CheckedRow> rows =
      lab::check_rows(tokenized, invocation.compute, [&, show = ProgressBar::shared()](const auto& done) {
        show({"Checking", 1.0 * done.size(), 1.0 * tokenized.prompts()});
      });

  const std::string_view metric = name_of(setup.metric_used(), lab::kMetricNames);
  const std::string method = tokenized.describe_metric() + " " + tokenized.describe_conditions();
  const float baseline = lab::mean_over(rows, &lab::TokenizedPrompts::Score::value);
  const float accuracy = lab::mean_over(rows, &lab::TokenizedPrompts::Score::correct);
  if (invocation.options.json) {
    OrderedJson described = OrderedJson::array();
    for (const lab::CheckedRow& row : rows) described.push_back(describe_row(model.vocabulary, row));
    print_json({{"baseline", number_or_null(baseline)},
                {"accuracy", number_or_null(accuracy)},
                {"metric", metric},
                {"join", name_of(setup.prompts->join, lab::kJoinNames)},
                {"begin_token", tokenized.setup().begin_token(model.vocabulary)},
                {"method", method},
                {"warnings", warnings},
                {"rows", described}});
  } else {
    print_rows(model.vocabulary, rows, metric);
    fmt::print("\n{}\n{}\n", method, describe_baseline(baseline, metric, accuracy));
    std::fflush(stdout);
  }
  std::ranges::for_each(warnings, print_warning);  // last, where a long table does not push them out of sight
}

}  // namespace

void define_check(CommandLine& line) {
  const auto [command, own] = line.add("check", "Show what a prompt set would score, with no head changed", check);
  line.add_model_options(command, CommandLine::SandboxNames::prefixed);
  line.add_intervention_options(command);
  add_scoring_options(line, command, own, command.add_option("--prompts", own.prompts, kPromptsHelp)->required());
  command.add_option("--position", own.position, "Show the token that this position of a sweep would be, in each row");
}

}  // namespace llmx::cli
