#include "core/lab/prompts/prompt_check.hpp"

#include "core/base/error.hpp"
#include "core/lab/results/statistics.hpp"

namespace llmx::lab {
namespace {

constexpr std::size_t kRowsSampled = 32;

void add_rows(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, const Compute& compute,
              std::vector<CheckedRow>& rows) {
  for (const TokenizedPrompts::Score& score :
       tokenized.run(chunk, tokenized.setup().interventions, compute, TokenizedPrompts::Detail::full))
    rows.push_back({tokenized.rows()[rows.size()], score});
}

/// Empty if a row cannot be scored in that way.
std::vector<CheckedRow> try_rows(const Model& model, const Setup& setup, bool settles_joins, const Compute& compute) {
  std::vector<CheckedRow> rows;
  try {
    const TokenizedPrompts tokenized =
        settles_joins ? settle_joins({model, setup}, compute) : TokenizedPrompts(model, setup);
    for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) add_rows(tokenized, chunk, compute, rows);
  } catch (const Error&) {
    return {};
  }
  return rows;
}

/// Rows spread over the set, for their answers' probabilities in the model as it is.
Setup sample_of(const TokenizedPrompts& tokenized) {
  const std::size_t count = std::min(kRowsSampled, tokenized.prompts());
  std::vector<std::size_t> rows(count);
  for (std::size_t at = 0; at < count; ++at) rows[at] = at * tokenized.prompts() / count;
  return {
      .prompts = part_of(tokenized.setup(), rows).prompts, .bos = tokenized.setup().bos, .metric = Metric::log_prob};
}

/// Below 1 in 10,000. A longer answer is less likely in any case, so each further token lowers the bar.
bool is_very_unlikely(const CheckedRow& row) {
  const auto further_tokens = static_cast<float>(row.tokens.members[0].size() - 1);
  return row.score.log_prob < std::log(1e-4F) - 2 * further_tokens;
}

std::string describe_unlikely(const Model& model, const std::vector<CheckedRow>& rows) {
  const auto count = std::ranges::count_if(rows, is_very_unlikely);
  if (2 * count < std::ssize(rows)) return "";
  const CheckedRow& example = *std::ranges::find_if(rows, is_very_unlikely);
  std::string tokens;
  for (const TokenId id : example.tokens.members[0]) tokens += fmt::format("{:?} ", model.vocabulary.output_text(id));
  return fmt::format(
      "The answers are very unlikely in {} of {} rows tried: one is scored as {:.80}with log P = {:.1f}, where the "
      "model expects {:?}. Several answers need a list, as in [\"33\", \"34\"]; and token ids need the column "
      "answer_id.",
      count, rows.size(), tokens, example.score.log_prob, model.vocabulary.output_text(example.score.top));
}

}  // namespace

float mean_over(const std::vector<CheckedRow>& rows, float TokenizedPrompts::Score::* field) {
  std::vector<float> values = mapped(rows, [&](const CheckedRow& row) { return row.score.*field; });
  return mean_of(values);
}

Setup part_of(Setup setup, const std::vector<std::size_t>& rows) {
  const PromptSet& whole = *setup.prompts;
  PromptSet part{.name = whole.name, .table = {whole.table.columns, {}}, .join = whole.join};
  for (const std::size_t row : rows) part.table.rows.push_back(whole.table.rows[row]);
  setup.prompts = share(std::move(part));
  return setup;
}

std::vector<std::string> warnings_for(const TokenizedPrompts& tokenized, const Compute& compute) {
  std::vector<std::string> warnings;
  if (tokenized.setup().metric != Metric::kl && !tokenized.setup().prompts->holds_sentences()) {
    const Setup sample = sample_of(tokenized);
    const auto doubt = [&](bool settles_joins) {
      const std::vector<CheckedRow> rows = try_rows(tokenized.model(), sample, settles_joins, compute);
      return rows.empty() ? "" : describe_unlikely(tokenized.model(), rows);
    };
    // Settling the joins takes another run, and only makes answers likelier.
    if (!doubt(false).empty()) warnings = {doubt(true)};
    std::erase(warnings, "");
  }
  // How the file was read comes first, since it may be the cause of the rest.
  const auto rest = tokenized.warnings().begin() + std::ssize(tokenized.setup().prompts->table.notes);
  warnings.insert(warnings.begin(), tokenized.warnings().begin(), rest);
  warnings.insert(warnings.end(), rest, tokenized.warnings().end());
  return warnings;
}

std::vector<CheckedRow> check_rows(const TokenizedPrompts& tokenized, const Compute& compute,
                                   const std::function<void(const std::vector<CheckedRow>&)>& on_progress) {
  std::vector<CheckedRow> rows;
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    add_rows(tokenized, chunk, compute, rows);
    if (on_progress) on_progress(rows);
  }
  if (tokenized.setup().metric != Metric::kl &&
      std::ranges::none_of(tokenized.rows(), &TokenizedPrompts::Row::omits_wrong))
    return rows;

  // What this metric does not read is still worth seeing.
  Setup both_sides = tokenized.setup();
  both_sides.metric = Metric::accuracy;
  std::vector<CheckedRow> fuller = try_rows(tokenized.model(), both_sides, true, compute);
  for (std::size_t at = 0; at < fuller.size(); ++at) fuller[at].score.value = rows[at].score.value;
  return fuller.empty() ? rows : fuller;
}

}  // namespace llmx::lab
