#include "core/families/sandbox_format.hpp"

#include "core/base/error.hpp"
#include "core/families/descriptions.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::sandbox {
namespace {

OrderedJson describe(const Model& model, const History& history) {
  const Config& config = model.config();
  const Vocabulary& vocabulary = model.vocabulary;
  OrderedJson json = {{"model_type", kModelType},    {"format_version", kFormatVersion},
                      {"layers", config.depth()},    {"heads", config.heads},
                      {"d_model", config.d_model},   {"d_k", config.d_k},
                      {"d_ff", config.d_ff},         {"output_projection", config.output_projection},
                      {"context", config.context},   {"vocab_size", config.vocabulary},
                      {"seed", history.recipe.seed}, {"steps", history.recipe.steps}};
  if (vocabulary.begin_token) json["bos_token_id"] = *vocabulary.begin_token;
  if (!vocabulary.end_tokens.empty()) json["eos_token_id"] = vocabulary.end_tokens;
  describe_task(history.recipe, json);
  json["losses"] = history.losses;
  return json;
}

}  // namespace

History read_history(const Fields& config) {
  if (const int version = config.integer("format_version", 1, kLargestInt); version > kFormatVersion) {
    throw Error("{} has format version {}, and this LLM Explorer reads up to {}. Update LLM Explorer.", config.source(),
                version, kFormatVersion);
  }
  History history;
  Recipe& recipe = history.recipe;
  recipe.heads = config.integer("heads", 1, kMaxHeads);
  recipe.d_model = config.integer("d_model", kMinWidth, kMaxWidth);
  recipe.d_k = config.integer("d_k", 1, kMaxConcatWidth);
  recipe.layers = config.integer("layers", 1, kMaxLayers);
  recipe.output_projection = config.flag("output_projection");
  recipe.seed = config.integer("seed", 0, kLargestInt);
  recipe.steps = config.integer("steps", 1, kMaxSteps);
  recipe.widening = config.integer("d_ff", recipe.d_model, kMaxWidening * recipe.d_model) / recipe.d_model;
  read_task(config, recipe);
  recipe.check();
  for (const Json& loss : config.array("losses")) {
    if (!loss.is_number()) config.reject("losses", "a list of numbers");
    history.losses.push_back(loss.get<float>());
  }
  return history;
}

Config read_config(const Fields& config) {
  Config result = read_history(config).recipe.config(config.integer("vocab_size", 1, kVocabularyLimit));

  result.context = config.integer("context", 1, 1 << 20);
  return result;
}

TensorLocation locate_tensor(const TensorSpec& spec) {
  return {spec.name(), spec.role == TensorRole::embedding || spec.role == TensorRole::unembedding};
}

bool holds_sandbox_model(const fs::path& folder) {
  try {
    const Json config = read_json_file(folder / "config.json");
    const Fields fields(config, "");
    return fields.text("model_type") == kModelType && fields.integer("format_version", 1, kFormatVersion) > 0;
  } catch (const Error&) {
    return false;
  }
}

void check_save_folder(const fs::path& folder) {
  if (is_file(folder)) throw Error("{} is a file. Give a folder to save the model in.", folder.string());
  if (holds_sandbox_model(folder)) return;
  for (const char* name : {"config.json", "model.safetensors", "tokenizer.json", kRecordFile}) {
    if (is_file(folder / name)) {
      throw Error("{} already holds a {} that is not a sandbox model's. Choose another folder.", folder.string(), name);
    }
  }
}

void save_model(const Model& model, const fs::path& folder) {
  if (!model.sandbox) throw Error("Only a sandbox model can be saved.");
  if (!model.vocabulary.description) throw Error("{} has no tokenizer.json to save. Add it to its folder.", model.name);
  check_save_folder(folder);
  make_folders(folder);

  SafetensorsWriter::Layout layout;
  for_each_tensor(model.config(), [&](const TensorSpec& spec) {
    Shape shape = locate_tensor(spec).transposed ? Shape{spec.cols, spec.rows} : Shape{spec.rows, spec.cols};
    if (spec.role == TensorRole::bias || spec.role == TensorRole::norm_scale) shape = {spec.cols};
    layout.emplace_back(spec.name(), shape);
  });
  SafetensorsWriter weights(folder / "model.safetensors", layout);
  const Parameters parameters = unpack(*model.transformer);
  const auto write = [&](const TensorSpec& spec, const Matrix& values) {
    weights.write(spec.name(), locate_tensor(spec).transposed ? Matrix(values.transpose()) : values);
  };
  for_each_tensor(model.config(), write, parameters);
  AtomicFile vocabulary(folder / "tokenizer.json");
  vocabulary.write(model.vocabulary.description->dump() + '\n');
  AtomicFile record(folder / kRecordFile);
  record.write(compact_json(describe_record(*model.sandbox)) + '\n');
  AtomicFile config(folder / "config.json");
  config.write(describe(model, *model.sandbox).dump(1) + '\n');

  // All are written before any is put in place, so a full disk leaves an earlier model whole.
  config.commit();
  vocabulary.commit();
  record.commit();
  weights.commit();
}

}  // namespace llmx::sandbox
