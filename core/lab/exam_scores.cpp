// The half of Exam that turns a run into the metric.
#include <fmt/format.h>
#include "core/lab/exam.hpp"
#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"
#include "core/model/prediction.hpp"

namespace llmx::lab {
namespace {

Matrix log_probabilities(const Transformer& model, const MatrixView& stream, ThreadPool& pool) {
  Matrix logits = logits_of(model, stream, pool);
  check_finite(logits);
  pool.for_each(logits.rows(), [&](Index row) {
    Matrix scratch = logits.row(row);
    logits.row(row).array() -= kernels::softmax(row_span(scratch, 0));
  });
  return logits;
}

/// Two readings at one position with opposite weights: the softmax's sum drops out, so two logits are enough.
bool is_logit_difference(const Exam::Sequence& sequence) {
  const auto& readings = sequence.readings;
  return readings.size() == 2 && readings[0].position == readings[1].position &&
         readings[0].weight == -readings[1].weight;
}

}  // namespace

Batch Exam::batch_of(const Chunk& chunk, Prompt Sequence::* tokens) {
  Batch batch;
  for (const Sequence& sequence : chunk.sequences) batch.add(sequence.*tokens);
  return batch;
}

Matrix Exam::baseline_of(const Chunk& chunk, const Matrix& whole_stream, ThreadPool& pool) const {
  if (plan_.metric != Metric::kl) return {};
  std::vector<Index> rows;
  rows.reserve(chunk.sequences.size());
  for (Index start = 0; const Sequence& sequence : chunk.sequences) {
    rows.push_back(start + sequence.answer_row);
    start += std::ssize(sequence.tokens.ids);
  }
  return log_probabilities(*model_.transformer, Matrix(whole_stream(rows, Eigen::placeholders::all)), pool);
}

std::vector<Index> Exam::rows_read(const Chunk& chunk, std::span<const Index> skipped) {
  std::vector<Index> rows;
  Index start = 0;
  for (std::size_t i = 0; i < chunk.sequences.size(); ++i) {
    const Sequence& sequence = chunk.sequences[i];
    const Index origin = start - (skipped.empty() ? 0 : skipped[i]);
    start = origin + std::ssize(sequence.tokens.ids);
    for (const Reading& reading :
         std::span(sequence.readings).first(is_logit_difference(sequence) ? 1 : sequence.readings.size()))
      rows.push_back(origin + reading.position);
  }
  return rows;
}

std::vector<float> Exam::score_rows(const Chunk& chunk, const MatrixView& rows, const Matrix& baseline,
                                    ThreadPool& pool) const {
  constexpr std::size_t kRowsAtOnce = 64;
  const Transformer& model = *model_.transformer;
  std::vector<double> sums(chunk.prompts());
  std::vector<Index> waiting;                             // the rows that need all their logits
  std::vector<std::pair<std::size_t, Reading>> readings;  // of those, each with its prompt
  for (Index next = 0; const Sequence& sequence : chunk.sequences) {
    const std::size_t prompt = sequence.prompt - chunk.first_prompt();
    const Matrix shared = is_logit_difference(sequence) ? read_out(model, rows.row(next++), pool) : Matrix();
    for (const Reading& reading : sequence.readings) {
      if (shared.size() == 0) {
        waiting.push_back(next++);
        readings.emplace_back(prompt, reading);
        continue;
      }
      Matrix logit = shared * model.unembedding().read_block({0, reading.token, model.config.d_model, 1});
      if (model.config.has_dense_head()) logit(0, 0) += model.weights.logit_bias(0, reading.token);
      check_finite(logit);
      sums[prompt] += reading.weight * logit(0, 0);
    }
  }
  for (std::size_t first = 0; first < waiting.size(); first += kRowsAtOnce) {
    const std::span some = std::span(waiting).subspan(first, std::min(kRowsAtOnce, waiting.size() - first));
    const Matrix logs = log_probabilities(model, Matrix(rows(some, Eigen::placeholders::all)), pool);
    for (Index row = 0; row < logs.rows(); ++row) {
      const auto& [prompt, reading] = readings[first + row];
      if (plan_.metric != Metric::kl) {
        sums[prompt] += reading.weight * logs(row, reading.token);
        continue;
      }
      const Eigen::ArrayXf before = baseline.row(static_cast<Index>(prompt));
      sums[prompt] = (before.exp() * (before - logs.row(row).transpose().array())).cast<double>().sum();
    }
  }
  return {sums.begin(), sums.end()};
}

std::string Exam::describe_metric() const {
  const Config& config = model_.config();
  const bool continues = config.output == Output::next_token && !config.has_encoder();
  std::string where;
  if (config.has_encoder())
    where = "The encoder reads the prompt, and the answer is the start of what the decoder writes. ";
  if (config.output == Output::masked_token)
    where =
        "The answer fills the prompt's mask, with a mask for each of its tokens; a prompt without one gets one at its "
        "end. ";
  if (config.output == Output::label) where = "The answer is a label. ";
  switch (plan_.metric) {
    case Metric::logit_diff:
      return where + (plan_.prompts->table.has("wrong")
                          ? "The metric is log P(answer) − log P(wrong), each summed over its tokens."
                          : "The metric is log P(answer), summed over its tokens.");
    case Metric::log_prob: return where + "The metric is log P(answer), summed over its tokens.";
    case Metric::loss:
      return continues ? "The metric is the mean next-token cross-entropy over the prompt and its answer."
                       : where + "The metric is the mean cross-entropy over the answer.";
    default:
      return fmt::format("{}The metric is KL(baseline ‖ changed) of {}, in nats.", where,
                         continues ? "the next token after the prompt" : "the prediction");
  }
}

}  // namespace llmx::lab
