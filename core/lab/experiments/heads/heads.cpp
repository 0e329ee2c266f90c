#include "core/lab/experiments/heads/heads.hpp"

#include "core/analysis/direct_path.hpp"
#include "core/base/error.hpp"
#include "core/lab/results/fields.hpp"
#include "core/lab/results/summary.hpp"

namespace llmx::lab {
namespace {

/// Also scores each head at the first token of each prompt that repeats an earlier one.
class HeadRecorder : public DirectPaths {
 public:
  HeadRecorder(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk, std::vector<Index> rows)
      : DirectPaths(*tokenized.model().transformer, tokenized.setup().interventions, std::move(rows)),
        grid_(tokenized.model().config().grid()),
        scores_(chunk.sequences.size(), std::vector<Behaviour>(grid_.all().size())) {
    for (const TokenizedPrompts::Sequence& sequence : chunk.sequences) {
      const std::vector<TokenId>& text = sequence.tokens.text();
      auto& repeat = repeats_.emplace_back();
      for (Index query = 1; query < sequence.prompt_length && !repeat; ++query) {
        if (const Index key = std::ranges::find(text, text[query]) - text.begin(); key < query) repeat = {query, key};
      }
    }
  }

  void on_pattern(int layer, int head, Index sequence, const Matrix& pattern) override {
    if (const auto& repeat = repeats_[sequence]; repeat && grid_.head(layer, head).stack <= Stack::encoder) {
      const auto [query, key] = *repeat;
      scores_[sequence][layer * grid_.heads + head] = {pattern(query, query - 1), pattern(query, key),
                                                       pattern(query, key + 1)};
    }
  }

  bool has_repeat(Index sequence) const { return repeats_[sequence].has_value(); }
  const Behaviour& scores(Index sequence, const HeadId& head) const { return scores_[sequence][grid_.place_of(head)]; }

 private:
  HeadGrid grid_;
  std::vector<std::optional<std::pair<Index, Index>>> repeats_;
  std::vector<std::vector<Behaviour>> scores_;
};

/// Moves a running mean a share of the way to new scores.
void blend(Behaviour& mean, const Behaviour& scores, float share) {
  for (const auto score : {&Behaviour::previous, &Behaviour::duplicate, &Behaviour::induction})
    mean.*score += share * (scores.*score - mean.*score);
}

/// The direction in which a write raises the answer's deciding token: against the wrong one's, or against the average
/// token. The members of a list share their side equally.
Matrix answer_direction(const Transformer& model, const TokenizedPrompts::Row& row, const Matrix& average) {
  const auto mean_column = [&](std::span<const std::vector<TokenId>> members) -> Matrix {
    Matrix sum = Matrix::Zero(model.config.d_model, 1);
    for (const auto& member : members)
      sum += model.unembedding().read_block({0, member[row.deciding], model.config.d_model, 1});
    return sum / static_cast<float>(members.size());
  };
  if (row.answers == 0) return Matrix::Zero(model.config.d_model, 1);
  return mean_column(row.right()) - (row.has_wrong() ? mean_column(row.wrong()) : average);
}

Matrix average_unembedding(const Transformer& model) {
  Matrix average(model.config.d_model, 1);
  for (Index row = 0; row < average.rows(); ++row)
    average(row, 0) = model.unembedding().read_block({row, 0, 1, model.config.logits()}).mean();
  return average;
}

struct ProfileScore {
  const char* name;  // in files
  Behaviour HeadProfile::* where;
  float Behaviour::* which;
};
constexpr std::array<ProfileScore, 5> kProfileScores = {
    {{"previous_token", &HeadProfile::behaviour, &Behaviour::previous},
     {"duplicate_token", &HeadProfile::behaviour, &Behaviour::duplicate},
     {"induction", &HeadProfile::behaviour, &Behaviour::induction},
     {"duplicate_on_prompts", &HeadProfile::on_prompts, &Behaviour::duplicate},
     {"induction_on_prompts", &HeadProfile::on_prompts, &Behaviour::induction}}};

}  // namespace

KindInfo HeadProfiles::info() const {
  return {.name = "heads",
          .summary = "Measure each head's direct push and its behaviour",
          .heads_help = "Only these",
          .measures_metric = false,
          .sets_gains = true};
}

void HeadProfiles::run(const ExperimentRun& run) const {
  const auto& [tokenized, result, compute, report] = run;
  const Transformer& model = *tokenized.model().transformer;
  result.method =
      "The push is what a head adds to the logit of the answer less the wrong one's, at the first token in which they "
      "differ; with no wrong answer, to that of its first token less the average logit. ";
  result.method +=
      model.config.has_dense_head()
          ? "It goes through each later norm, whose scale is held, and through no later sub-layer. The output "
            "head is run with and without it."
          : "It goes through the final norm, whose scale is held, and through no later layer.";
  if (model.config.layers[0].norms_output)
    result.method += " The norm after the output projection has its scale held too.";
  if (model.config.logit_cap > 0) result.method += " It is read before the cap on the logits.";
  if (model.config.has_encoder())
    result.method += " An encoder's heads reach the decoder only through cross-attention, so their push is 0.";
  result.method += " For the baseline: " + tokenized.describe_metric() + " " + tokenized.describe_conditions();
  const std::vector<HeadId> chosen = heads_or_all(model.config.grid());
  const Ablator ablator(tokenized, compute, {});
  const std::vector<Behaviour> behaviours = measure_behaviours(tokenized.model(), compute, &ablator);
  const Matrix average = average_unembedding(model);
  result.baseline.assign(tokenized.prompts(), NAN);
  result.correct = 0;
  result.rows.clear();
  for (const HeadId& head : chosen) {
    result.rows.push_back({.sites = {Site::of(head)}, .values = result.baseline});
    result.rows.back().own.edit<HeadProfile>().behaviour = behaviours[model.config.grid().place_of(head)];
  }

  int repeating = 0;
  Matrix mean_writes = Matrix::Zero(std::ssize(chosen), model.config.d_model);
  for (const TokenizedPrompts::Chunk& chunk : tokenized.chunks()) {
    const Replacements replacements(ablator, chunk);
    const Batch& batch = replacements.whole;
    std::vector<Index> deciding(batch.sequences());
    for (Index i = 0; i < batch.sequences(); ++i)
      deciding[i] =
          batch.start(i) + chunk.sequences[i].answer_row + tokenized.rows()[chunk.sequences[i].prompt].deciding;
    HeadRecorder recorder(tokenized, chunk, std::move(deciding));
    const Matrix stream = replacements.run(batch, replacements.background(), &recorder);
    const Matrix read = stream(TokenizedPrompts::rows_read(chunk), Eigen::placeholders::all);
    result.correct +=
        copy_values(tokenized.scores_of(chunk, read, tokenized.baseline_of(chunk, stream, compute.pool), compute.pool),
                    &result.baseline[chunk.first_prompt()]);

    for (Index i = 0; i < batch.sequences(); ++i) {
      const TokenizedPrompts::Sequence& sequence = chunk.sequences[i];
      if (i > 0 && sequence.prompt == chunk.sequences[i - 1].prompt) continue;
      const Matrix direction = answer_direction(model, tokenized.rows()[sequence.prompt], average);
      const float share = recorder.has_repeat(i) ? 1.0F / ++repeating : 0;
      for (Index at = 0; at < std::ssize(chosen); ++at) {
        const Matrix write = recorder.write_of(chosen[at], i, compute.pool);
        result.rows[at].values[sequence.prompt] = write.row(0).dot(direction.col(0));
        mean_writes.row(at) += write / tokenized.prompts();
        blend(result.rows[at].own.edit<HeadProfile>().on_prompts, recorder.scores(i, chosen[at]), share);
      }
    }
    report(0.9F * (chunk.first_prompt() + chunk.prompts()) / tokenized.prompts());
  }
  for (Index at = 0; at < std::ssize(chosen); ++at) {
    throw_if_cancelled(compute.stop);
    ResultRow& row = result.rows[at];
    row.done = true;
    result.summarize(row, tokenized.groups());
    for (const auto& [token, logit] : promoted_tokens(model, mean_writes.row(at), 5, compute.pool))
      row.own.edit<HeadProfile>().promotes.push_back(tokenized.model().vocabulary.output_text(token));
  }
}

void HeadProfiles::describe_row(const ExperimentResult& /*result*/, const ResultRow& row, OrderedJson& json) const {
  for (const auto& [name, where, which] : kProfileScores)
    json[name] = json_number(row.own.as<HeadProfile>().*where.*which);
  json["promotes"] = row.own.as<HeadProfile>().promotes;
}

void HeadProfiles::read_row(const Fields& fields, const ExperimentResult& result, ResultRow& row) const {
  ExperimentKind::read_row(fields, result, row);
  auto& profile = row.own.edit<HeadProfile>();
  for (const auto& [name, where, which] : kProfileScores) profile.*where.*which = fields.real(name, 0, 1.01, 0);
  if (fields.has("promotes")) profile.promotes = fields.texts("promotes");
}

KindColumns HeadProfiles::columns(const ExperimentResult& result) const {
  KindColumns all = ExperimentKind::columns(result);
  all.numbers.front().name = "push";
  all.numbers.pop_back();
  for (const ProfileScore& score : kProfileScores) {
    const auto cell = [score](const ResultRow& row) {
      return number_cell(row.own.as<HeadProfile>().*score.where.*score.which);
    };
    all.numbers.push_back({score.name, cell});
  }
  all.numbers.push_back({"label", [](const ResultRow& row) { return row.own.as<HeadProfile>().behaviour.label(); }});
  const auto promoted = [](const ResultRow& row) { return joined(row.own.as<HeadProfile>().promotes, "|"); };
  all.numbers.push_back({"promotes", promoted, csv_text});
  return all;
}

std::string HeadProfiles::summary(const ExperimentResult& result) const {
  Summary table("head", "push");
  for (const ResultRow* row : largest_rows(result))
    table.add(row->site().name(), row->effect, row->own.as<HeadProfile>().behaviour.label());
  return table.text;
}

}  // namespace llmx::lab
