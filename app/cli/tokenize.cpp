#include "app/cli/command_line.hpp"
#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"
#include "core/base/utf8.hpp"

namespace llmx::cli {
namespace {

void tokenize(const Invocation& invocation, const bool& no_special) {
  const Vocabulary vocabulary = invocation.open_vocabulary();
  const std::vector<TokenId> ids = invocation.tokens(vocabulary, !no_special).ids;
  std::vector<std::string> tokens = mapped(ids, [&](const TokenId id) { return vocabulary.token_text(id); });

  if (invocation.options.json) {
    print_json({{"ids", ids}, {"tokens", tokens}});
    return;
  }
  for (std::size_t at = 0; at < ids.size(); ++at) fmt::print("{:>6}  {}\n", ids[at], utf8::in_quotes(tokens[at]));
}

}  // namespace

void define_tokenize(CommandLine& line) {
  const auto [command, no_special] = line.add("tokenize", "Split text into tokens", tokenize);
  line.add_run_options(command);
  command.add_flag("--no-special", no_special, "Add no special tokens");
}

}  // namespace llmx::cli
