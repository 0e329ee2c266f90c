// From the prompts' runs to its metric.
#include "core/lab/prompts/tokenized_prompts.hpp"
#include "core/math/kernels.hpp"
#include "core/model/forward.hpp"
#include "core/model/gradient.hpp"
#include "core/model/prediction.hpp"

namespace llmx::lab {
namespace {

Matrix log_probabilities(Matrix logits, ThreadPool& pool) {
  check_finite(logits);
  pool.for_each(logits.rows(), [&](Index row) {
    Matrix scratch = logits.row(row);
    logits.row(row).array() -= kernels::softmax(row_span(scratch, 0));
  });
  return logits;
}

/// Each once, in order.
std::vector<Index> positions_read(const TokenizedPrompts::Sequence& sequence) {
  std::vector<Index> positions = mapped(sequence.readings, &TokenizedPrompts::Reading::position);
  std::ranges::sort(positions);
  positions.erase(std::ranges::unique(positions).begin(), positions.end());
  return positions;
}

/// Right and wrong answers of one token each, compared at one position: the softmax's sum drops out, so their own
/// logits are enough.
bool compares_logits(Metric metric, const TokenizedPrompts::Row& row, const TokenizedPrompts::Sequence& sequence) {
  return (metric == Metric::logit_diff || metric == Metric::accuracy) && row.has_wrong() &&
         sequence.readings.size() == row.members.size() &&
         std::ranges::all_of(row.members, [](const auto& member) { return member.size() == 1; });
}

/// The logarithm of a sum of probabilities, from theirs.
double log_of_sum(std::span<const double> logs) {
  if (logs.empty()) return -std::numeric_limits<double>::infinity();
  const double largest = std::ranges::max(logs);
  double sum = 0;
  for (const double each : logs) sum += std::exp(each - largest);
  return largest + std::log(sum);
}

/// Gathers one prompt's readings.
class Tally {
 public:
  explicit Tally(const TokenizedPrompts::Row& row)
      : row_(row), logs_(row.members.size()), is_top_(row.members.size(), true) {}

  void add(const TokenizedPrompts::Reading& reading, float log_prob, bool is_top) {
    weighted_sum += reading.weight * log_prob;
    if (reading.member < 0) return;
    logs_[reading.member] += log_prob;
    if (!is_top) is_top_[reading.member] = false;
  }

  TokenizedPrompts::Score score(Metric metric) const {
    const double right = log_of_sum(std::span(logs_).first(row_.answers));
    const double wrong = log_of_sum(std::span(logs_).subspan(row_.answers));
    const double to_beat =
        row_.beats_each && row_.has_wrong() ? std::ranges::max(std::span(logs_).subspan(row_.answers)) : wrong;
    const bool is_correct = row_.has_wrong() ? right > to_beat : contains(is_top_, true);
    TokenizedPrompts::Score score{
        .value = static_cast<float>(value(metric, right, wrong, is_correct)), .rank = rank, .top = top};
    if (row_.answers > 0) score.log_prob = static_cast<float>(right);
    if (row_.answers > 0 && !row_.omits_wrong) score.correct = is_correct ? 1 : 0;
    return score;
  }

  /// ∂metric / ∂(the reading's log-probability), once all are added.
  float slope(Metric metric, const TokenizedPrompts::Reading& reading) const {
    if (metric == Metric::loss) return reading.weight;
    const bool is_right = std::cmp_less(reading.member, row_.answers);
    const std::span side = is_right ? std::span(logs_).first(row_.answers) : std::span(logs_).subspan(row_.answers);
    const bool is_logarithm = metric == Metric::logit_diff || metric == Metric::log_prob;
    return reading.weight * static_cast<float>(std::exp(logs_[reading.member] - (is_logarithm ? log_of_sum(side) : 0)));
  }

  double weighted_sum = 0;  // which is the loss; for KL, it is set
  int rank = 0;
  TokenId top = 0;

 private:
  double value(Metric metric, double right, double wrong, bool is_correct) const {
    switch (metric) {
      case Metric::logit_diff: return row_.has_wrong() ? right - wrong : right;
      case Metric::log_prob: return right;
      case Metric::prob_diff:
      case Metric::prob: return std::exp(right) - std::exp(wrong);
      case Metric::accuracy: return is_correct ? 1 : 0;
      default: return weighted_sum;
    }
  }

  const TokenizedPrompts::Row& row_;
  std::vector<double> logs_;  // of each member
  std::vector<bool> is_top_;  // at every one of its tokens
};

/// `logs` is [vocabulary], at the row's deciding token.
void rank_answer(const TokenizedPrompts::Row& row, const Eigen::Ref<const Eigen::RowVectorXf>& logs, Tally& tally) {
  logs.maxCoeff(&tally.top);
  if (row.answers == 0) return;
  float best = -INFINITY;
  for (const auto& member : row.right()) best = std::max(best, logs[member[row.deciding]]);
  tally.rank = 1 + static_cast<int>((logs.array() > best).count());
}

/// Is shown some of the rows' numbers, and their logits: [some, logits].
using LogitsListener = std::function<void(std::span<const Index>, const Matrix&)>;

/// One for each of the chunk's prompts.
std::vector<Tally> tally_rows(const TokenizedPrompts& tokenized, const TokenizedPrompts::Chunk& chunk,
                              const MatrixView& rows, const Matrix& baseline, ThreadPool& pool,
                              TokenizedPrompts::Detail detail, const LogitsListener& on_logits = {}) {
  constexpr std::size_t kRowsAtOnce = 64;
  const Transformer& model = *tokenized.model().transformer;
  const Metric metric = tokenized.setup().metric;
  std::vector<Tally> tallies(&tokenized.rows()[chunk.first_prompt()],
                             &tokenized.rows()[chunk.first_prompt()] + chunk.prompts());
  std::vector<Index> waiting;  // the rows that need all their logits
  std::vector<std::pair<const TokenizedPrompts::Sequence*, Index>>
      places;  // of those: the sequence, and the position in it
  for (Index next = 0; const TokenizedPrompts::Sequence& sequence : chunk.sequences) {
    if (detail == TokenizedPrompts::Detail::full ||
        !compares_logits(metric, tokenized.rows()[sequence.prompt], sequence)) {
      for (const Index position : positions_read(sequence)) {
        waiting.push_back(next++);
        places.emplace_back(&sequence, position);
      }
      continue;
    }
    const Matrix shared = read_out(model, rows.row(next++), pool);
    for (const TokenizedPrompts::Reading& reading : sequence.readings) {
      const float logit = logit_of(model, shared, reading.token);
      check_finite(Matrix{{logit}});
      tallies[sequence.prompt - chunk.first_prompt()].add(reading, logit, /*is_top=*/false);
    }
  }

  for (std::size_t first = 0; first < waiting.size(); first += kRowsAtOnce) {
    const std::span some = std::span(waiting).subspan(first, std::min(kRowsAtOnce, waiting.size() - first));
    Matrix logits = logits_of(model, Matrix(rows(some, Eigen::placeholders::all)), pool);
    if (on_logits) on_logits(some, logits);
    const Matrix logs = log_probabilities(std::move(logits), pool);  // [some, logits]
    for (Index at = 0; at < logs.rows(); ++at) {
      const auto [sequence, position] = places[first + at];
      const TokenizedPrompts::Row& row = tokenized.rows()[sequence->prompt];
      const auto prompt = static_cast<Index>(sequence->prompt - chunk.first_prompt());
      Tally& tally = tallies[prompt];
      // A prompt's first sequence is that of its first answer.
      if (detail == TokenizedPrompts::Detail::full && tally.rank == 0 &&
          position == sequence->answer_row + row.deciding)
        rank_answer(row, logs.row(at), tally);
      if (metric == Metric::kl) {
        const Eigen::ArrayXf before = baseline.row(prompt);
        tally.weighted_sum = (before.exp() * (before - logs.row(at).transpose().array())).cast<double>().sum();
        continue;
      }
      const float highest = row.has_wrong() ? INFINITY : logs.row(at).maxCoeff();
      for (const TokenizedPrompts::Reading& reading : sequence->readings) {
        if (reading.position == position)
          tally.add(reading, logs(at, reading.token), logs(at, reading.token) >= highest);
      }
    }
  }
  return tallies;
}

Scores scores_from(const std::vector<Tally>& tallies, Metric metric) {
  return mapped(tallies, [&](const Tally& tally) { return tally.score(metric); });
}

}  // namespace

Batch TokenizedPrompts::batch_of(const Chunk& chunk, Prompt Sequence::* tokens) {
  Batch batch;
  for (const Sequence& sequence : chunk.sequences) batch.add(sequence.*tokens);
  return batch;
}

Matrix TokenizedPrompts::baseline_of(const Chunk& chunk, const Matrix& whole_stream, ThreadPool& pool) const {
  if (setup_.metric != Metric::kl) return {};
  std::vector<Index> rows;
  rows.reserve(chunk.sequences.size());
  for (Index start = 0; const Sequence& sequence : chunk.sequences) {
    rows.push_back(start + sequence.answer_row);
    start += std::ssize(sequence.tokens.ids);
  }
  return log_probabilities(logits_of(*model_.transformer, Matrix(whole_stream(rows, Eigen::placeholders::all)), pool),
                           pool);
}

std::vector<Index> TokenizedPrompts::rows_read(const Chunk& chunk, std::span<const Index> skipped) {
  std::vector<Index> rows;
  Index start = 0;
  for (std::size_t i = 0; i < chunk.sequences.size(); ++i) {
    const Sequence& sequence = chunk.sequences[i];
    const Index origin = start - (skipped.empty() ? 0 : skipped[i]);
    start = origin + std::ssize(sequence.tokens.ids);
    for (const Index position : positions_read(sequence)) rows.push_back(origin + position);
  }
  return rows;
}

Scores TokenizedPrompts::scores_of(const Chunk& chunk, const MatrixView& rows, const Matrix& baseline, ThreadPool& pool,
                                   Detail detail) const {
  return scores_from(tally_rows(*this, chunk, rows, baseline, pool, detail), setup_.metric);
}

std::pair<Matrix, Scores> TokenizedPrompts::gradient_of(const Chunk& chunk, const MatrixView& rows,
                                                        ThreadPool& pool) const {
  const Transformer& model = *model_.transformer;
  // Where only logits are compared, the mean columns cancel.
  Matrix mean_columns = Matrix::Zero(rows.rows(), rows.cols());
  const auto keep_means = [&](std::span<const Index> some, const Matrix& logits) {
    mean_columns(some, Eigen::placeholders::all) = mean_output_columns(model, logits, pool);
  };
  const std::vector<Tally> tallies = tally_rows(*this, chunk, rows, Matrix(), pool, Detail::metric, keep_means);

  Matrix gradient = Matrix::Zero(rows.rows(), rows.cols());
  for (Index row = 0; const Sequence& sequence : chunk.sequences) {
    for (const Index position : positions_read(sequence)) {
      for (const Reading& reading : sequence.readings) {
        if (reading.position != position) continue;
        const Matrix column = output_column(model, rows.row(row), reading.token, pool);
        gradient.row(row) += tallies[sequence.prompt - chunk.first_prompt()].slope(setup_.metric, reading) *
                             (column - mean_columns.row(row));
      }
      ++row;
    }
  }
  return {read_out_backward(model, rows, std::move(gradient), pool), scores_from(tallies, setup_.metric)};
}

Scores TokenizedPrompts::run(const Chunk& chunk, const Interventions& interventions, const Compute& compute,
                             Detail detail) const {
  const Transformer& model = *model_.transformer;
  const Batch batch = batch_of(chunk);
  const Matrix baseline = setup_.metric == Metric::kl
                              ? baseline_of(chunk, forward(model, batch, setup_.interventions, compute), compute.pool)
                              : Matrix();
  const Matrix stream = forward(model, batch, interventions, compute);
  return scores_of(chunk, Matrix(stream(rows_read(chunk), Eigen::placeholders::all)), baseline, compute.pool, detail);
}

std::vector<float> TokenizedPrompts::values(const Interventions& interventions, const Compute& compute) const {
  std::vector<float> all(prompts(), NAN);
  for (const Chunk& chunk : chunks()) copy_values(run(chunk, interventions, compute), &all[chunk.first_prompt()]);
  return all;
}

float copy_values(const Scores& scores, float* values) {
  float correct = 0;
  for (const TokenizedPrompts::Score& score : scores) {
    *values++ = score.value;
    correct += score.correct;
  }
  return correct;
}

}  // namespace llmx::lab
