#include "core/families/open_model.hpp"

#include "core/error.hpp"
#include "core/families/gpt2.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/io/text_file.hpp"
#include "core/text/speller.hpp"
#include "core/text/text_stages.hpp"
#include "core/text/word_list.hpp"

namespace llmx {
namespace {

Tokenizer read_tokenizer(ModelFiles& files) {
  const auto word_list = files.find("tokenizer.json") ? std::nullopt : files.find("vocab.txt");
  if (!word_list) {
    const fs::path path = files.require("tokenizer.json");
    return {read_json_file(path), path.string()};
  }
  const auto options_path = files.find("tokenizer_config.json");
  const Json options = options_path ? read_json_file(*options_path) : Json::object();
  const Fields fields(options, options_path.value_or(*word_list).string());
  // Other tokenizers keep a file of that name too, and split otherwise.
  const std::string kind = fields.text("tokenizer_class", "BertTokenizer");
  if (!kind.starts_with("BertTokenizer") && !kind.starts_with("DistilBertTokenizer")) refuse_component(fields, kind);
  return {describe_word_list(read_text_file(*word_list), fields), word_list->string()};
}

Vocabulary read_vocabulary(ModelFiles& files, const Fields& config, bool needs_tokenizer) {
  // Configs often keep GPT-2's ids even when their vocabulary is smaller.
  const auto special_token = [&](const char* key) -> std::optional<TokenId> {
    if (!config.has(key) || !config.get(key).is_number_unsigned()) return std::nullopt;
    const TokenId id = config.integer(key, 0, kVocabularyLimit);
    return id < config.integer("vocab_size", 1, kVocabularyLimit, kVocabularyLimit) ? std::optional(id) : std::nullopt;
  };
  Vocabulary vocabulary{std::nullopt, special_token("bos_token_id"), special_token("eos_token_id")};
  try {
    vocabulary.tokenizer = read_tokenizer(files);
  } catch (const Error&) {
    if (needs_tokenizer) throw;
  }
  return vocabulary;
}

}  // namespace

Model open_model(const std::string& source, const OpenOptions& options, const Compute& compute) {
  ModelFiles files(source, options.hub, options.on_progress, compute.stop, options.revision);
  const fs::path config_path = files.require("config.json");
  const Json config_json = read_json_file(config_path);
  const Fields fields(config_json, config_path.string());

  // The small files come first, so that a model that cannot run is refused before its weights are downloaded.
  const std::string type = fields.text("model_type");
  const bool is_sandbox = type == sandbox::kModelType;
  if (!is_sandbox && type != "gpt2") {
    throw Error("{} is of the type \"{}\", which LLM Explorer cannot run. Choose a GPT-2 model or the sandbox.", source,
                type);
  }
  Model model{source, nullptr, {}, is_sandbox ? std::optional(sandbox::read_history(fields)) : std::nullopt};
  model.vocabulary = read_vocabulary(files, fields, options.needs_tokenizer);
  model.revision = files.revision();
  const Config config = is_sandbox ? sandbox::read_config(fields) : gpt2::read_config(fields);

  const TensorIndex tensors = files.open_tensors();
  const TensorLocator locate = is_sandbox ? TensorLocator(sandbox::locate_tensor) : gpt2::locator(tensors);
  model.transformer =
      std::make_shared<const Transformer>(load_weights(config, tensors, locate, compute, options.on_progress));
  return model;
}

Vocabulary open_vocabulary(const std::string& source, const OpenOptions& options, const std::stop_token& stop) {
  ModelFiles files(source, options.hub, options.on_progress, stop, options.revision);
  const auto config_path = files.find("config.json");
  const Json config = config_path ? read_json_file(*config_path) : Json::object();
  return read_vocabulary(files, Fields(config, config_path.value_or("config.json").string()), options.needs_tokenizer);
}

}  // namespace llmx
