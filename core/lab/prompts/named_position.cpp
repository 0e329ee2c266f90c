#include "core/lab/prompts/named_position.hpp"

#include "core/base/error.hpp"
#include "core/base/json.hpp"
#include "core/lab/prompts/cells.hpp"

namespace llmx::lab {

namespace {

constexpr std::array<std::string_view, 5> kEndings = {".all", ".first", ".last", ".word", ".index"};

/// "#3-5"
std::optional<TokenSpan> parse_token_range(const std::string& cell) {
  const std::size_t dash = cell.find('-');
  if (!cell.starts_with('#') || dash == std::string::npos) return std::nullopt;
  const std::optional<Index> first = whole_number(cell.substr(1, dash - 1)), last = whole_number(cell.substr(dash + 1));
  if (!first || !last || *last < *first || *last >= kLargestInt) return std::nullopt;
  return TokenSpan{*first, *last + 1 - *first};
}

}  // namespace

std::string position_column(const std::string& position, const Table& table) {
  if (table.has(position)) return position;
  const std::string column = position.substr(0, position.rfind('.'));
  return contains(kEndings, position.substr(column.size())) && table.has(column) ? column : "";
}

void NamedPosition::require(const std::string& name, const PromptSet& set) {
  if (name == "last" || whole_number(name) || !position_column(name, set.table).empty()) return;
  const std::string column = name.substr(0, name.rfind('.'));
  require_column(set, contains(kEndings, name.substr(column.size())) ? column : name,
                 "A position is all, last, each, spans, a token's index, or the name of a column, also as NAME.all or "
                 "NAME.first.");
}

NamedPosition::NamedPosition(const Vocabulary& vocabulary, const PromptSet& set, std::string name)
    : vocabulary_(vocabulary),
      set_(set),
      name_(std::move(name)),
      column_(whole_number(name_) ? "" : position_column(name_, set.table)),
      ending_(column_.empty() ? "" : name_.substr(column_.size())),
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

std::optional<TokenSpan> NamedPosition::find_text(const std::string& text, std::span<const TokenId> ids) const {
  const auto runs_on = [&](std::size_t cut) {
    return !word_end_.find_all(vocabulary_.decode(ids.first(cut))).empty() &&
           !word_start_.find_all(vocabulary_.decode(ids.subspan(cut))).empty();
  };
  // Failing a whole word, the end of one will do, as the 32 of 1732.
  std::optional<TokenSpan> whole;
  std::optional<TokenSpan> ending;
  for (const char* space : {" ", ""}) {
    const std::vector<TokenId> sought = vocabulary_.encode(space + text, /*bos=*/false, /*add_special=*/false);
    for (std::size_t end = sought.size(); !sought.empty() && end <= ids.size(); ++end) {
      const std::size_t start = end - sought.size();
      if (!std::ranges::equal(ids.subspan(start, sought.size()), sought) || runs_on(end)) continue;
      std::optional<TokenSpan>& found = runs_on(start) ? ending : whole;
      // Of two that end together, the second leaves out a space that is a token of its own.
      if (!found || std::cmp_greater_equal(end, found->end()))
        found = TokenSpan{static_cast<Index>(start), std::ssize(sought)};
    }
  }
  return whole ? whole : ending;
}

TokenSpan NamedPosition::find_cell(const std::string& cell, std::span<const TokenId> ids) const {
  if (cell.empty()) throw Error("It names no position. Give a token's index, or a word of the prompt.");
  const Index length = std::ssize(ids);
  if (const auto range = parse_token_range(cell); range && vocabulary_.decode(ids).find(cell) == std::string::npos) {
    if (range->end() > length) throw Error("It has no tokens {}: they go from 0 to {}.", cell, length - 1);
    return *range;
  }
  const std::optional<TokenSpan> word = column_.empty() || ending_ == ".index" ? std::nullopt : find_text(cell, ids);
  const std::optional<Index> number = ending_ == ".word" ? std::nullopt : whole_number(cell);
  const bool is_index = number && *number >= -length && *number < length;
  if (word && (!is_index || !ending_.empty())) return *word;
  if (!number) throw Error("Its position \"{:.40}\" is not a word of the prompt.", cell);
  if (!is_index) throw Error("It has no position {}: its tokens go from 0 to {}.", *number, length - 1);
  const TokenSpan token{*number < 0 ? *number + length : *number, 1};
  if (!word || word->end() == token.end()) return token;
  if (has_words_ != has_indices_) return has_words_ ? *word : token;
  throw Error(
      "Its position \"{0}\" may be the word \"{0}\", which is token {1}, or the index of {2:?}. Say which, with the "
      "position {3}.word or {3}.index.",
      cell, word->end() - 1, vocabulary_.token_text(ids[token.first]), column_);
}

TokenSpan NamedPosition::find(std::size_t row, std::span<const TokenId> ids) const {
  if (name_ == "last") return {std::ssize(ids) - 1, 1};
  const TokenSpan all =
      find_cell(whole_number(name_) ? name_ : trimmed(set_.as_read(set_.table.cell(row, column_))), ids);
  return ending_ == ".all" ? all : TokenSpan{ending_ == ".first" ? all.first : all.end() - 1, 1};
}

std::string cell_for(const Vocabulary& vocabulary, std::span<const TokenId> ids, const TokenSpan& span) {
  const std::string text = trimmed(vocabulary.decode(ids.subspan(span.first, span.count)));
  const PromptSet none;
  const bool names_them = !text.empty() && NamedPosition(vocabulary, none, "last").find_text(text, ids) == span;
  return names_them ? text : fmt::format("#{}-{}", span.first, span.end() - 1);
}

}  // namespace llmx::lab
