#pragma once

#include "core/base/json.hpp"
#include "core/families/checkpoint.hpp"

namespace llmx {

/// One kind of checkpoint. A family has no forward pass of its own: it only translates.
struct Family {
  std::string_view model_type;  // as in config.json
  std::string_view example;     // a checkpoint on the hub
  Config (*read_config)(const Fields& config);
  /// Also settles what only the tensors tell, such as whether the output matrix is tied.
  TensorLocator (*locator)(Config& config, const TensorIndex& tensors);
};

/// Throws an Error that names what is not implemented. `name` is the model's id or folder.
const Family& family_of(const Fields& config, const std::string& name);

// What the families share.

constexpr int kWidestLayer = 1 << 20;
constexpr int kWidestHead = 1 << 16;
constexpr int kLongestContext = 1 << 24;
constexpr int kMostLayers = 1024;
constexpr int kMostHeadsInALayer = 1024;

/// The class that wrote the checkpoint, such as BertForMaskedLM; empty if config.json does not say.
std::string architecture_of(const Fields& config);
/// transformers lets a general name such as "hidden_size" overrule a family's own. Gives the one that counts.
const char* key_or_alias(const Fields& config, const char* key, const char* alias);
Activation read_activation(const Fields& config, const char* key, const std::string& name);
/// d_model / h, which must leave nothing over.
int even_head_width(const Fields& config, const char* heads_key, const char* width_key, const Config& sizes);
/// Gives `window` to the layers that "layer_types" calls sliding, or without that list to those that `slides` picks.
void read_windows(const Fields& config, int window, const std::function<bool(int)>& slides, Config& result);
/// "sliding_window", or 0 for none.
int window_in(const Fields& config, int usual);

/// For each of our parts, such as "attention.query", the modules that may hold it. The first that exists is taken.
/// A "{}" stands for the block's number.
using Modules = std::map<std::string, std::vector<std::string>>;
/// For PyTorch's Linear, Embedding and LayerNorm modules.
TensorLocation locate_in(const Modules& modules, const TensorIndex& tensors, const TensorSpec& spec, int block);
/// The same, where Q, K and V are one tensor, and so are the two widenings.
TensorLocation locate_fused(const Modules& modules, const TensorIndex& tensors, const TensorSpec& spec,
                            const Config& config);

/// The first of the names that the checkpoint has, or else the first.
std::string first_present(const TensorIndex& tensors, const std::vector<std::string>& names);

/// A model that is said to be tied may still hold an output matrix. It is its own if it differs from the embedding.
bool has_own_output_matrix(const TensorIndex& tensors, const std::string& output, const std::string& embedding);

}  // namespace llmx

// Each family has a file of its own.

namespace llmx::gpt2 {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::gpt2
/// GPT-NeoX and Pythia: attention and the feed-forward layer run side by side, and only part of each head is turned.
namespace llmx::gpt_neox {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::gpt_neox

namespace llmx::llama {
/// Llama, Mistral, Qwen2 and Qwen3.
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);

/// What a family that is built on Llama's block has where config.json does not say. A 0 follows from the other sizes.
struct Usual {
  int d_model = 4096, heads = 32, key_heads = 0, d_k = 0, d_ff = 11008, layers = 32, vocabulary = 32000, context = 2048;
  double norm_epsilon = 1e-6;
  bool tied_embeddings = false;
  const char *activation_key = "hidden_act", *activation = "silu";
};
/// RMS norms, a gated feed-forward layer and grouped queries, in layers that are all alike and not yet turned.
Config read_block(const Fields& config, const Usual& usual);
/// Gives every layer the one rotation, which turns the whole of each head.
void read_whole_rotation(const Fields& config, Config& result);
/// `prefixes` are what may stand before "layers" in the tensors' names. "layer" gives the start of a layer's.
Modules modules_of(Config& config, const TensorIndex& tensors,
                   const std::vector<std::string>& prefixes = {"model.", ""});
}  // namespace llmx::llama

/// Norms before and after each sub-layer, and windows in some layers.
namespace llmx::gemma {
Config read_second_config(const Fields& config);
/// Also the text part of a checkpoint that sees.
Config read_third_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::gemma

/// Norms after each sub-layer, and none before.
namespace llmx::olmo2 {
Config read_config(const Fields& config);
}  // namespace llmx::olmo2

/// Llama's block in fused matrices.
namespace llmx::phi3 {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::phi3

/// Qwen3, with a mixture of experts in every layer.
namespace llmx::qwen3_moe {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::qwen3_moe

/// An encoder with rotary positions, gates, and windows in most layers.
namespace llmx::modernbert {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::modernbert

namespace llmx::bert {
Config read_config(const Fields& config);
Config read_roberta_config(const Fields& config);
/// Sets what an encoder's logits are about. A checkpoint for any other task opens without its head.
void read_head(const Fields& config, Activation of_classifier, Config& result);
/// For both of those.
TensorLocator locator(Config& config, const TensorIndex& tensors);
Config read_distilled_config(const Fields& config);
TensorLocator distilled_locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::bert

namespace llmx::t5 {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::t5
