#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/lab/prompts/cells.hpp"
#include "core/lab/prompts/prompt_sets.hpp"

namespace llmx::lab {
namespace {

using Texts = std::vector<std::string>;

/// As in LAMA, where a prompt is a list of one sentence, and CounterFact, where it is "{} was born in".
void write_out_prompt(Table& table, std::size_t row, bool has_pair) {
  for (const char* column : {"prompt", "corrupted", "good", "bad"}) {
    const Texts members = members_of(table.cell(row, column));
    if (table.has(column) && members.size() == 1) table.set(row, column, members[0]);
  }
  std::string prompt = table.cell(row, "prompt");
  const std::string subject = trimmed(table.cell(row, "subject"));
  if (const std::size_t gap = prompt.find("{}"); gap != std::string::npos && !subject.empty())
    prompt.replace(gap, 2, subject);
  if (has_pair) prompt.append(kPairSeparator).append(table.cell(row, "pair"));
  if (table.has("prompt")) table.set(row, "prompt", prompt);
}

/// In data for fine-tuning, a conversation ends with its answer.
void write_out_reply(Table& table, std::size_t row) {
  const std::string cell = table.cell(row, "prompt");
  Conversation turns;
  // A faulty one is refused with its row, once it is tokenized.
  if (!holds_turns(cell) || !trimmed(table.cell(row, "answer")).empty() ||
      !error_of([&] { turns = turns_of(cell); }).empty())
    return;
  if (turns.size() < 2 || turns.back().role != "assistant") return;
  table.set(row, "answer", compact_json(Json::array({turns.back().content})));
  turns.pop_back();
  table.set(row, "prompt", compact_json(describe_conversation(turns)));
}

/// Which of the choices the row's answer points to: from 0, or from A where the prompt does not list them itself.
std::optional<Index> pointed_choice(const Table& table, std::size_t row, const Texts& choices) {
  const std::string answer = trimmed(table.cell(row, "answer"));
  const std::string prompt = table.cell(row, "prompt");
  const auto is_shown = [&](const std::string& choice) { return prompt.find(trimmed(choice)) != std::string::npos; };
  const bool is_letter = answer.size() == 1 && answer[0] >= 'A' && answer[0] <= 'Z';
  if (choices.size() < 2) return std::nullopt;
  return is_letter && !std::ranges::all_of(choices, is_shown) ? answer[0] - 'A' : whole_number(answer);
}

/// What the answers are to the lists in a column, if all rows agree.
struct Choices {
  Choices(const Table& table, const std::string& column) {
    for (std::size_t row = 0; row < table.rows.size() && (are_pointers || are_members); ++row) {
      const Texts choices = members_of(table.cell(row, column));
      const std::optional<Index> pointed = pointed_choice(table, row, choices);
      are_pointers = are_pointers && pointed;
      are_members = are_members && contains(choices, trimmed(table.cell(row, "answer")), trimmed);
      if (!out_of_range && pointed && (*pointed < 0 || *pointed >= std::ssize(choices))) out_of_range = row;
    }
  }

  bool are_pointers = true, are_members = true;
  std::optional<std::size_t> out_of_range;
};

void write_out_choices(Table& table, bool is_mapped, const std::string& source) {
  if (!table.has("choices")) {
    for (const std::string& column : is_mapped ? Texts() : table.columns) {
      const Choices found(table, column);
      if (column == "wrong" || !found.are_pointers || found.are_members || found.out_of_range) continue;
      throw Error(
          "{0}: every answer could point into the list in \"{1}\". If it does, add --columns choices={1}; if the "
          "answers are texts, add --columns choices= with no name.",
          source, column);
    }
    return;
  }
  const Choices found(table, "choices");
  if (!found.are_pointers || (found.are_members && found.out_of_range)) return;
  if (found.out_of_range) {
    throw Error("{}, {}: the answer is not one of its choices, which count from 0 or from A. Write the answer's text.",
                source, table.place_of(*found.out_of_range));
  }
  if (found.are_members && !is_mapped) {
    throw Error(
        "{}, every row: the answer is both one of its choices and the index of one. If it is an index, add --columns "
        "choices=NAME; if it is the text, add --columns choices= with no name.",
        source);
  }
  for (std::size_t row = 0; row < table.rows.size(); ++row) {
    Texts choices = members_of(table.cell(row, "choices"));
    const auto right = choices.begin() + pointed_choice(table, row, choices).value_or(0);
    // As a list, a sentence with a semicolon is one answer.
    table.set(row, "answer", may_be_several(*right, "") ? Json::array({*right}).dump() : *right);
    choices.erase(right);
    if (trimmed(table.cell(row, "wrong")).empty()) table.set(row, "wrong", Json(choices).dump());
  }
}

}  // namespace

void make_conversations(PromptSet& set, const Conversation& before) {
  require_column(set, "prompt", "A chat needs the user's turns in it.");
  for (const char* column : {"prompt", "corrupted"}) {
    for (std::size_t row = 0; row < set.table.rows.size(); ++row) {
      const std::string cell = set.table.cell(row, column);
      if (trimmed(cell).empty()) continue;
      Conversation turns = naming_errors(fmt::format("{}, {}", set.name, set.table.place_of(row)), [&] {
        return holds_turns(cell) ? turns_of(cell) : Conversation{{"user", cell}};
      });
      if (turns[0].role != "system") turns.insert(turns.begin(), before.begin(), before.end());
      set.table.set(row, column, compact_json(describe_conversation(turns)));
    }
  }
}

void write_out_cells(Table& table, const std::map<std::string, std::string>& renamed, const std::string& source) {
  const bool has_pair = renamed.contains("pair") && !renamed.at("pair").empty();
  for (std::size_t row = 0; row < table.rows.size(); ++row) write_out_prompt(table, row, has_pair);
  for (std::size_t row = 0; row < table.rows.size(); ++row) write_out_reply(table, row);
  if (table.has("answer") && !table.rows.empty()) write_out_choices(table, renamed.contains("choices"), source);
}

}  // namespace llmx::lab
