#include "app/cli/commands.hpp"
#include "app/cli/output.hpp"

namespace llmx::cli {

void tokenize(const Invocation& invocation) {
  const Vocabulary vocabulary = invocation.open_vocabulary();
  const std::vector<TokenId> ids = invocation.tokens(vocabulary).ids;
  std::vector<std::string> tokens;
  tokens.reserve(ids.size());
  for (const TokenId id : ids) tokens.push_back(vocabulary.token_text(id));

  if (invocation.options.json) {
    print_json({{"ids", ids}, {"tokens", tokens}});
    return;
  }
  for (std::size_t at = 0; at < ids.size(); ++at) fmt::print("{:>6}  {}\n", ids[at], in_quotes(tokens[at]));
}

}  // namespace llmx::cli
