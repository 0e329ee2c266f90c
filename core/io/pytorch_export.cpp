#include "core/io/pytorch_export.hpp"

#include <fmt/format.h>

#include "core/io/json.hpp"
#include "core/io/safetensors.hpp"

namespace llmx {
namespace {

constexpr const char* kOpening = R"(import torch
from safetensors.torch import load_file

# Layer {layer}'s weights and input, saved by LLM Explorer
t = load_file(
    {path})
x = t["x"]  # (1, {seq}, {d_model}), after the norm
# A gain scales its head's band of the output projection
w_o = t["w_o"] * t["gains"].repeat_interleave({d_k})

)";

constexpr const char* kModule = R"(mha = torch.nn.MultiheadAttention({d_model}, {h}, batch_first=True)
mha.load_state_dict({{
    "in_proj_weight": t["w_qkv"],
    "in_proj_bias": t["b_qkv"],
    "out_proj.weight": w_o, "out_proj.bias": t["b_o"]}})
future = {future}
out, patterns = mha(x, x, x, attn_mask=future,
                    average_attn_weights=False)
)";

constexpr const char* kFunction = R"(F = torch.nn.functional
qkv = F.linear(x, t["w_qkv"], t["b_qkv"])
q, k, v = qkv.view(1, {seq}, 3, {h}, {d_k}).permute(2, 0, 3, 1, 4)
heads = F.scaled_dot_product_attention(
    q, k, v, is_causal={causal}, scale={scale})
concat = heads.transpose(1, 2).flatten(2)  # (1, {seq}, {concat})
out = F.linear(concat, w_o, t["b_o"])
)";

constexpr const char* kClosing = R"(
print(out[0, -1, :4])  # LLM Explorer has:
# {numbers}
print("largest difference:",
      (out - t["out"]).abs().max().item())
)";

}  // namespace

std::string pytorch_program(const Config& config, const Trace& trace, int layer, const fs::path& data) {
  const Switches& switches = trace.interventions.switches;
  const Matrix& output = (*trace.layers[layer])[Hook::attn_out];
  const Index tokens = output.rows();
  const float scale = switches.score_scale(config, layer);
  const bool fits_module = config.output_is_square() && scale == Config{.d_k = config.d_k}.score_scale(0);
  std::string numbers;
  for (Index col = 0; col < std::min<Index>(4, output.cols()); ++col)
    numbers += fmt::format("{}{:.4f}", col > 0 ? ", " : "", output(tokens - 1, col));

  using fmt::arg;
  // A JSON string is a Python string too, whatever the path holds.
  const std::string path = Json(data.string()).dump(-1, ' ', false, Json::error_handler_t::replace);
  const bool masks = switches.masks(config);
  return fmt::format(fmt::runtime(std::string(kOpening) + (fits_module ? kModule : kFunction) + kClosing),
                     arg("layer", layer), arg("path", path), arg("seq", tokens), arg("d_model", config.d_model),
                     arg("h", config.heads), arg("d_k", config.d_k), arg("concat", config.concat_width()),
                     arg("scale", scale), arg("causal", masks ? "True" : "False"), arg("numbers", numbers),
                     arg("future", masks ? fmt::format("torch.ones({0}, {0}).triu(1).bool()", tokens) : "None"));
}

void write_pytorch_data(const Transformer& model, const Trace& trace, int layer, const fs::path& data) {
  const Config& config = model.config;
  const AttentionWeights& weights = model.weights.blocks[layer].attention;
  const LayerTrace& kept = *trace.layers[layer];
  const Index tokens = std::ssize(trace.ids);
  const Index width = config.d_model;
  const Index concat = config.concat_width();
  SafetensorsWriter writer(data, {{"x", {1, tokens, width}},
                                  {"out", {1, tokens, width}},
                                  {"gains", {config.heads}},
                                  {"w_qkv", {3 * concat, width}},
                                  {"b_qkv", {3 * concat}},
                                  {"w_o", {width, concat}},
                                  {"b_o", {width}}});
  writer.write("x", kept[Hook::attn_in]);
  writer.write("out", kept[Hook::attn_out]);
  for (int head = 0; head < config.heads; ++head)
    writer.write("gains", Matrix::Constant(1, 1, trace.interventions.gain({layer, head})), head);

  // PyTorch keeps weights as [out, in].
  Index first = 0;
  for (const Linear* linear : {&weights.query, &weights.key, &weights.value}) {
    writer.write("w_qkv", linear->weight.unpack().transpose(), first * width);
    writer.write("b_qkv", linear->bias, first);
    first += concat;
  }
  const bool mixes = trace.interventions.switches.mixes_heads(config);
  writer.write("w_o", mixes ? Matrix(weights.output.weight.unpack().transpose()) : Matrix::Identity(width, concat));
  writer.write("b_o", config.output_projection ? weights.output.bias : Matrix::Zero(1, width));
  writer.commit();
}

}  // namespace llmx
