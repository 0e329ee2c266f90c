#include "core/lab/prompts/named_position.hpp"

#include "core/base/error.hpp"
#include "core/lab/prompts/cells.hpp"

namespace llmx::lab {

std::string position_column(const std::string& position, const Table& table) {
  if (table.has(position)) return position;
  const bool has_reading = position.ends_with(".word") || position.ends_with(".index");
  const std::string column = position.substr(0, position.rfind('.'));
  return has_reading && table.has(column) ? column : "";
}

NamedPositions::NamedPositions(const Vocabulary& vocabulary, const Setup& setup, const PromptSet& set)
    : vocabulary_(vocabulary),
      setup_(setup),
      set_(set),
      column_(whole_number(setup.position) ? "" : position_column(setup.position, set.table)),
      // Scripts without spaces may break anywhere.
      word_start_(fmt::format(R"(\A[\p{{L}}\p{{M}}\p{{N}}&&[^{}]])", kUnspacedScripts)),
      word_end_(fmt::format(R"([\p{{L}}\p{{M}}\p{{N}}&&[^{}]]\z)", kUnspacedScripts)) {
  for (std::size_t row = 0; !column_.empty() && row < set.table.rows.size(); ++row) {
    const std::string cell = trimmed(set.table.cell(row, column_));
    const std::string text = set.text_of(row);
    const std::optional<Index> number = whole_number(cell);
    has_words_ = has_words_ || (!cell.empty() && (!number || *number > std::ssize(text)));
    has_indices_ = has_indices_ || (number && text.find(cell) == std::string::npos);
  }
}

std::optional<Index> NamedPositions::find_word(const std::string& word, std::span<const TokenId> ids) const {
  const auto runs_on = [&](std::size_t cut) {
    return !word_end_.find_all(vocabulary_.decode(ids.first(cut))).empty() &&
           !word_start_.find_all(vocabulary_.decode(ids.subspan(cut))).empty();
  };
  // Failing a whole word, the end of one will do, as the 32 of 1732.
  std::optional<Index> whole;
  std::optional<Index> ending;
  for (const char* space : {" ", ""}) {
    const std::vector<TokenId> sought = vocabulary_.encode(space + word, /*bos=*/false, /*add_special=*/false);
    for (std::size_t end = sought.size(); !sought.empty() && end <= ids.size(); ++end) {
      const std::size_t start = end - sought.size();
      if (!std::ranges::equal(ids.subspan(start, sought.size()), sought) || runs_on(end)) continue;
      std::optional<Index>& found = runs_on(start) ? ending : whole;
      found = std::max<Index>(found.value_or(0), static_cast<Index>(end) - 1);
    }
  }
  return whole ? whole : ending;
}

std::optional<Index> NamedPositions::find(std::size_t row, const std::vector<TokenId>& ids) const {
  if (!setup_.names_one_position()) return std::nullopt;
  const Index length = std::ssize(ids);
  if (setup_.position == "last") return length - 1;
  const std::string named =
      whole_number(setup_.position) ? setup_.position : trimmed(set_.as_read(set_.table.cell(row, column_)));
  if (named.empty()) throw Error("It names no position. Give a token's index, or a word of the prompt.");

  const std::optional<Index> number = setup_.position == column_ + ".word" ? std::nullopt : whole_number(named);
  const bool may_be_word = !column_.empty() && setup_.position != column_ + ".index";
  const std::optional<Index> word = may_be_word ? find_word(named, ids) : std::nullopt;
  if (!number && !word) throw Error("Its position \"{:.40}\" is not a word of the prompt.", named);
  if (!number) return word;
  if (*number < -length || *number >= length) {
    if (word) return word;
    throw Error("It has no position {}: its tokens go from 0 to {}.", *number, length - 1);
  }
  const Index index = *number < 0 ? *number + length : *number;
  if (!word || word == index) return index;
  if (has_words_ != has_indices_) return has_words_ ? *word : index;
  throw Error(
      "Its position \"{0}\" may be the word \"{0}\", which is token {1}, or the index of {2:?}. Say which, with the "
      "position {3}.word or {3}.index.",
      named, *word, vocabulary_.token_text(ids[index]), column_);
}

}  // namespace llmx::lab
