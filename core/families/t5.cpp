#include "core/base/error.hpp"
#include "core/families/family.hpp"
#include "core/text/subword_model.hpp"

namespace llmx::t5 {
namespace {

/// T5 has no limit of its own.
constexpr int kContext = 8192;

Modules modules_of(Stack stack, bool gated) {
  const bool in_encoder = stack <= Stack::encoder;
  const std::string block = in_encoder ? "encoder.block.{}.layer." : "decoder.block.{}.layer.";
  const std::string attention = block + (stack == Stack::cross ? "1.EncDecAttention." : "0.SelfAttention.");
  const std::string feed_forward = block + (in_encoder ? "1." : "2.");
  return {{"attention_norm", {block + (stack == Stack::cross ? "1.layer_norm" : "0.layer_norm")}},
          {"attention.query", {attention + "q"}},
          {"attention.key", {attention + "k"}},
          {"attention.value", {attention + "v"}},
          {"attention.output", {attention + "o"}},
          {"feed_forward_norm", {feed_forward + "layer_norm"}},
          {"widen", {feed_forward + (gated ? "DenseReluDense.wi_0" : "DenseReluDense.wi")}},
          {"widen_linear", {feed_forward + "DenseReluDense.wi_1"}},
          {"narrow", {feed_forward + "DenseReluDense.wo"}}};
}

}  // namespace

Config read_config(const Fields& config) {
  Config result{
      .d_model = config.integer(key_or_alias(config, "d_model", "hidden_size"), 1, kWidestLayer, 512),
      .heads = config.integer(key_or_alias(config, "num_heads", "num_attention_heads"), 1, kMostHeadsInALayer, 8),
      .d_k = config.integer(key_or_alias(config, "d_kv", "head_dim"), 1, kWidestHead, 64),
      .d_ff = config.integer("d_ff", 1, kWidestLayer, 2048),
      .vocabulary = config.integer("vocab_size", 1, kVocabularyLimit, 32128),
      .context = kContext,
      .norm_epsilon = config.real("layer_norm_epsilon", 0, 1, 1e-6),
      .rms_norm = true,
      .distance_buckets = config.integer("relative_attention_num_buckets", 4, 1 << 16, 32),
      .tied_embeddings = config.flag("tie_word_embeddings", true)};
  result.farthest_distance = config.integer("relative_attention_max_distance", 1, kLargestInt, 128);
  if (result.farthest_distance <= result.distance_buckets / 2)
    config.reject("relative_attention_num_buckets", "less than twice relative_attention_max_distance");

  const std::string kind = config.text("feed_forward_proj", "relu");
  const std::string activation = kind == "gated-gelu" ? "gelu_new" : kind.substr(kind.find('-') + 1);
  const char* key = config.has("dense_act_fn") ? "dense_act_fn" : "feed_forward_proj";
  const LayerConfig encoding{.causal = false,
                             .has_distance_bias = true,
                             .scale_by_d_k = false,
                             .qkv_bias = false,
                             .output_bias = false,
                             .activation = read_activation(config, key, config.text("dense_act_fn", activation)),
                             .gated = config.flag("is_gated_act", kind.starts_with("gated-")),
                             .feed_forward_bias = false};
  result.layers.assign(config.integer(key_or_alias(config, "num_layers", "num_hidden_layers"), 1, kMostLayers, 6),
                       encoding);

  const std::string architecture = architecture_of(config);
  if (architecture.find("For") != std::string::npos && !architecture.ends_with("ForConditionalGeneration"))
    config.reject("architectures", "T5ForConditionalGeneration, T5Model or T5EncoderModel");
  if (architecture.ends_with("EncoderModel") || (architecture == "T5Model" && !result.tied_embeddings))
    result.output = Output::none;
  if (architecture.ends_with("EncoderModel")) return result;

  // A decoder block is two layers: one that looks at the decoder's own tokens, and one that looks at the encoder's.
  std::array block = {encoding, encoding};
  block[0].causal = true;
  block[0].has_feed_forward = block[1].has_distance_bias = false;
  result.encoder_layers = result.depth();
  const int blocks =
      config.integer("num_decoder_layers", 1, kMostLayers, config.integer("num_layers", 1, kMostLayers, 6));
  for (int at = 0; at < blocks; ++at) result.layers.insert(result.layers.end(), block.begin(), block.end());
  result.decoder_start = config.integer(
      config.has("decoder_start_token_id") ? "decoder_start_token_id" : "pad_token_id", 0, result.vocabulary - 1, 0);
  if (config.flag("scale_decoder_outputs", result.tied_embeddings))
    result.output_scale = 1 / std::sqrt(static_cast<float>(result.d_model));
  return result;
}

TensorLocator locator(Config& config, const TensorIndex& tensors) {
  // Of tensors that are tied, a writer may keep any.
  const std::string embedding = first_present(
      tensors, {"shared.weight", "encoder.embed_tokens.weight", "decoder.embed_tokens.weight", "lm_head.weight"});
  for (const char* name : {"encoder.embed_tokens.weight", "decoder.embed_tokens.weight"}) {
    if (name != embedding && has_own_output_matrix(tensors, name, embedding)) {
      throw Error("{}: {} differs from {}, and LLM Explorer implements only a T5 whose stacks share one embedding.",
                  tensors.at(name).file->name(), name, embedding);
    }
  }
  if (has_own_output_matrix(tensors, "lm_head.weight", embedding)) config.tied_embeddings = false;
  // Each stack keeps its table of distances in its first block.
  const std::string distances = ".block.0.layer.0.SelfAttention.relative_attention_bias";
  const Modules outside = {
      {"embedding", {embedding.substr(0, embedding.rfind('.'))}},
      {"encoder_distances", {"encoder" + distances}},
      {"decoder_distances", {"decoder" + distances}},
      {"encoder_norm", {"encoder.final_layer_norm"}},
      {"final_norm", {config.has_encoder() ? "decoder.final_layer_norm" : "encoder.final_layer_norm"}},
      {"unembedding", {"lm_head"}}};
  return [outside, config, &tensors](const TensorSpec& spec) {
    if (spec.layer < 0) return locate_in(outside, tensors, spec, 0);
    const HeadId head = config.head(spec.layer, 0);
    return locate_in(modules_of(head.stack, config.layers[spec.layer].gated), tensors, spec, head.block);
  };
}

}  // namespace llmx::t5
