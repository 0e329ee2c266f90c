#include "core/families/family.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::bert {
namespace {

constexpr int kMostLabels = 100'000;

Config encoder_config(const Fields& config, int layers, const char* activation_key) {
  if (config.flag("is_decoder", false)) config.reject("is_decoder", "false");
  if (config.text("position_embedding_type", "absolute") != "absolute")
    config.reject("position_embedding_type", "\"absolute\"");
  const Activation activation = read_activation(config, activation_key, config.text(activation_key, "gelu"));
  return {.layers = std::vector(layers, LayerConfig{.causal = false, .activation = activation, .norm = NormPlace::sum}),
          .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 30522),
          .context = config.integer("max_position_embeddings", 1, kWidestLayer, 512),
          .norm_epsilon = 1e-12F,
          .norms_embedding = true};
}

std::string prefix_of(const TensorIndex& tensors) {
  for (const std::string prefix : {"bert.", "roberta.", "distilbert."}) {
    if (tensors.contains(prefix + "embeddings.position_embeddings.weight")) return prefix;
  }
  return "";
}

/// Adds the embeddings, which all three name alike. `heads` are the output matrices for a masked token.
TensorLocator finish(Modules modules, const std::vector<std::string>& heads, Config& config,
                     const TensorIndex& tensors) {
  const std::string embeddings = prefix_of(tensors) + "embeddings.";
  // The bare encoder has no prefix, and no head.
  if (prefix_of(tensors).empty() && config.output == Output::masked_token) config.output = Output::none;
  modules["embedding"] = {embeddings + "word_embeddings"};
  for (const std::string& head : config.output == Output::masked_token ? heads : std::vector<std::string>()) {
    if (has_own_output_matrix(tensors, head + ".weight", embeddings + "word_embeddings.weight"))
      config.tied_embeddings = false;
    if (config.tied_embeddings) modules["embedding"].push_back(head);
    modules["unembedding"].push_back(head);
  }
  modules.insert({{"positions", {embeddings + "position_embeddings"}},
                  {"sentences", {embeddings + "token_type_embeddings"}},
                  {"embedding_norm", {embeddings + "LayerNorm"}}});
  return [modules, &tensors](const TensorSpec& spec) { return locate_in(modules, tensors, spec, spec.layer); };
}

}  // namespace

void read_head(const Fields& config, Activation of_classifier, Config& result) {
  const std::string architecture = architecture_of(config);
  result.output = Output::none;
  result.head_activation = result.layers[0].activation;
  result.tied_embeddings = config.flag("tie_word_embeddings", true);
  if (architecture.ends_with("ForMaskedLM") || architecture.ends_with("ForPreTraining") || architecture.empty())
    result.output = Output::masked_token;
  if (!architecture.ends_with("ForSequenceClassification")) return;

  const int labels = config.has("id2label") ? static_cast<int>(config.get("id2label").size())
                                            : config.integer("num_labels", 1, kMostLabels, 2);
  if (labels < 2 || config.text("problem_type", "single_label_classification") != "single_label_classification") return;
  result.output = Output::label;
  result.labels = labels;
  result.head_activation = of_classifier;
  result.tied_embeddings = false;
}

Config read_config(const Fields& config) {
  Config result = encoder_config(config, config.integer("num_hidden_layers", 1, kMostLayers, 12), "hidden_act");
  result.d_model = config.integer("hidden_size", 1, kWidestLayer, 768);
  result.heads = config.integer("num_attention_heads", 1, kMostHeadsInALayer, 12);
  result.d_k = even_head_width(config, "num_attention_heads", "hidden_size", result);
  result.d_ff = config.integer("intermediate_size", 1, kWidestLayer, 3072);
  result.norm_epsilon = config.real("layer_norm_eps", 0, 1, 1e-12);
  result.sentence_types = config.integer("type_vocab_size", 1, kWidestLayer, 2);
  read_head(config, Activation::tanh, result);
  return result;
}

Config read_roberta_config(const Fields& config) {
  Config result = read_config(config);
  result.vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 50265);
  const TokenId padding = config.integer("pad_token_id", 0, kVocabularyLimit, 1);
  result.padding_token = padding;
  result.context -= padding + 1;
  if (result.context < 1) config.reject("max_position_embeddings", "above pad_token_id + 1");
  if (result.output == Output::masked_token) result.head_activation = Activation::gelu_exact;
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  const std::string layer = prefix_of(tensors) + "encoder.layer.{}.";
  Modules modules = {{"attention.query", {layer + "attention.self.query"}},
                     {"attention.key", {layer + "attention.self.key"}},
                     {"attention.value", {layer + "attention.self.value"}},
                     {"attention.output", {layer + "attention.output.dense"}},
                     {"attention_norm", {layer + "attention.output.LayerNorm"}},
                     {"widen", {layer + "intermediate.dense"}},
                     {"narrow", {layer + "output.dense"}},
                     {"feed_forward_norm", {layer + "output.LayerNorm"}}};
  const bool is_roberta = config.padding_token.has_value();
  const std::string head = is_roberta ? "lm_head" : "cls.predictions";
  if (config.output == Output::label) {
    modules["dense"] = {is_roberta ? "classifier.dense" : prefix_of(tensors) + "pooler.dense"};
    modules["unembedding"] = modules["logits"] = {is_roberta ? "classifier.out_proj" : "classifier"};
  } else {
    modules["dense"] = {head + (is_roberta ? ".dense" : ".transform.dense")};
    modules["final_norm"] = {head + (is_roberta ? ".layer_norm" : ".transform.LayerNorm")};
    modules["logits"] = {head + ".decoder", head};
  }
  return finish(std::move(modules), {head + ".decoder"}, config, tensors);
}

Config read_distilled_config(const Fields& config) {
  const int layers = config.integer(key_or_alias(config, "n_layers", "num_hidden_layers"), 1, kMostLayers, 6);
  Config result = encoder_config(config, layers, "activation");
  const char* width_key = key_or_alias(config, "dim", "hidden_size");
  const char* heads_key = key_or_alias(config, "n_heads", "num_attention_heads");
  result.d_model = config.integer(width_key, 1, kWidestLayer, 768);
  result.heads = config.integer(heads_key, 1, kMostHeadsInALayer, 12);
  result.d_k = even_head_width(config, heads_key, width_key, result);
  result.d_ff = config.integer("hidden_dim", 1, kWidestLayer, 3072);
  read_head(config, Activation::relu, result);
  return result;
}

TensorLocator distilled_locator(Config& config, const TensorIndex& tensors) {
  const std::string layer = prefix_of(tensors) + "transformer.layer.{}.";
  const bool classifies = config.output == Output::label;
  Modules modules = {{"attention.query", {layer + "attention.q_lin"}},
                     {"attention.key", {layer + "attention.k_lin"}},
                     {"attention.value", {layer + "attention.v_lin"}},
                     {"attention.output", {layer + "attention.out_lin"}},
                     {"attention_norm", {layer + "sa_layer_norm"}},
                     {"widen", {layer + "ffn.lin1"}},
                     {"narrow", {layer + "ffn.lin2"}},
                     {"feed_forward_norm", {layer + "output_layer_norm"}},
                     {"dense", {classifies ? "pre_classifier" : "vocab_transform"}},
                     {"final_norm", {"vocab_layer_norm"}},
                     {"logits", {classifies ? "classifier" : "vocab_projector"}}};
  if (classifies) modules["unembedding"] = {"classifier"};
  return finish(std::move(modules), {"vocab_projector"}, config, tensors);
}

}  // namespace llmx::bert
