#pragma once

#include "core/lab/experiment.hpp"
#include "core/model/pass.hpp"

namespace llmx::lab {

/// A row that cannot be used, and why.
struct Problem {
  std::size_t row;
  std::string text;
};

/// A plan's prompts as tokens, and how to score a run of them.
class Exam {
 public:
  /// The metric is a weighted sum of log-probabilities.
  struct Reading {
    Index position;
    TokenId token;
    float weight;
  };

  /// A prompt, followed by all but the last token of an answer, or with a mask for each of them. A wrong answer that
  /// makes other tokens needs a sequence of its own.
  struct Sequence {
    std::size_t prompt;
    Index prompt_length;  // of the text
    Index answer_row;     // where the answer's first token is read
    Prompt tokens;
    Prompt donor;                   // the run that a head's values are taken from, if any
    std::optional<Index> position;  // the only one of the text to change
    std::vector<Reading> readings;

    Index first_read() const { return std::ranges::min(readings, {}, &Reading::position).position; }
  };

  /// Whole prompts that are run together.
  struct Chunk {
    std::span<const Sequence> sequences;
    std::size_t first_prompt() const { return sequences.front().prompt; }
    std::size_t prompts() const { return sequences.back().prompt + 1 - first_prompt(); }
  };

  /// Throws an Error that names the first rows that cannot be used.
  Exam(const Model& model, const Plan& plan);
  static std::vector<Problem> problems_of(const Model& model, const Plan& plan);

  const Model& model() const { return model_; }
  const Plan& plan() const { return plan_; }
  std::size_t prompts() const { return groups_.size(); }
  /// For each prompt, a number from 0 that those of one group share.
  const std::vector<int>& groups() const { return groups_; }
  const std::vector<Prompt>& reference() const { return reference_; }
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Small enough for every layer's activations to fit in memory.
  std::vector<Chunk> chunks() const;

  /// The rows that the metric reads, where each of the chunk's sequences stands from position `skipped` on.
  static std::vector<Index> rows_read(const Chunk& chunk, std::span<const Index> skipped = {});
  /// The chunk's metric for each prompt, from those rows of the stream after the last block. For KL, `baseline` holds
  /// log-probabilities from baseline_of().
  std::vector<float> score_rows(const Chunk& chunk, const MatrixView& rows, const Matrix& baseline,
                                ThreadPool& pool) const;
  /// The same, from the whole stream.
  std::vector<float> score(const Chunk& chunk, const Matrix& stream, const Matrix& baseline, ThreadPool& pool) const {
    return score_rows(chunk, Matrix(stream(rows_read(chunk), Eigen::placeholders::all)), baseline, pool);
  }
  /// [prompts, vocabulary] for KL, and otherwise empty.
  Matrix baseline_of(const Chunk& chunk, const Matrix& whole_stream, ThreadPool& pool) const;

  static Batch batch_of(const Chunk& chunk, Prompt Sequence::* tokens = &Sequence::tokens);
  /// What the metric is, in words.
  std::string describe_metric() const;

 private:
  struct Lenient {};
  Exam(const Model& model, Plan plan, Lenient /*unused*/);
  Prompt encode(const std::string& prompt) const;
  void read_reference();
  Prompt draw_donor(std::size_t row, const Prompt& own) const;
  std::optional<Index> find_position(std::size_t row, const std::vector<TokenId>& ids) const;
  Sequence with_answer(Sequence sequence, const std::string& word, float weight) const;
  void add_row(std::size_t row);

  const Model& model_;
  Plan plan_;
  std::vector<Sequence> sequences_;
  std::vector<int> groups_;
  std::vector<Prompt> reference_;
  std::map<std::size_t, std::vector<std::size_t>> reference_by_length_;
  std::vector<std::string> warnings_;
  std::vector<Problem> problems_;
};

}  // namespace llmx::lab
