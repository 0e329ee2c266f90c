#include "app/story/panels/panels.hpp"

namespace llmx {

std::string pytorch_call(const Config& config, Index tokens) {
  if (config.output_is_square()) {
    return fmt::format(
        "mha = nn.MultiheadAttention(\n  embed_dim={0}, num_heads={1},\n  batch_first=True)\n# x: (1, {2}, {0})\n"
        "out, _ = mha(x, x, x,\n  attn_mask=future)",
        config.d_model, config.heads, tokens);
  }
  return fmt::format(
      "# q, k, v: (1, {0}, {1}, {2})\nz = F.\\\n scaled_dot_product_attention(\n  q, k, v, is_causal=True)\n"
      "z = z.transpose(1, 2)\nw_o = nn.Linear({3}, {4})\nout = w_o(z.flatten(2))",
      config.heads, tokens, config.d_k, config.concat_width(), config.d_model);
}

}  // namespace llmx
