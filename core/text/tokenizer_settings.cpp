#include "core/text/tokenizer_settings.hpp"

#include <map>
#include <set>

#include "core/base/error.hpp"
#include "core/text/subword_model.hpp"
#include "core/text/text_stages.hpp"

namespace llmx {
namespace {

/// The components of that type: `component` itself, or those of a Sequence.
std::vector<Json*> components_of(Json& component, std::string_view type) {
  if (component.is_object() && component.contains("type") && component["type"] == type) return {&component};
  std::vector<Json*> found;
  if (!component.is_structured()) return found;
  for (Json& part : component) std::ranges::copy(components_of(part, type), std::back_inserter(found));
  return found;
}

void apply_bert_settings(Json& description, const Fields& settings) {
  const bool lowers = settings.flag("do_lower_case", true);
  for (Json* normalizer : components_of(description["normalizer"], "BertNormalizer")) {
    normalizer->update({{"lowercase", lowers},
                        {"strip_accents", settings.flag("strip_accents", lowers)},
                        {"handle_chinese_chars", settings.flag("tokenize_chinese_chars", true)}});
  }
}

void set_prefix_space(Json& description, bool adds) {
  for (Json* stage : components_of(description["pre_tokenizer"], "ByteLevel")) (*stage)["add_prefix_space"] = adds;
  for (Json* stage : components_of(description["pre_tokenizer"], "Metaspace"))
    stage->update({{"add_prefix_space", adds}, {"prepend_scheme", adds ? "always" : "never"}});
}

/// transformers splits with GPT-2's one stage, whatever else the description lists.
void keep_only_byte_level(Json& description) {
  const std::vector<Json*> stages = components_of(description["pre_tokenizer"], "ByteLevel");
  if (stages.empty()) return;  // a tokenizer of another kind that only names this class
  description["pre_tokenizer"] = Json(*stages[0]);
  description["pre_tokenizer"]["use_regex"] = true;
  description["normalizer"] = nullptr;
}

/// As in SentencePiece, white space at the end of a text or before a special token makes no token.
void split_as_t5(Json& description) {
  if (components_of(description["pre_tokenizer"], "Metaspace").empty()) return;
  const std::vector<Json*> tables = components_of(description["normalizer"], "Precompiled");
  description["normalizer"] = tables.empty() ? Json() : Json(*tables[0]);
  description["pre_tokenizer"] = Json::parse(R"({"type": "Sequence", "pretokenizers": [
      {"type": "WhitespaceSplit"}, {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"}]})");
}

void apply_llama_settings(Json& description, const Fields& settings) {
  // Many checkpoints name this class for a tokenizer of another kind.
  if (!Fields(description, settings.source()).object("model").flag("byte_fallback", false)) return;
  const char* scheme = settings.flag("legacy", false) ? "always" : "first";
  description["normalizer"] = nullptr;
  description["pre_tokenizer"] = {{"type", "Metaspace"},
                                  {"replacement", "▁"},
                                  {"prepend_scheme", settings.flag("add_prefix_space", true) ? scheme : "never"},
                                  {"split", false}};
}

/// The "added_tokens" of a description, whose ids are given out as Hugging Face's tokenizers does it.
class AddedTokens {
 public:
  AddedTokens(Json& description, std::string source)
      : source_(std::move(source)), tokens_(description["added_tokens"]) {
    if (tokens_.is_null()) tokens_ = Json::array();
    const Fields fields(description, source_);
    const Fields model = fields.object("model");
    vocabulary_ = &model.get("vocab");
    next_id_ = static_cast<int>(vocabulary_->size());
    for (const Json& item : fields.array("added_tokens")) {
      const Fields token(item, "An added token in " + source_);
      places_.emplace(token.text("content"), &item - &tokens_[0]);
      next_id_ = std::max(next_id_, token.integer("id", 0, kVocabularyLimit) + 1);
    }
  }

  /// In place of any with the same text.
  void set(Json token) {
    const Fields fields(token, "An added token in " + source_);
    const std::string content = fields.text("content");
    token["normalized"] = fields.flag("normalized", !fields.flag("special", false));
    const auto [place, is_new] = places_.emplace(content, tokens_.size());
    token["id"] = is_new ? Json(id_for(content)) : tokens_[place->second]["id"];
    tokens_[place->second] = std::move(token);
  }

  /// `token` is a text or an object.
  void add_if_new(Json token, bool is_special) {
    if (token.is_string()) token = {{"content", token}};
    const std::string content = Fields(token, "A special token in " + source_).text("content");
    token["special"] = is_special;
    if (!content.empty() && !places_.contains(content)) set(std::move(token));
  }

 private:
  int id_for(const std::string& content) {
    if (vocabulary_->contains(content))
      return Fields(*vocabulary_, source_).integer(content.c_str(), 0, kVocabularyLimit);
    for (int id = 0; const Json& entry : *vocabulary_) {
      if (entry.is_array() && !entry.empty() && entry[0] == content) return id;  // a token and its score
      ++id;
    }
    return next_id_++;
  }

  std::string source_;
  const Json* vocabulary_ = nullptr;
  Json& tokens_;
  std::map<std::string, std::size_t> places_;
  int next_id_ = 0;
};

/// In the order in which transformers gives them ids.
std::vector<Json> special_tokens_in(const Fields& settings) {
  std::vector<Json> tokens;
  for (const char* key : {"bos_token", "eos_token", "unk_token", "sep_token", "pad_token", "cls_token", "mask_token"}) {
    if (settings.has(key)) tokens.push_back(settings.get(key));
  }
  for (const char* key : {"additional_special_tokens", "extra_special_tokens"}) {
    if (settings.has(key)) tokens.insert(tokens.end(), settings.get(key).begin(), settings.get(key).end());
  }
  return tokens;
}

}  // namespace

TokenizerClass tokenizer_class_in(const Fields& fields) {
  const std::map<TokenizerClass, std::set<std::string>> names = {
      {TokenizerClass::bert,
       {"Bert", "DistilBert", "Electra", "MobileBert", "ConvBert", "SqueezeBert", "LayoutLM", "Funnel", "MPNet"}},
      {TokenizerClass::prefix_space,
       {"Roberta", "XLMRoberta", "Camembert", "Bart", "Longformer", "Deberta", "GPTNeoX", "CodeGen", "Qwen2"}},
      {TokenizerClass::gpt2, {"GPT2"}},
      {TokenizerClass::t5, {"T5", "MT5"}},
      {TokenizerClass::llama, {"Llama"}},
      {TokenizerClass::plain,
       {"TokenizersBackend", "PreTrained", "Albert", "DebertaV2", "Bloom", "CodeLlama", "Gemma"}}};
  const std::string name = fields.text("tokenizer_class");
  std::string_view stem = name;
  for (const std::string_view ending : {"Fast", "Tokenizer"}) {
    if (stem.ends_with(ending)) stem.remove_suffix(ending.size());
  }
  for (const auto& [kind, stems] : names) {
    if (stems.contains(std::string(stem))) return kind;
  }
  refuse_component(fields, "the tokenizer_class " + name);
}

bool ignores_tokenizer_class(std::string_view model_type) {
  return model_type == "mistral" || model_type == "modernbert" || model_type == "olmo2" || model_type == "phi3";
}

TokenizerClass tokenizer_class_for(std::string_view model_type) {
  if (model_type == "bert" || model_type == "distilbert") return TokenizerClass::bert;
  if (model_type == "gpt2") return TokenizerClass::gpt2;
  if (model_type == "t5") return TokenizerClass::t5;
  if (model_type.ends_with("roberta") || model_type.starts_with("qwen")) return TokenizerClass::prefix_space;
  return TokenizerClass::plain;
}

void apply_splitting_settings(Json& description, TokenizerClass kind, const Fields& settings) {
  if (settings.has("auto_map")) refuse_component(settings, "code of its own (auto_map)");
  if (settings.flag("split_special_tokens", false)) refuse_component(settings, "split_special_tokens");
  switch (kind) {
    case TokenizerClass::plain: break;
    case TokenizerClass::bert: apply_bert_settings(description, settings); break;
    case TokenizerClass::llama: apply_llama_settings(description, settings); break;
    case TokenizerClass::t5: split_as_t5(description); break;
    case TokenizerClass::gpt2: keep_only_byte_level(description); [[fallthrough]];
    case TokenizerClass::prefix_space:
      if (settings.has("add_prefix_space")) set_prefix_space(description, settings.flag("add_prefix_space"));
      break;
  }
}

void add_configured_tokens(Json& description, const Fields& settings, const Json& listed) {
  AddedTokens tokens(description, settings.source());
  const std::vector<Json> specials = special_tokens_in(settings);
  if (settings.has("added_tokens_decoder")) {
    std::map<long, Json> by_id;
    for (const auto& item : settings.get("added_tokens_decoder").items())
      by_id[std::strtol(item.key().c_str(), nullptr, 10)] = item.value();
    for (const auto& [id, token] : by_id) tokens.set(token);
  } else if (!listed.is_null()) {
    const Fields ids(listed, "added_tokens.json");
    std::map<int, std::string> by_id;
    for (const auto& item : listed.items()) by_id[ids.integer(item.key().c_str(), 0, kVocabularyLimit)] = item.key();
    for (const auto& entry : by_id) {
      const std::string& content = entry.second;
      const auto is_this = [&](const Json& token) {
        return token == content || (token.contains("content") && token["content"] == content);
      };
      tokens.add_if_new(content, std::ranges::any_of(specials, is_this));
    }
  }
  for (const Json& token : specials) tokens.add_if_new(token, /*is_special=*/true);
}

std::string special_token_text(const Fields& settings, const char* key, const std::string& fallback) {
  if (!settings.has(key)) return fallback;
  return settings.get(key).is_object() ? settings.object(key).text("content") : settings.text(key);
}

}  // namespace llmx
