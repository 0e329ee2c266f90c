#pragma once

#include "core/base/json.hpp"
#include "core/families/checkpoint.hpp"

namespace llmx {

/// One kind of checkpoint. A family has no forward pass of its own: it only translates.
struct Family {
  std::string_view model_type;  // as in config.json
  Config (*read_config)(const Fields& config);
  /// Also settles what only the tensors tell, such as whether the output matrix is tied.
  TensorLocator (*locator)(Config& config, const TensorIndex& tensors);
};

/// Null for a type that is not implemented.
const Family* find_family(std::string_view model_type);
/// Throws an Error that names what is not implemented.
const Family& family_of(const Fields& config);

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
/// `base` and `turned_share` hold where config.json does not give them by the names that most families use.
Rotation read_rotation(const Fields& config, const Config& sizes, double base = 10000, double turned_share = 1);

/// For each of our parts, such as "attention.query", the modules that may hold it. The first that exists is taken.
/// A "{}" stands for the block's number.
using Modules = std::map<std::string, std::vector<std::string>>;
/// For PyTorch's Linear, Embedding and LayerNorm modules.
TensorLocation locate_in(const Modules& modules, const TensorIndex& tensors, const TensorSpec& spec, int block);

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
/// Llama, Qwen2 and Qwen3.
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::llama

namespace llmx::bert {
Config read_config(const Fields& config);
Config read_roberta_config(const Fields& config);
/// For both of those.
TensorLocator locator(Config& config, const TensorIndex& tensors);
Config read_distilled_config(const Fields& config);
TensorLocator distilled_locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::bert

namespace llmx::t5 {
Config read_config(const Fields& config);
TensorLocator locator(Config& config, const TensorIndex& tensors);
}  // namespace llmx::t5
