// People's own prompt sets, and what their columns mean.
#include <fmt/ranges.h>
#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/base/utf8.hpp"
#include "core/lab/corpus/corpus.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx {
std::string_view steering_file(std::string_view name);  // from assets/steering
}

namespace llmx::lab {
namespace {

/// Ours, and what EAP-IG, auto-circuit, BLiMP and transformers call it.
constexpr std::array<std::pair<const char*, const char*>, 9> kUsualNames = {{{"prompt", "clean"},
                                                                             {"prompt", "messages"},
                                                                             {"corrupted", "corrupt"},
                                                                             {"answer", "answers"},
                                                                             {"wrong", "wrong_answers"},
                                                                             {"answer_id", "correct_idx"},
                                                                             {"wrong_id", "incorrect_idx"},
                                                                             {"good", "sentence_good"},
                                                                             {"bad", "sentence_bad"}}};

/// Whether the column would be used in place of one that is asked for: texts win over ids, and prompts over sentences.
bool is_in_the_way(const std::string& column, const std::map<std::string, std::string>& columns) {
  const auto asked = columns.find(column == "prompt" ? "good" : column + "_id");
  return columns.contains(column) || (asked != columns.end() && !asked->second.empty());
}

std::string column_with_text(const PromptSet& set, std::size_t row, const std::string& side) {
  const std::string text = set.table.cell(row, side);
  if (!(set.join == Join::exact ? text : trimmed(text)).empty()) return side;
  return trimmed(set.table.cell(row, side + "_id")).empty() ? "" : side + "_id";
}

}  // namespace

bool PromptSet::holds_conversations() const { return !table.rows.empty() && holds_turns(table.cell(0, "prompt")); }

std::string PromptSet::as_read(const std::string& text) const {
  return join == Join::automatic ? utf8::as_it_looks(text) : text;
}

std::string PromptSet::answer_column(std::size_t row) const {
  return column_with_text(*this, row, holds_sentences() ? "good" : "answer");
}

std::string PromptSet::wrong_column(std::size_t row) const {
  return column_with_text(*this, row, holds_sentences() ? "bad" : "wrong");
}

bool PromptSet::has_wrong_answers() const {
  if (!table.has("wrong") && !table.has("wrong_id") && !table.has("bad")) return false;
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    if (!wrong_column(row).empty()) return true;
  }
  return false;
}

std::map<std::string, std::string> parse_column_map(std::string_view text) {
  std::map<std::string, std::string> columns;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(text.size(), item.size() + 1));
    const std::size_t equals = item.find('=');
    const std::string ours = utf8::to_lower(trimmed(item.substr(0, equals)));
    if (equals == std::string_view::npos || !contains(kMappableColumns, ours) || columns.contains(ours)) {
      throw Error("\"{:.60}\" does not map a column. Write OURS=YOURS, as in prompt=text, once for any of: {}.", item,
                  fmt::join(kMappableColumns, ", "));
    }
    columns[ours] = utf8::to_lower(trimmed(item.substr(equals + 1)));
  }
  return columns;
}

void map_columns(Table& table, const std::map<std::string, std::string>& columns, const std::string& source) {
  const Table found{table.columns, {}};
  for (std::string& column : table.columns) {
    if (is_in_the_way(column, columns)) column += "_unused";
  }
  std::map<std::string, std::string> renamed;  // from the file's name to ours
  for (const auto& [ours, theirs] : columns) {
    if (theirs.empty()) continue;
    if (!found.has(theirs))
      throw Error("{} has no column \"{:.60}\" to use as {}. {}", source, theirs, ours, describe_columns(found));
    const auto [first_use, is_first] = renamed.emplace(theirs, ours);
    if (is_first) table.columns[std::ranges::find(found.columns, theirs) - found.columns.begin()] = ours;
    for (std::size_t row = 0; !is_first && row < table.rows.size(); ++row)
      table.set(row, ours, table.cell(row, first_use->second));
  }
  const auto adopt = [&](const std::string& ours, const std::string& usual) {
    if (!table.has(ours) && !is_in_the_way(ours, columns)) std::ranges::replace(table.columns, usual, ours);
  };
  for (const auto& [ours, usual] : kUsualNames) adopt(ours, usual);
  // In nested JSON, a template's subject stands beside it.
  if (const auto prompt = columns.find("prompt"); prompt != columns.end())
    adopt("subject", prompt->second.substr(0, prompt->second.rfind('.') + 1) + "subject");
  write_out_cells(table, columns, source);
}

PromptsPtr read_prompt_file(const std::string& path, const PromptOptions& options) {
  const std::string text =
      read_text(path == "-" ? standard_input() : fs::path(path), {kTableFileLimit, options.encoding, "CSV"});
  // "clean" and "good" are also common answers, so a line that holds one need not be the header.
  TableOptions how{{"prompt", "sentence_good", "messages"}, options.join == Join::exact};
  for (const char* ours : {"good", "prompt"}) {
    if (options.columns.contains(ours) && !options.columns.at(ours).empty())
      how.keys.insert(how.keys.begin(), options.columns.at(ours));
  }
  PromptSet set{.name = fs::path(path).filename().string(),
                .table = parse_any_table(text, path, how),
                .join = options.join.value_or(Join::automatic)};
  set.file = {path, options, set.table.columns};
  map_columns(set.table, options.columns, path);
  if (options.chat) make_conversations(set, *options.chat);
  return share(std::move(set));
}

bool holds_plain_text(const std::string& path, const std::string& encoding) {
  const std::string extension = extension_of(path);
  if ((extension != "txt" && extension != "md") || !is_file(path)) return false;
  const std::string start = CorpusReader({path, encoding}).next();
  const std::string line = utf8::to_lower(trimmed(trimmed(start).substr(0, trimmed(start).find('\n'))));
  const auto heads = [&](const char* key) { return has_header(start, key); };
  // A table under other names shows by a header of single words, or by its tabs.
  const bool is_header = line.find_first_of(",;|") != std::string::npos && line.find(' ') == std::string::npos;
  return !is_header && line.find('\t') == std::string::npos && !line.starts_with('{') && !line.starts_with("[{") &&
         line != "[" && std::ranges::none_of(std::array{"prompt", "sentence_good", "messages"}, heads);
}

void require_column(const PromptSet& set, const std::string& column, std::string_view advice) {
  if (set.table.has(column)) return;
  const Table found{set.file ? set.file->columns : set.table.columns, {}};  // as --columns has to name them
  throw Error("{} has no column \"{:.60}\". {} {}", set.name, column, describe_columns(found), advice);
}

void require_prompts(const PromptSet& set) {
  if (set.holds_sentences()) return;
  require_column(set, "prompt",
                 "Rename the one that holds the prompts. For an experiment you can also choose it: with --columns "
                 "prompt=NAME, or in the Lab by its heading.");
}

PromptsPtr example_pairs(const SteeringExample& example) {
  PromptSet set{example.name, parse_table(steering_file(fmt::format("{}.csv", example.name)), example.name, "prompt")};
  if (example.is_chat) make_conversations(set, {});
  return share(std::move(set));
}

PromptsPtr read_prompts(const std::string& source, const PromptOptions& options) {
  const ShippedSet* shipped = find_shipped_set(source);
  const auto example = std::ranges::find(kSteeringExamples, source, &SteeringExample::name);
  if (is_file(source) || (shipped == nullptr && example == kSteeringExamples.end())) {
    if (options.columns.empty() && holds_plain_text(source, options.encoding))
      throw Error(
          "{0} is plain text, with no header that names a column \"prompt\". To see what each head does on it, run "
          "scan --corpus {0}. To use its lines as prompts, put the line \"prompt\" first.",
          source);
    PromptsPtr set = read_prompt_file(source, options);
    require_prompts(*set);
    return set;
  }
  PromptSet set = shipped != nullptr ? *generate_prompts(*shipped, shipped->rows) : *example_pairs(*example);
  set.join = options.join.value_or(set.join);
  map_columns(set.table, options.columns, source);
  if (options.chat) make_conversations(set, *options.chat);
  return share(std::move(set));
}

}  // namespace llmx::lab
