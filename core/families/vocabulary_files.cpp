#include "core/base/error.hpp"
#include "core/base/text_file.hpp"
#include "core/families/model_files.hpp"
#include "core/text/subword_model.hpp"
#include "core/text/text_stages.hpp"
#include "core/text/tokenizer_settings.hpp"

namespace llmx {
namespace {

constexpr const char* kSettingsFile = "tokenizer_config.json";

/// tokenizer_config.json, with the chat template and the two older files that transformers still reads.
struct Settings {
  Json values = Json::object();
  std::optional<fs::path> path, chat_path;
  Json added_tokens;

  explicit Settings(ModelFiles& files) {
    // Most models lack those files, and some mirrors do not let the cache remember that. So they are asked for
    // only while the main one is missing, and before it.
    const bool is_complete = files.find_here(kSettingsFile).has_value();
    const auto find = [&](const char* name) { return is_complete ? files.find_here(name) : files.find_optional(name); };
    const auto special_path = find("special_tokens_map.json");
    const auto added_path = find("added_tokens.json");
    chat_path = find(kChatTemplateFile);
    path = files.find_optional(kSettingsFile);
    if (path) values = read_python_json_file(*path);
    if (fields().has("added_tokens_decoder")) return;
    if (added_path) added_tokens = read_json_file(*added_path);
    if (const Json special = special_path ? read_json_file(*special_path) : Json(); special.is_object())
      values.update(special);
  }

  Fields fields() const { return {values, path.value_or(kSettingsFile).string()}; }
};

Tokenizer read_tokenizer(ModelFiles& files, const Fields& config, const Settings& settings) {
  const Fields fields = settings.fields();
  const Fields& naming = fields.has("tokenizer_class") ? fields : config;
  const bool is_named = naming.has("tokenizer_class") && !ignores_tokenizer_class(config.text("model_type", ""));
  const TokenizerClass kind =
      is_named ? tokenizer_class_in(naming) : tokenizer_class_for(config.text("model_type", ""));

  // A word list that is at hand says as much, and needs no network.
  auto path = files.find_here("vocab.txt") ? files.find_here("tokenizer.json") : files.find("tokenizer.json");
  Json description;
  if (path) {
    description = read_json_file(*path);
    if (!description.is_object()) throw Error("{} should be a JSON object. Copy or download it again.", path->string());
  } else if (path = files.find("vocab.txt"); path) {
    // Other tokenizers keep a file of that name too, and split otherwise.
    if (is_named && kind != TokenizerClass::bert) refuse_component(naming, naming.text("tokenizer_class"));
    description = describe_word_list(read_text(*path), fields);
  } else {
    throw Error(
        "The model {} has no tokenizer.json. Load its tokenizer with transformers and call save_pretrained(), which "
        "writes one, or give token ids with --ids.",
        files.source());
  }
  // A class's defaults must not overrule tokenizer.json merely because the settings are not at hand.
  if (settings.path) apply_splitting_settings(description, kind, fields);
  add_configured_tokens(description, fields, settings.added_tokens);
  return {description, path->string()};
}

/// Its own file wins over the settings, which may list several by name.
std::optional<ChatTemplate> find_chat_template(const Settings& settings) {
  const Fields fields = settings.fields();
  if (!settings.chat_path && !fields.has("chat_template")) return std::nullopt;
  std::map<std::string, std::string> tokens;
  for (const char* name : {"bos_token", "eos_token", "unk_token", "sep_token", "pad_token"}) {
    if (fields.has(name)) tokens[name] = special_token_text(fields, name);
  }
  if (const auto& path = settings.chat_path)
    return ChatTemplate([file = *path] { return read_text(file); }, tokens, path->string());
  const auto read = [given = fields.get("chat_template"), source = fields.source()] {
    const auto usual = std::ranges::find_if(
        given, [](const Json& each) { return each.is_object() && each.contains("name") && each["name"] == "default"; });
    if (usual == given.end() && !given.is_string()) throw Error("None of its templates is named default");
    return decode_text(given.is_string() ? given.get<std::string>() : Fields(*usual, source).text("template"), source,
                       {});
  };
  return ChatTemplate(read, tokens, fields.source());
}

/// The tokenizer's own comes first. A config's is often left over from another model, and is then an ordinary word.
std::optional<TokenId> find_begin_token(const Tokenizer& tokenizer, const Fields& settings, const Fields& config,
                                        const std::vector<TokenId>& configured) {
  if (const auto named = tokenizer.added_token(special_token_text(settings, "bos_token"))) return named;
  if (const auto opening = tokenizer.opening_tokens(); !opening.empty()) return opening.front();
  const auto usual = tokenizer.added_token(config.text("model_type", "") == "gpt2" ? "<|endoftext|>" : "<s>");
  if (usual) return usual;
  for (const TokenId id : configured) {
    if (tokenizer.added_token(tokenizer.token_text(id)) == id) return id;
  }
  return std::nullopt;
}

std::optional<TokenId> find_mask_token(const Tokenizer& tokenizer, const Fields& settings) {
  for (const std::string& name :
       std::array<std::string, 3>{special_token_text(settings, "mask_token"), "[MASK]", "<mask>"}) {
    if (const auto id = tokenizer.added_token(name)) return id;
  }
  return std::nullopt;
}

}  // namespace

std::vector<TokenId> token_ids_in(const Fields& fields, const char* key, const Fields& config) {
  const int size = config.integer("vocab_size", 1, kVocabularyLimit, kVocabularyLimit);
  std::vector<TokenId> ids;
  for (const Json& id : fields.has(key) ? fields.get(key) : Json::array()) {
    if (id.is_number_unsigned() && id < size) ids.push_back(id.get<TokenId>());
  }
  return ids;
}

Vocabulary read_vocabulary(ModelFiles& files, const Fields& config, const Fields& generation, bool needs_tokenizer) {
  const auto configured = [&](const char* key) {
    return token_ids_in(generation.has(key) ? generation : config, key, config);
  };
  const std::string type = config.text("model_type", "");
  Vocabulary vocabulary{.end_tokens = configured("eos_token_id"),
                        .takes_pairs = type.find("bert") != std::string::npos};
  const std::vector<TokenId> begin_ids = configured("bos_token_id");
  if (!begin_ids.empty()) vocabulary.begin_token = begin_ids[0];
  try {
    const Settings settings(files);
    const Tokenizer tokenizer = read_tokenizer(files, config, settings);
    vocabulary.begin_token = find_begin_token(tokenizer, settings.fields(), config, begin_ids);
    vocabulary.mask_token = find_mask_token(tokenizer, settings.fields());
    vocabulary.tokenizer = tokenizer;
    vocabulary.chat = find_chat_template(settings);
  } catch (const Error&) {
    if (needs_tokenizer) throw;
  }
  if (const auto ids = configured("mask_token_id"); !vocabulary.mask_token && !ids.empty())
    vocabulary.mask_token = ids[0];
  const bool is_plain_decoder = !vocabulary.takes_pairs && type != "t5";
  if (!is_plain_decoder) vocabulary.chat.reset();
  if (!is_plain_decoder ||
      vocabulary.begin_token >= config.integer("vocab_size", 1, kVocabularyLimit, kVocabularyLimit))
    vocabulary.begin_token.reset();

  for (const std::string name : {kSettingsFile, "generation_config.json"}) {
    if (contains(files.unchecked(), name)) {
      vocabulary.notes.push_back(fmt::format(
          "The cache has no {} for {}, and it cannot be fetched now. If the model has one, it is not followed.", name,
          files.source()));
    }
  }
  return vocabulary;
}

}  // namespace llmx
