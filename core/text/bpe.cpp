#include "core/text/bpe.hpp"

#include <map>
#include <queue>

#include <set>
#include "core/base/error.hpp"
#include "core/base/lists.hpp"
#include "core/base/utf8.hpp"
#include "core/text/byte_level.hpp"
#include "core/text/text_stages.hpp"

namespace llmx {
namespace {

std::uint64_t pair_key(TokenId left, TokenId right) {
  return static_cast<std::uint64_t>(left) << 32U | static_cast<std::uint32_t>(right);
}

/// A merge is saved as "left right" or as ["left", "right"].
std::pair<std::string, std::string> read_pair(const Json& merge) {
  if (merge.is_array() && merge.size() == 2 && merge[0].is_string() && merge[1].is_string()) {
    return {merge[0].get<std::string>(), merge[1].get<std::string>()};
  }
  const std::string text = merge.is_string() ? merge.get<std::string>() : "";
  const std::size_t space = text.find(' ');
  if (space == std::string::npos) return {};
  return {text.substr(0, space), text.substr(space + 1)};
}

/// Keeps every pair's count up to date, so that a merge visits only the words that hold it.
class BpeLearner {
 public:
  using Pair = std::pair<TokenId, TokenId>;

  explicit BpeLearner(const std::map<std::string, int>& words) {
    for (int byte = 0; byte < 256; ++byte) token_for(byte_level::spell(std::string(1, static_cast<char>(byte))));
    for (const auto& [word, count] : words) {
      words_.push_back({mapped(word, [](char byte) -> TokenId { return static_cast<unsigned char>(byte); }), count});
      count_pairs(words_.size() - 1, 1);
    }
  }

  /// Of equals, the first by its spelling.
  std::optional<Pair> commonest_pair(int least_count) const {
    const auto spelt = [&](const Pair& pair) { return std::tie(spellings[pair.first], spellings[pair.second]); };
    std::optional<Pair> best;
    for (const auto& [pair, use] : pairs_) {
      if (use.count < least_count || (best && use.count == least_count && spelt(*best) < spelt(pair))) continue;
      best = pair;
      least_count = use.count;
    }
    return best;
  }

  void join(const Pair& pair) {
    const TokenId both = token_for(spellings[pair.first] + spellings[pair.second]);
    for (const std::size_t word : std::exchange(pairs_[pair].words, {})) {
      count_pairs(word, -1);
      std::vector<TokenId>& symbols = words_[word].symbols;
      for (std::ptrdiff_t at = 1; at < std::ssize(symbols); ++at) {
        if (Pair(symbols[at - 1], symbols[at]) != pair) continue;
        symbols[at - 1] = both;
        symbols.erase(symbols.begin() + at);
      }
      count_pairs(word, 1);
    }
  }

  std::map<std::string, std::size_t> ids;
  std::vector<std::string> spellings;

 private:
  struct Word {
    std::vector<TokenId> symbols;
    int count;
  };
  struct Use {
    int count = 0;
    std::set<std::size_t> words;  // some may hold it no longer
  };

  TokenId token_for(const std::string& spelling) {
    const auto [entry, is_new] = ids.emplace(spelling, ids.size());
    if (is_new) spellings.push_back(spelling);
    return static_cast<TokenId>(entry->second);
  }

  void count_pairs(std::size_t word, int sign) {
    const auto& [symbols, count] = words_[word];
    for (std::size_t at = 1; at < symbols.size(); ++at) {
      Use& use = pairs_[{symbols[at - 1], symbols[at]}];
      use.count += sign * count;
      if (sign > 0) use.words.insert(word);
    }
  }

  std::vector<Word> words_;
  std::map<Pair, Use> pairs_;
};

}  // namespace

Bpe::Bpe(const Fields& model)
    : whole_words_first_(model.flag("ignore_merges", false)),
      falls_back_on_bytes_(model.flag("byte_fallback", false)),
      fuses_unknown_(model.flag("fuse_unk", false)) {
  for (const char* option : {"continuing_subword_prefix", "end_of_word_suffix"}) {
    if (!model.text(option, "").empty()) refuse_component(model, option);
  }
  if (model.number("dropout", 0, 1, 0) > 0) refuse_component(model, "dropout");

  read_vocabulary(model);
  if (model.has("unk_token")) unknown_ = find(model.text("unk_token"));
  read_merges(model);
}

void Bpe::read_merges(const Fields& model) {
  int rank = 0;
  merges_.reserve(model.array("merges").size());
  for (const Json& merge : model.array("merges")) {
    const auto [left_text, right_text] = read_pair(merge);
    const auto left = find(left_text);
    const auto right = find(right_text);
    const auto result = find(left_text + right_text);
    if (!left || !right || !result) {
      throw Error("{}: the merge {:.80} does not fit the vocabulary. Copy or download the file again.", model.source(),
                  merge.dump());
    }
    merges_[pair_key(*left, *right)] = {rank++, *result};
  }
}

const Bpe::Merge* Bpe::find_merge(TokenId left, TokenId right) const {
  const auto found = merges_.find(pair_key(left, right));
  return found == merges_.end() ? nullptr : &found->second;
}

std::vector<TokenId> Bpe::split_into_characters(std::string_view word) const {
  std::vector<TokenId> symbols;
  bool owes_unknown = false;  // as in Hugging Face, it waits for the next character that has a token of its own
  for (utf8::Character next; !word.empty(); word.remove_prefix(next.bytes)) {
    next = utf8::first_character(word);
    const std::string character(word.substr(0, next.bytes));
    const std::optional<TokenId> id = find(character);
    if (!id && falls_back_on_bytes_ && encode_bytes(character, symbols)) continue;
    if (!id && !unknown_)
      throw Error("This model's vocabulary cannot spell \"{}\". Take it out of the text.",
                  utf8::escape_stray_bytes(byte_level::unspell(character)));
    if (owes_unknown && (id || !fuses_unknown_)) symbols.push_back(unknown_.value_or(0));
    owes_unknown = !id;
    if (id) symbols.push_back(*id);
  }
  if (owes_unknown) symbols.push_back(unknown_.value_or(0));
  return symbols;
}

void Bpe::encode(const std::string& word, std::vector<TokenId>& ids) const {
  if (const auto whole = whole_words_first_ ? find(word) : std::nullopt) {
    ids.push_back(*whole);
    return;
  }
  // A linked list and a heap keep a word of a million characters fast.
  constexpr TokenId kJoined = -1;
  std::vector<TokenId> symbols = split_into_characters(word);
  const int count = static_cast<int>(symbols.size());
  std::vector<int> before(count);
  std::vector<int> after(count);
  using Offer = std::pair<int, int>;  // rank, position of the left symbol
  std::priority_queue<Offer, std::vector<Offer>, std::greater<>> offers;
  const auto merge_at = [&](int at) {
    return at >= 0 && after[at] < count ? find_merge(symbols[at], symbols[after[at]]) : nullptr;
  };
  const auto offer = [&](int at) {
    if (const Merge* merge = merge_at(at)) offers.emplace(merge->rank, at);
  };
  for (int at = 0; at < count; ++at) {
    before[at] = at - 1;
    after[at] = at + 1;
    offer(at);
  }
  while (!offers.empty()) {
    const auto [rank, at] = offers.top();
    offers.pop();
    const Merge* merge = merge_at(at);
    if (merge == nullptr || merge->rank != rank) continue;  // one of the two has been joined since
    symbols[at] = merge->result;
    symbols[after[at]] = kJoined;
    after[at] = after[after[at]];
    if (after[at] < count) before[after[at]] = at;
    offer(before[at]);
    offer(at);
  }
  std::ranges::copy_if(symbols, std::back_inserter(ids), [](TokenId id) { return id != kJoined; });
}

Json learn_bpe(const std::map<std::string, int>& words, std::size_t most_tokens, int least_count) {
  BpeLearner learner(words);
  Json merges = Json::array();
  while (learner.ids.size() < most_tokens) {
    const auto pair = learner.commonest_pair(least_count);
    if (!pair) break;
    merges.push_back(Json::array({learner.spellings[pair->first], learner.spellings[pair->second]}));
    learner.join(*pair);
  }
  return {{"type", "BPE"}, {"vocab", learner.ids}, {"merges", merges}};
}

}  // namespace llmx
