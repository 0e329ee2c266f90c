// No list of characters tells "the year 17" + "45" from "chapter 3" + "begins", but a language model does. Each open
// row becomes a row of another prompt set, whose answers have no space and whose rivals are the same with one.
#include "core/base/json.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/joining.hpp"
#include "core/lab/prompts/prompt_check.hpp"

namespace llmx::lab {
namespace {

/// The space goes only if the text is so many times as likely without it. A word seldom goes on where a row ends, and a
/// bracket or a hyphen often does. docs/measurements.md has the error rates.
constexpr float kOddsAfterWord = 100, kOddsAfterSign = 3;
constexpr std::size_t kMostMembersAsked = 32;  // of a list

/// The row's answers and rivals, as far as their join is open.
std::vector<std::string> open_members(const Joiner& joiner, const PromptSet& set, std::size_t row,
                                      const std::string& prompt) {
  std::vector<std::string> open;
  for (const char* column : {"answer", "wrong"}) {
    std::vector<std::string> members = members_of(set.table.cell(row, column));
    members.resize(std::min(members.size(), kMostMembersAsked));
    for (const std::string& member : members) {
      if (joiner.leaves_open(prompt, set.as_read(member))) open.push_back(trimmed(set.as_read(member)));
    }
  }
  return open;
}

/// The metric for each row of prompt, answer and wrong, joined exactly; NaN for one that cannot be scored.
std::vector<float> measure_rows(const Model& model, bool bos, Metric metric, std::vector<std::vector<std::string>> rows,
                                const Compute& compute) {
  if (rows.empty()) return {};
  const auto set = share(PromptSet{.table = {{"prompt", "answer", "wrong"}, std::move(rows)}, .join = Join::exact});
  const TokenizedPrompts tokenized(model, {.prompts = set, .bos = bos, .metric = metric}, TokenizedPrompts::Lenient());
  std::vector<float> values = tokenized.values({}, compute);
  for (const Problem& problem : tokenized.problems()) values[problem.row] = NAN;
  return values;
}

}  // namespace

TokenizedPrompts settle_joins(TokenizedPrompts spaced, const Compute& compute) {
  const Model& model = spaced.model();
  const Setup& setup = spaced.setup();
  const PromptSet& set = *setup.prompts;
  if (setup.metric == Metric::kl || set.holds_sentences()) return spaced;

  const Joiner joiner(model, set, setup.bos);
  std::vector<std::size_t> open_rows;
  std::vector<std::vector<std::string>> both_ways;
  for (std::size_t row = 0; row < spaced.prompts(); ++row) {
    const std::string prompt = joiner.prompt_for(set.as_read(set.text_of(row)));
    const std::vector<std::string> members = open_members(joiner, set, row, prompt);
    if (members.empty()) continue;
    Json with_space;
    for (const std::string& member : members) with_space.push_back(' ' + member);
    open_rows.push_back(row);
    both_ways.push_back({joiner.stem_of(prompt), Json(members).dump(), with_space.dump()});
  }
  const std::vector<float> log_odds = measure_rows(model, setup.bos, Metric::logit_diff, both_ways, compute);

  // A model that guesses the row's text hardly better than chance, such as an untrained one, has no say.
  std::vector<std::size_t> doubted;
  std::vector<std::vector<std::string>> texts;
  const Regex ends_in_word(R"([\p{L}\p{M}\p{N}]\z)");
  for (std::size_t at = 0; at < open_rows.size(); ++at) {
    const float needed = ends_in_word.find_all(both_ways[at][0]).empty() ? kOddsAfterSign : kOddsAfterWord;
    if (!(log_odds[at] > std::log(needed))) continue;
    doubted.push_back(open_rows[at]);
    texts.push_back({both_ways[at][0], Json::array({members_of(both_ways[at][1])[0]}).dump(), ""});
  }
  const std::vector<float> losses = measure_rows(model, setup.bos, Metric::loss, std::move(texts), compute);
  std::set<std::size_t> closed;
  for (std::size_t at = 0; at < doubted.size(); ++at) {
    if (losses[at] < std::log(model.config().logits()) - 1) closed.insert(doubted[at]);
  }
  if (closed.empty()) return spaced;
  return {model, setup, closed};
}

}  // namespace llmx::lab
