#include "core/families/open_model.hpp"

#include <set>
#include "core/base/system.hpp"
#include "core/families/family.hpp"
#include "core/families/model_files.hpp"
#include "core/families/sandbox_format.hpp"
#include "core/families/worked_model.hpp"

namespace llmx {
namespace {

std::vector<std::string> read_labels(const Fields& config, int count) {
  std::vector<std::string> labels(count);
  for (int id = 0; id < count; ++id) {
    const Json label = config.has("id2label") ? config.object("id2label").get(std::to_string(id).c_str())
                                              : Json(fmt::format("LABEL_{}", id));
    labels[id] = label.is_string() ? label.get<std::string>() : label.dump();
  }
  return labels;
}

/// generation_config.json, or an empty object.
Json read_generation_config(ModelFiles& files, const Config& config) {
  const auto path = config.output == Output::next_token ? files.find_optional("generation_config.json") : std::nullopt;
  return path ? read_python_json_file(*path) : Json::object();
}

void read_training(ModelFiles& files, const Config& config, sandbox::History& history, Vocabulary& vocabulary) {
  if (const auto path = files.find_here("tokenizer.json"); path && vocabulary.tokenizer)
    vocabulary.description = share(read_json_file(*path));
  if (const auto path = files.find_optional(sandbox::kRecordFile)) {
    const Json record = read_json_file(*path);
    sandbox::read_record(Fields(record, path->string()), config, history);
  }
}

/// Masks and counters, copies of a tied tensor, what BERT was pretrained with beside its masks, and what Gemma sees
/// with.
bool is_known_to_be_spare(const std::string& name) {
  constexpr std::array kPatterns = {"*.attn.bias",
                                    "*.attn.masked_bias",
                                    "*embeddings.*_ids",
                                    "*.attention.bias",
                                    "*.attention.masked_bias",
                                    "*.inv_freq",
                                    "lm_head.weight",
                                    "lm_head.bias",
                                    "*coder.embed_tokens.weight",
                                    "*.decoder.weight",
                                    "vocab_projector.weight",
                                    "cls.predictions.bias",
                                    "*pooler.dense.*",
                                    "cls.seq_relationship.*",
                                    "*vision_tower.*",
                                    "*multi_modal_projector.*",
                                    "*.EncDecAttention.relative_attention_bias.weight"};
  return std::ranges::any_of(kPatterns, [&](const char* pattern) { return matches_pattern(pattern, name); });
}

void note_unused_tensors(Model& model, const TensorIndex& tensors, const TensorLocator& locate) {
  constexpr std::size_t kListed = 3;
  std::set<std::string> used;
  for_each_tensor(model.config(), [&](const TensorSpec& spec) {
    for (std::string& name : locate(spec).names()) used.insert(std::move(name));
  });
  std::vector<std::string> unused;
  for (const auto& [name, tensor] : tensors) {
    if (!used.contains(name) && !is_known_to_be_spare(name)) unused.push_back(name);
  }
  if (unused.empty()) return;
  model.notes.push_back(
      fmt::format("{} has tensors that are not used: {:.300}{}. Check that config.json describes the whole model.",
                  model.name, joined(first_few(unused, kListed), ", "),
                  unused.size() > kListed ? fmt::format(" and {} more", unused.size() - kListed) : ""));
}

}  // namespace

Model open_model(const std::string& source, const OpenOptions& options, const Compute& compute) {
  if (source == worked::kSource) return worked::make_model();
  ModelFiles files(source, options.hub, options.on_progress, compute.stop, options.revision);
  const fs::path config_path = files.require("config.json");
  const Json config_json = read_python_json_file(config_path);
  const Fields fields(config_json, config_path.string());

  // The small files come first, so that a model that cannot run is refused before its weights are downloaded.
  const Family& family = family_of(fields, source);
  Config config = family.read_config(fields);
  require_memory(1.0 * bytes_per_value(Precision::float16) * count_parameters(config),
                 source + ", even in half precision,");
  Model model{.name = source, .revision = files.revision(), .architecture = architecture_of(fields)};
  if (options.revision != model.revision) model.reference = options.revision;
  if (family.model_type == sandbox::kModelType) model.sandbox = sandbox::read_history(fields);

  const Json generation_json = read_generation_config(files, config);
  const Fields generation(generation_json, "generation_config.json of " + source);
  if (options.needs_chat) files.find_optional(kChatTemplateFile);
  model.vocabulary = read_vocabulary(files, fields, generation, options.needs_tokenizer);
  model.vocabulary.labels = read_labels(fields, config.labels);
  model.notes = model.vocabulary.notes;
  if (model.sandbox) read_training(files, config, *model.sandbox, model.vocabulary);
  config.mask_token = model.vocabulary.mask_token;
  const auto start =
      token_ids_in(generation, key_or_alias(generation, "bos_token_id", "decoder_start_token_id"), fields);
  if (config.has_encoder() && !start.empty() && start[0] < config.vocabulary) config.decoder_start = start[0];
  if (options.before_download) options.before_download(files.bytes_to_download());

  const TensorIndex tensors = files.open_tensors();
  const TensorLocator locate = family.locator(config, tensors);
  model.transformer = share(load_weights(config, tensors, locate, compute, options.on_progress, options.passes));
  note_unused_tensors(model, tensors, locate);
  return model;
}

Vocabulary open_vocabulary(const std::string& source, const OpenOptions& options, const std::stop_token& stop) {
  if (source == worked::kSource) return worked::make_model().vocabulary;
  ModelFiles files(source, options.hub, options.on_progress, stop, options.revision);
  const auto config_path = files.find("config.json");
  const Json config = config_path ? read_python_json_file(*config_path) : Json::object();
  const auto generation_path = files.find_here("generation_config.json");
  const Json generation = generation_path ? read_python_json_file(*generation_path) : Json::object();
  if (options.needs_chat) files.find_optional(kChatTemplateFile);
  return read_vocabulary(files, Fields(config, config_path.value_or("config.json").string()),
                         Fields(generation, "generation_config.json of " + source), options.needs_tokenizer);
}

}  // namespace llmx
