#include "core/sandbox/vocabulary.hpp"

#include <set>

#include "core/base/utf8.hpp"
#include "core/sandbox/language.hpp"
#include "core/text/bpe.hpp"

namespace llmx::sandbox {
namespace {

constexpr const char* kBeginToken = "<s>";

/// As tokens spell them: with the space in front.
std::vector<std::string> spaced_words() {
  std::vector<std::string> words;
  for (const WordClass& word_class : word_classes()) {
    for (const std::string_view word : word_class.words) words.push_back(' ' + std::string(word));
  }
  return words;
}

}  // namespace

Json describe_tokenizer() {
  const std::vector<std::string> words = spaced_words();
  Json normalizers = Json::array({{{"type", "Lowercase"}}});
  for (const std::string& spaced : words) {
    const std::string word = spaced.substr(1);
    if (const std::string lower = utf8::to_lower(word); lower != word) {  // a name gets its capital back
      normalizers.push_back({{"type", "Replace"}, {"pattern", {{"Regex", "\\b" + lower + "\\b"}}}, {"content", word}});
    }
  }
  const Json model = learn_bpe(words);
  const std::size_t begin_id = model["vocab"].size();
  const Json bytes = {{"type", "ByteLevel"}, {"add_prefix_space", true}, {"trim_offsets", true}, {"use_regex", false}};
  const Json begin = {{"SpecialToken", {{"id", kBeginToken}, {"type_id", 0}}}};
  const auto text = [](const char* id) { return Json{{"Sequence", {{"id", id}, {"type_id", 0}}}}; };
  const Json special = {{"id", kBeginToken}, {"ids", Json::array({begin_id})}, {"tokens", Json::array({kBeginToken})}};
  const Json added = {{"id", begin_id},  {"content", kBeginToken}, {"single_word", false}, {"lstrip", false},
                      {"rstrip", false}, {"normalized", false},    {"special", true}};
  return {{"version", "1.0"},
          {"added_tokens", Json::array({added})},
          {"normalizer", {{"type", "Sequence"}, {"normalizers", normalizers}}},
          {"pre_tokenizer",
           {{"type", "Sequence"}, {"pretokenizers", Json::array({{{"type", "BertPreTokenizer"}}, bytes})}}},
          {"post_processor",
           {{"type", "TemplateProcessing"},
            {"single", Json::array({begin, text("A")})},
            {"pair", Json::array({begin, text("A"), text("B")})},
            {"special_tokens", {{kBeginToken, special}}}}},
          {"decoder", bytes},
          {"model", model}};
}

Vocabulary make_vocabulary() {
  const Tokenizer tokenizer(describe_tokenizer(), "The sandbox's tokenizer");
  return {tokenizer, tokenizer.encode("").front()};
}

std::vector<bool> mark_unknown(const Vocabulary& vocabulary, std::span<const TokenId> ids) {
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
