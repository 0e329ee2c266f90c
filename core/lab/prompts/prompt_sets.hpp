#pragma once

#include <array>
#include <map>
#include <memory>
#include "core/base/table.hpp"
#include "core/families/model.hpp"

namespace llmx {
/// From assets/texts.
std::string_view text_file(std::string_view name);
}  // namespace llmx

namespace llmx::lab {

/// What goes between a prompt and its answer, which are then tokenized together.
enum class Join : std::uint8_t {
  automatic,  // what the row says, and otherwise one space, unless the model expects none
  space,      // one space
  exact       // nothing, and both are taken as written
};
constexpr std::array<std::string_view, 3> kJoinNames = {"auto", "space", "exact"};

/// How to read a prompt set.
struct PromptOptions {
  /// For some of kMappableColumns, the file's column that holds it; empty for none.
  std::map<std::string, std::string> columns = {};
  std::string encoding = {};
  /// By default a shipped set's own, and otherwise automatic.
  std::optional<Join> join = {};
  /// Makes each plain prompt the user's turn, after these.
  std::optional<Conversation> chat = {};

  bool operator==(const PromptOptions&) const = default;
};

/// The file that a set was read from, so that it can be read again in another way.
struct PromptFile {
  std::string path;
  PromptOptions options;
  std::vector<std::string> columns;  // as the file names them
};

/// A table with a prompt and an answer, or two whole sentences, in each row. docs/prompts.md has its columns.
struct PromptSet {
  std::string name;  // a file's, or a shipped set's
  Table table;
  Join join = Join::automatic;
  std::optional<PromptFile> file = {};

  /// Whether its rows are `good` and `bad`, and not prompts.
  bool holds_sentences() const { return !table.has("prompt") && table.has("good"); }
  /// Its first row decides.
  bool holds_conversations() const;
  bool has_texts() const { return table.has("prompt") || table.has("good"); }
  /// The prompt, or the good sentence.
  std::string text_of(std::size_t row) const { return table.cell(row, holds_sentences() ? "good" : "prompt"); }
  /// One of its texts as it is tokenized: as it looks, unless the join was chosen.
  std::string as_read(const std::string& text) const;
  /// The column that holds the row's answer, and its wrong one; empty where it has none.
  std::string answer_column(std::size_t row) const;
  std::string wrong_column(std::size_t row) const;
  bool has_wrong_answers() const;
};
using PromptsPtr = std::shared_ptr<const PromptSet>;

constexpr std::array kMappableColumns = {"prompt",   "answer", "wrong", "corrupted", "group",   "position", "answer_id",
                                         "wrong_id", "good",   "bad",   "pair",      "subject", "choices"};

/// The kinds of model that need texts of their own.
enum class ModelKind : std::uint8_t { sandbox, decoder, mask_filler, classifier, translator };
ModelKind reader_of(const Model& model);

struct ShippedSet {
  const char* name;
  int rows;  // by default
  ModelKind reader;
  std::string_view metric = "logit-diff";  // unless another is asked for
  Join join = Join::automatic;
};
constexpr std::array<ShippedSet, 16> kShippedSets = {
    {{"ioi", 24, ModelKind::decoder},
     {"agreement", 24, ModelKind::decoder},
     {"pronouns", 24, ModelKind::decoder},
     {"induction", 24, ModelKind::decoder},
     {"masked-agreement", 24, ModelKind::mask_filler},
     {"sentiment", 24, ModelKind::classifier},
     {"articles", 24, ModelKind::translator},
     {"sandbox-agreement", 120, ModelKind::sandbox},
     {"sandbox-tense", 120, ModelKind::sandbox},
     {"sandbox-cause", 120, ModelKind::sandbox},
     {"sandbox-pronoun", 120, ModelKind::sandbox},
     {"sandbox", 240, ModelKind::sandbox},
     {"greater-than", 48, ModelKind::decoder, "prob-diff", Join::exact},
     {"facts", 24, ModelKind::decoder, "prob"},
     {"ioi-abc", 96, ModelKind::decoder},
     {"reviews", 200, ModelKind::classifier}}};

/// Null for any other name.
const ShippedSet* find_shipped_set(std::string_view name);
/// Each row's corrupted prompt differs in one word, and has a wrong answer among its right ones. `position` names that
/// word. The facts have a `subject` instead, and no more rows than their usual number.
PromptsPtr generate_prompts(const ShippedSet& set, int rows, int seed = 0);

/// Pairs of wanted and usual replies, on which steering has been measured to work.
struct SteeringExample {
  const char* name;
  bool is_chat;
  const char* unseen;  // a text to try it on
};
constexpr std::array<SteeringExample, 3> kSteeringExamples = {{{"french", true, "What do bees make?"},
                                                               {"spanish", true, "What do bees make?"},
                                                               {"gloomy", false, "I went to the new restaurant, and"}}};

PromptsPtr example_pairs(const SteeringExample& example);

/// `source` is a file, or the name of a shipped set or of a steering example.
PromptsPtr read_prompts(const std::string& source, const PromptOptions& options = {});
/// A file, even if it has no column of prompts, so that its columns can be chosen afterwards.
PromptsPtr read_prompt_file(const std::string& path, const PromptOptions& options);
/// Whether it is a .txt or .md file with no table in it.
bool holds_plain_text(const std::string& path, const std::string& encoding);
/// Throws an Error that lists the set's columns, unless it has this one.
void require_column(const PromptSet& set, const std::string& column, std::string_view advice);
void require_prompts(const PromptSet& set);

/// Reads "prompt=clean,answer=attribute".
std::map<std::string, std::string> parse_column_map(std::string_view text);
/// Gives the table's columns our names: those of `columns` first, and then the usual ones of other tools. It then
/// writes out the prompts and answers that the table holds in parts.
void map_columns(Table& table, const std::map<std::string, std::string>& columns, const std::string& source);

/// Makes each plain prompt the user's turn. `before` comes first in each conversation that has no system turn.
void make_conversations(PromptSet& set, const Conversation& before);

/// Public data sets often hold a prompt or its answer in parts: a template and its subject, a list of one sentence, two
/// sentences, or choices and an index. This writes those out as plain cells, in a table whose columns have our names.
/// `mapped` is what the user has named. Throws an Error that names the rows that can be read in two ways.
void write_out_cells(Table& table, const std::map<std::string, std::string>& renamed, const std::string& source);

}  // namespace llmx::lab
