#include "core/text/word_list.hpp"

namespace llmx {

Json describe_word_list(std::string_view lines, const Fields& options) {
  Json vocabulary = Json::object();
  for (std::size_t id = 0; !lines.empty(); ++id) {
    const std::string_view token = lines.substr(0, lines.find('\n'));
    vocabulary[std::string(token)] = id;
    lines.remove_prefix(std::min(lines.size(), token.size() + 1));
  }
  Json added = Json::array();
  for (const char* name : {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}) {
    if (vocabulary.contains(name)) added.push_back({{"id", vocabulary[name]}, {"content", name}});
  }
  const auto special = [&](const char* name) { return Json::array({name, vocabulary.value(name, Json())}); };
  const bool lowers = options.flag("do_lower_case", true);
  return {{"added_tokens", added},
          {"normalizer",
           {{"type", "BertNormalizer"},
            {"lowercase", lowers},
            {"strip_accents", options.flag("strip_accents", lowers)},
            {"handle_chinese_chars", options.flag("tokenize_chinese_chars", true)}}},
          {"pre_tokenizer", {{"type", "BertPreTokenizer"}}},
          {"post_processor", {{"type", "BertProcessing"}, {"cls", special("[CLS]")}, {"sep", special("[SEP]")}}},
          {"decoder", {{"type", "WordPiece"}}},
          {"model", {{"type", "WordPiece"}, {"unk_token", "[UNK]"}, {"vocab", vocabulary}}}};
}

}  // namespace llmx
