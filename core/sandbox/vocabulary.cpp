#include "core/sandbox/vocabulary.hpp"

#include <set>

#include "core/base/utf8.hpp"
#include "core/sandbox/language.hpp"
#include "core/text/bpe.hpp"
#include "core/text/regex.hpp"

namespace llmx::sandbox {
namespace {

constexpr const char* kBeginToken = "<s>";
constexpr const char* kUnknownWord = "???";

/// As tokens spell them: with the space in front.
std::vector<std::string> spaced_words() {
  std::vector<std::string> words;
  for (const WordClass& word_class : word_classes()) {
    for (const std::string_view word : word_class.words) words.push_back(' ' + std::string(word));
  }
  return words;
}

Json describe_marker(const std::string& content, std::size_t id) {
  return {{"id", id},        {"content", content},  {"single_word", false}, {"lstrip", false},
          {"rstrip", false}, {"normalized", false}, {"special", true}};
}

Json describe_bytes(bool splits_words) {
  return {{"type", "ByteLevel"}, {"add_prefix_space", true}, {"trim_offsets", true}, {"use_regex", splits_words}};
}

/// With a token that begins every text.
Vocabulary vocabulary_of_pieces(const Json& model, const Json& normalizer, const Json& pre_tokenizer) {
  const std::size_t begin_id = model["vocab"].size();
  const Json begin = {{"SpecialToken", {{"id", kBeginToken}, {"type_id", 0}}}};
  const auto text = [](const char* id) { return Json{{"Sequence", {{"id", id}, {"type_id", 0}}}}; };
  const Json special = {{"id", kBeginToken}, {"ids", Json::array({begin_id})}, {"tokens", Json::array({kBeginToken})}};
  return vocabulary_from({{"version", "1.0"},
                          {"added_tokens", Json::array({describe_marker(kBeginToken, begin_id)})},
                          {"normalizer", normalizer},
                          {"pre_tokenizer", pre_tokenizer},
                          {"post_processor",
                           {{"type", "TemplateProcessing"},
                            {"single", Json::array({begin, text("A")})},
                            {"pair", Json::array({begin, text("A"), text("B")})},
                            {"special_tokens", {{kBeginToken, special}}}}},
                          {"decoder", describe_bytes(false)},
                          {"model", model}});
}

}  // namespace

Vocabulary vocabulary_from(Json description) {
  const Tokenizer tokenizer(description, "The sandbox's tokenizer");
  Vocabulary vocabulary{.tokenizer = tokenizer,
                        .begin_token = tokenizer.added_token(kBeginToken),
                        .description = share(std::move(description))};
  if (const auto end = tokenizer.added_token(kEndMarker)) vocabulary.end_tokens = {*end};
  return vocabulary;
}

Vocabulary make_vocabulary() {
  std::map<std::string, int> words;
  Json normalizers = Json::array({{{"type", "Lowercase"}}});
  for (const std::string& spaced : spaced_words()) {
    ++words[spaced];
    const std::string word = spaced.substr(1);
    if (const std::string lower = utf8::to_lower(word); lower != word) {  // a name gets its capital back
      normalizers.push_back({{"type", "Replace"}, {"pattern", {{"Regex", "\\b" + lower + "\\b"}}}, {"content", word}});
    }
  }
  return vocabulary_of_pieces(
      learn_bpe(words, SIZE_MAX), {{"type", "Sequence"}, {"normalizers", normalizers}},
      {{"type", "Sequence"}, {"pretokenizers", Json::array({{{"type", "BertPreTokenizer"}}, describe_bytes(false)})}});
}

Vocabulary vocabulary_of_words(const std::vector<std::string>& words) {
  Json ids = {{kUnknownWord, words.size()}};
  Json markers = Json::array();
  for (std::size_t id = 0; id < words.size(); ++id) {
    ids[words[id]] = id;
    if (words[id].starts_with('<')) markers.push_back(describe_marker(words[id], id));
  }
  return vocabulary_from({{"version", "1.0"},
                          {"added_tokens", markers},
                          {"normalizer", {{"type", "Lowercase"}}},
                          {"pre_tokenizer", {{"type", "BertPreTokenizer"}}},
                          {"decoder", {{"type", "WordPiece"}, {"prefix", "##"}, {"cleanup", false}}},
                          {"model",
                           {{"type", "WordPiece"},
                            {"unk_token", kUnknownWord},
                            {"continuing_subword_prefix", "##"},
                            {"max_input_chars_per_word", 100},
                            {"vocab", ids}}}});
}

Vocabulary learn_vocabulary(std::span<const std::string> texts) {
  // More tokens would make each step of training slower, and rarer pairs are only quirks of this text.
  constexpr std::size_t kMostTokens = 1023, kLongestWord = 64, kSampleBytes = 2'000'000;
  constexpr int kLeastCount = 3;
  const Regex word(R"( ?\p{L}+| ?\p{N}+| ?[^\s\p{L}\p{N}]+|\s+(?!\S)|\s+)");
  std::size_t bytes = 0;
  for (const std::string& text : texts) bytes += text.size();
  std::map<std::string, int> counts;
  for (std::size_t at = 0; at < texts.size(); at += 1 + bytes / kSampleBytes) {
    const std::string spaced = texts[at].starts_with(' ') ? texts[at] : ' ' + texts[at];
    for (const std::string_view each : word.find_all(spaced)) ++counts[std::string(each.substr(0, kLongestWord))];
  }
  return vocabulary_of_pieces(learn_bpe(counts, kMostTokens, kLeastCount), {{"type", "NFC"}}, describe_bytes(true));
}

int vocabulary_size(const Vocabulary& vocabulary) {
  const std::optional<TokenId> unknown = vocabulary.tokenizer ? vocabulary.tokenizer->unknown_token() : std::nullopt;
  return vocabulary.begin_token.value_or(unknown.value_or(0)) + 1;  // either comes last
}

std::vector<bool> mark_unknown(const Model& model, std::span<const TokenId> ids) {
  const Vocabulary& vocabulary = model.vocabulary;
  if (!model.speaks_language())
    return mapped(ids, [&](TokenId id) {
      return model.sandbox && vocabulary.tokenizer && id == vocabulary.tokenizer->unknown_token();
    });
  const std::vector<std::string> words = spaced_words();
  const std::set<std::string> known(words.begin(), words.end());
  std::vector<bool> unknown(ids.size());
  for (std::size_t at = 0; at < ids.size(); ++at) {
    if (ids[at] == vocabulary.begin_token) continue;
    const bool word_goes_on = at + 1 < ids.size() && ids[at + 1] != vocabulary.begin_token &&
                              !vocabulary.token_text(ids[at + 1]).starts_with(' ');
    unknown[at] = word_goes_on || !known.contains(vocabulary.token_text(ids[at]));
  }
  return unknown;
}

}  // namespace llmx::sandbox
