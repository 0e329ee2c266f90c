#pragma once

#include <set>
#include "core/lab/prompts/places.hpp"
#include "core/model/pass.hpp"

namespace llmx::lab {

/// A row that cannot be used, and why.
struct Problem {
  std::size_t row;
  std::string text;
};

/// A setup's prompts as tokens, and how to score a run of them.
class TokenizedPrompts {
 public:
  /// One log-probability that the metric needs.
  struct Reading {
    Index position;
    TokenId token;
    float weight;    // 1 in an answer and −1 in a wrong one; in a loss, its share of the mean
    int member = 0;  // the one of Row::members that it is a token of; −1 for a token of the prompt
  };

  /// What is scored for one prompt.
  struct Row {
    std::vector<TokenId> prompt;
    /// The tokens of each right answer, and then of each wrong one.
    std::vector<std::vector<TokenId>> members = {};
    std::size_t answers = 0;   // how many are right
    Index deciding = 0;        // the first of the members' tokens that is not the same in all
    bool omits_wrong = false;  // it has a wrong answer that this metric does not read
    bool beats_each = false;   // it is one of several choices, and so correct if it beats each wrong one, not their sum
    std::optional<Join> join = {};          // in a plain decoder: whether a space is put before its answers
    std::optional<Index> position = {};     // the last token of `prompt` that the setup changes, if it names a position
    std::vector<std::string> changed = {};  // see Places::texts

    std::span<const std::vector<TokenId>> right() const { return std::span(members).first(answers); }
    std::span<const std::vector<TokenId>> wrong() const { return std::span(members).subspan(answers); }
    bool has_wrong() const { return members.size() > answers; }
  };

  struct Score {
    float value = NAN;
    /// 1 or 0: whether the answer beats the wrong one or, with none, is the top choice. NaN if that is not read.
    float correct = NAN;
    // With Detail::full only. The last two are taken at the deciding token.
    float log_prob = NAN;
    int rank = 0;  // from 1
    TokenId top = 0;
  };
  enum class Detail : std::uint8_t { metric, full };

  /// A prompt, followed by all but the last token of an answer, or with a mask for each of them. An answer that
  /// makes other tokens needs a sequence of its own.
  struct Sequence {
    std::size_t prompt;
    Index prompt_length;  // of the text
    Index answer_row;     // where the answer's first token is read
    Prompt tokens;
    Prompt donor;  // the run that a head's values are taken from, if any
    Places places;
    std::vector<Reading> readings;

    Index first_read() const { return std::ranges::min(readings, {}, &Reading::position).position; }
  };

  /// Whole prompts that are run together.
  struct Chunk {
    std::span<const Sequence> sequences;
    std::size_t first_prompt() const { return sequences.front().prompt; }
    std::size_t prompts() const { return sequences.back().prompt + 1 - first_prompt(); }
  };

  /// A prompt that means are taken over, or that donors are drawn from.
  struct Reference {
    Prompt tokens;
    Index prompt_length = 0;            // without any of its answer
    std::vector<TokenSpan> spans = {};  // that the setup names in it
  };

  /// Throws an Error that names the first rows that cannot be used. Where a row leaves its join open it gets a space,
  /// unless it is among `closed_rows`; settle_joins() finds those.
  TokenizedPrompts(const Model& model, const Setup& setup, const std::set<std::size_t>& closed_rows = {});
  /// Passes over such rows.
  struct Lenient {};
  TokenizedPrompts(const Model& model, Setup setup, Lenient /*unused*/, const std::set<std::size_t>& closed_rows = {});
  const std::vector<Problem>& problems() const { return problems_; }
  static std::vector<Problem> problems_of(const Model& model, const Setup& setup);

  const Model& model() const { return model_; }
  const Setup& setup() const { return setup_; }
  std::size_t prompts() const { return groups_.size(); }
  /// For each prompt, a number from 0 that those of one group share.
  const std::vector<int>& groups() const { return groups_; }
  const std::vector<Row>& rows() const { return rows_; }
  std::span<const Sequence> sequences() const { return sequences_; }
  const std::vector<Reference>& reference() const { return reference_; }
  MeanOver mean_over() const;
  /// The first whose other prompt cannot be read at the same places as the one that runs.
  std::optional<std::size_t> row_with_mask_elsewhere() const;
  /// The columns of a map by spans. Those that no prompt has a token in are left out.
  const std::vector<std::string>& span_names() const { return span_names_; }
  /// The tokens of the text that are changed, in that column of a map if there is one; none for all of them.
  std::optional<TokenSpan> span_in(const Sequence& sequence, std::optional<Index> column) const;
  /// Differs if any token that is run or read does.
  std::string tokens_hash() const;
  const std::vector<std::string>& warnings() const { return warnings_; }
  /// Small enough for every layer's activations to fit in memory.
  std::vector<Chunk> chunks() const;

  /// The rows that the metric reads, where each of the chunk's sequences stands from position `skipped` on.
  static std::vector<Index> rows_read(const Chunk& chunk, std::span<const Index> skipped = {});
  /// The score of each of the chunk's prompts, from those rows of the stream after the last block. For KL, `baseline`
  /// holds log-probabilities from baseline_of().
  std::vector<Score> scores_of(const Chunk& chunk, const MatrixView& rows, const Matrix& baseline, ThreadPool& pool,
                               Detail detail = Detail::metric) const;
  /// The gradient of each prompt's metric at those rows, [rows, d_model], and the scores. See has_gradient().
  std::pair<Matrix, std::vector<Score>> gradient_of(const Chunk& chunk, const MatrixView& rows, ThreadPool& pool) const;
  /// Runs the chunk with those interventions, and scores it. For KL, it also runs the baseline.
  std::vector<Score> run(const Chunk& chunk, const Interventions& interventions, const Compute& compute,
                         Detail detail = Detail::metric) const;
  /// The metric of every prompt, with those interventions.
  std::vector<float> values(const Interventions& interventions, const Compute& compute) const;
  /// [prompts, vocabulary] for KL, and otherwise empty.
  Matrix baseline_of(const Chunk& chunk, const Matrix& whole_stream, ThreadPool& pool) const;

  static Batch batch_of(const Chunk& chunk, Prompt Sequence::* tokens = &Sequence::tokens);
  /// What the metric is, in words.
  std::string describe_metric() const;
  /// How the prompts become tokens, and which gains and switches are set throughout.
  std::string describe_conditions() const;

 private:
  class RowTokenizer;
  bool has_one_length() const;
  void require_length_of_first(const Sequence& sequence) const;
  void name_spans();

  const Model& model_;
  Setup setup_;
  std::vector<Sequence> sequences_;
  std::vector<Row> rows_;
  std::vector<int> groups_;
  std::vector<Reference> reference_;
  std::vector<std::string> span_names_, warnings_;
  std::vector<Problem> problems_;
};

/// The token that is put before every prompt, by `bos` or by the tokenizer; empty if there is none.
std::string begin_token_of(const Vocabulary& vocabulary, bool bos);

using Scores = std::vector<TokenizedPrompts::Score>;  // for each prompt of a chunk
/// Copies the scores' values to `values`, and gives how many of them are correct.
float copy_values(const Scores& scores, float* values);

/// For each row, a number from 0 that those of one group share.
std::vector<int> groups_of(const Table& table);

}  // namespace llmx::lab
