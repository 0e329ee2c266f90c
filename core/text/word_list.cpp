
#include "core/text/tokenizer_settings.hpp"

namespace llmx {

Json describe_word_list(std::string_view lines, const Fields& options) {
  Json vocabulary = Json::object();
  for (std::size_t id = 0; !lines.empty(); ++id) {
    const std::string_view token = lines.substr(0, lines.find('\n'));
    vocabulary[std::string(token)] = id;
    lines.remove_prefix(std::min(lines.size(), token.size() + 1));
  }
  const std::string unknown = special_token_text(options, "unk_token", "[UNK]");
  const std::string opening = special_token_text(options, "cls_token", "[CLS]");
  const std::string closing = special_token_text(options, "sep_token", "[SEP]");
  Json added = Json::array();
  for (const std::string& name : {special_token_text(options, "pad_token", "[PAD]"), unknown, opening, closing,
                                  special_token_text(options, "mask_token", "[MASK]")}) {
    if (vocabulary.contains(name)) added.push_back({{"id", vocabulary[name]}, {"content", name}});
  }
  const auto special = [&](const std::string& name) { return Json::array({name, vocabulary.value(name, Json())}); };
  const bool lowers = options.flag("do_lower_case", true);
  return {{"added_tokens", added},
          {"normalizer",
           {{"type", "BertNormalizer"},
            {"lowercase", lowers},
            {"strip_accents", options.flag("strip_accents", lowers)},
            {"handle_chinese_chars", options.flag("tokenize_chinese_chars", true)}}},
          {"pre_tokenizer", {{"type", "BertPreTokenizer"}}},
          {"post_processor", {{"type", "BertProcessing"}, {"cls", special(opening)}, {"sep", special(closing)}}},
          {"decoder", {{"type", "WordPiece"}}},
          {"model", {{"type", "WordPiece"}, {"unk_token", unknown}, {"vocab", vocabulary}}}};
}

}  // namespace llmx
