#include "core/families/open_model.hpp"

#include <fmt/format.h>
#include "core/error.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/io/text_file.hpp"
#include "core/system.hpp"
#include "core/text/speller.hpp"
#include "core/text/text_stages.hpp"
#include "core/text/word_list.hpp"

namespace llmx {
namespace {

Tokenizer read_tokenizer(ModelFiles& files) {
  if (const auto path = files.find("tokenizer.json")) return {read_json_file(*path), path->string()};
  const auto word_list = files.find("vocab.txt");
  if (!word_list) {
    throw Error(
        "The model {} has no tokenizer.json. Load its tokenizer with transformers and call save_pretrained(), which "
        "writes one, or give token ids with --ids.",
        files.source());
  }
  const auto options_path = files.find("tokenizer_config.json");
  const Json options = options_path ? read_json_file(*options_path) : Json::object();
  const Fields fields(options, options_path.value_or(*word_list).string());
  // Other tokenizers keep a file of that name too, and split otherwise.
  const std::string kind = fields.text("tokenizer_class", "BertTokenizer");
  if (!kind.starts_with("BertTokenizer") && !kind.starts_with("DistilBertTokenizer")) refuse_component(fields, kind);
  return {describe_word_list(read_text_file(*word_list), fields), word_list->string()};
}

/// One id, or a list of them. Configs often keep GPT-2's ids even when their vocabulary is smaller.
std::vector<TokenId> special_tokens(const Fields& config, const char* key) {
  const int size = config.integer("vocab_size", 1, kVocabularyLimit, kVocabularyLimit);
  std::vector<TokenId> ids;
  for (const Json& id : config.has(key) ? config.get(key) : Json::array()) {
    if (id.is_number_unsigned() && id < size) ids.push_back(id.get<TokenId>());
  }
  return ids;
}

Vocabulary read_vocabulary(ModelFiles& files, const Fields& config, bool needs_tokenizer) {
  Vocabulary vocabulary{.end_tokens = special_tokens(config, "eos_token_id"),
                        .takes_pairs = config.text("model_type", "").find("bert") != std::string::npos};
  if (const auto ids = special_tokens(config, "bos_token_id"); !ids.empty()) vocabulary.begin_token = ids[0];
  try {
    vocabulary.tokenizer = read_tokenizer(files);
  } catch (const Error&) {
    if (needs_tokenizer) throw;
  }
  return vocabulary;
}

std::optional<TokenId> find_mask_token(const Fields& config, const Vocabulary& vocabulary) {
  for (const char* name : {"[MASK]", "<mask>"}) {
    if (const auto id = vocabulary.tokenizer ? vocabulary.tokenizer->added_token(name) : std::nullopt) return id;
  }
  const std::vector<TokenId> named = special_tokens(config, "mask_token_id");
  return named.empty() ? std::nullopt : std::optional(named[0]);
}

std::vector<std::string> read_labels(const Fields& config, int count) {
  std::vector<std::string> labels(count);
  for (int id = 0; id < count; ++id)
    labels[id] = config.has("id2label") ? config.object("id2label").text(std::to_string(id).c_str())
                                        : fmt::format("LABEL_{}", id);
  return labels;
}

}  // namespace

Model open_model(const std::string& source, const OpenOptions& options, const Compute& compute) {
  ModelFiles files(source, options.hub, options.on_progress, compute.stop, options.revision);
  const fs::path config_path = files.require("config.json");
  const Json config_json = read_json_file(config_path);
  const Fields fields(config_json, config_path.string());

  // The small files come first, so that a model that cannot run is refused before its weights are downloaded.
  const Family& family = family_of(fields);
  Config config = family.read_config(fields);
  require_memory(1.0 * bytes_per_value(Precision::float16) * count_parameters(config),
                 source + ", even in half precision,");
  Model model{.name = source, .revision = files.revision(), .architecture = architecture_of(fields)};
  if (family.model_type == sandbox::kModelType) model.sandbox = sandbox::read_history(fields);
  model.vocabulary = read_vocabulary(files, fields, options.needs_tokenizer);
  model.vocabulary.labels = read_labels(fields, config.labels);
  config.mask_token = find_mask_token(fields, model.vocabulary);
  if (options.before_download) options.before_download(files.bytes_to_download());

  const TensorIndex tensors = files.open_tensors();
  const TensorLocator locate = family.locator(config, tensors);
  model.transformer = std::make_shared<const Transformer>(
      load_weights(config, tensors, locate, compute, options.on_progress, options.passes));
  return model;
}

Vocabulary open_vocabulary(const std::string& source, const OpenOptions& options, const std::stop_token& stop) {
  ModelFiles files(source, options.hub, options.on_progress, stop, options.revision);
  const auto config_path = files.find("config.json");
  const Json config = config_path ? read_json_file(*config_path) : Json::object();
  return read_vocabulary(files, Fields(config, config_path.value_or("config.json").string()), options.needs_tokenizer);
}

}  // namespace llmx
