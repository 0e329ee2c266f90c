#include "core/analysis/probes.hpp"

#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/utf8.hpp"

namespace llmx::cli {
namespace {

struct LinksOptions {
  int from = 0, to = 0;
  int top = 20;
};

void list_links(const Invocation& invocation, const LinksOptions& own) {
  const Model model = invocation.open_model();
  const Interventions interventions = invocation.interventions(model.config());
  const Config& config = model.config();
  const Prompt prompt = invocation.prompt(model);
  const Trace trace = make_trace(*model.transformer, {prompt, interventions}, invocation.compute);
  const std::vector<TokenId>& ids = prompt.text();
  if (std::max(own.from, own.to) >= std::ssize(ids)) {
    throw Error("There is no token {}: this text's go from 0 to {}. tokenize lists them.", std::max(own.from, own.to),
                ids.size() - 1);
  }
  warn_about_input(model, ids);
  if (own.to > own.from && interventions.switches.masks(config, 0))
    print_note("In this model no token attends to a later one. Swap --from and --to.");

  const std::vector<HeadLink> links =
      find_links(*model.transformer, trace, config.head(0, 0).stack, own.from, own.to, invocation.compute);
  if (invocation.options.json) {
    OrderedJson heads = OrderedJson::array();
    for (const auto& [head, attention] : links)
      heads.push_back({{"name", head.name()}, {"attention", json_number(attention)}});
    print_json({{"heads", heads}});
    return;
  }
  fmt::print("From {} to {}\n\n", utf8::in_quotes(model.vocabulary.token_text(ids[own.from])),
             utf8::in_quotes(model.vocabulary.token_text(ids[own.to])));
  for (const auto& [head, attention] : first_few(links, own.top))
    fmt::print("{:<12} {:>6.1f}%\n", head.name(), 100 * attention);
}

}  // namespace

void define_links(CommandLine& line) {
  const auto [command, own] = line.add("links", "Find the heads in which one token attends to another", list_links);
  line.add_run_options(command);
  command.add_option("--from", own.from, "The token that looks, from 0, counting any beginning token")
      ->required()
      ->check(CLI::NonNegativeNumber);
  command.add_option("--to", own.to, "The token that it looks at")->required()->check(CLI::NonNegativeNumber);
  CommandLine::add_top_option(command, own.top, "How many heads to print; --json has all");
}

}  // namespace llmx::cli
