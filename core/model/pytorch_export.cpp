#include "core/model/pytorch_export.hpp"

#include <fmt/format.h>

#include "core/base/json.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

constexpr const char* kOpening = R"(import torch
from safetensors.torch import load_file

# Layer {layer}'s weights and input, saved by LLM Explorer
t = load_file(
    {path})
x = t["x"]  # (1, {seq}, {d_model}){normed}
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

// A layer that those two cannot express is spelled out, from whichever of these parts it has.
constexpr const char* kProjections = R"(F = torch.nn.functional
def split(rows, name):  # to (1, heads, tokens, {d_k})
    wide = F.linear(rows, t["w_" + name], t["b_" + name])
    return wide.unflatten(2, (-1, {d_k})).transpose(1, 2)
source = {source}
q, k, v = split(x, "q"), split(source, "k"), split(source, "v")
)";

constexpr const char* kHeadNorms = R"(q = F.rms_norm(q, [{d_k}], t["q_norm"], {epsilon})
k = F.rms_norm(k, [{d_k}], t["k_norm"], {epsilon})
)";

constexpr const char* kRotation = R"(turn = torch.exp(1j * t["angles"])  # ({seq}, {d_k} / 2)
q, k = (torch.complex(*a.chunk(2, 3)) * turn for a in (q, k))
q, k = (torch.cat([a.real, a.imag], 3) for a in (q, k))
)";

constexpr const char* kPartialRotation = R"(turn = torch.exp(1j * t["angles"])  # ({seq}, {turned} / 2)
def rotate(a):  # only a head's first {turned} columns
    pairs = torch.complex(*a[..., :{turned}].chunk(2, 3)) * turn
    return torch.cat([pairs.real, pairs.imag, a[..., {turned}:]], 3)
q, k = rotate(q), rotate(k)
)";

constexpr const char* kEditsLeftOut = "# This layer's attention is edited on screen. The code leaves that out.\n";

constexpr const char* kSharing = "k, v = (a.repeat_interleave({sharing}, 1) for a in (k, v))\n";
constexpr const char* kScores = "scores = q @ k.mT * {scale}{bias}\n";
constexpr const char* kMask = "scores += torch.full(({seq}, {seq}), -torch.inf).triu(1)\n";

constexpr const char* kMixing = R"(concat = (scores.softmax(3) @ v).transpose(1, 2).flatten(2)
out = F.linear(concat, w_o, t["b_o"])
)";

bool is_spelled_out(const Config& config) { return config.positions != Positions::learned; }

std::string spelled_out(const Config& config, const Switches& switches, int layer) {
  std::string code = kProjections;
  if (config.head_norms) code += kHeadNorms;
  if (config.of_layer(layer).rotates && switches.position)
    code += config.rotation.unturned > 0 ? kPartialRotation : kRotation;
  if (config.heads_per_key > 1) code += kSharing;
  return code + kScores + (switches.masks(config, layer) ? kMask : "") + kMixing;
}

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
  const bool masks = switches.masks(config, layer);
  const std::string body =
      is_spelled_out(config) ? spelled_out(config, switches, layer) : (fits_module ? kModule : kFunction);
  const bool is_edited = std::ranges::any_of(trace.interventions.edits, [&](const Edit& edit) {
    return config.layer_of(edit.site.layer) == layer && edit.site.hook >= Hook::q && edit.site.hook <= Hook::attn_out;
  });
  return fmt::format(
      fmt::runtime(kOpening + body + (is_edited ? kEditsLeftOut : "") + kClosing),
      arg("turned", 2 * config.turned_pairs()), arg("layer", config.head(layer, 0).layer_name()),
      arg("normed", has_normed_input(config) ? ", after the norm" : ""),
      arg("source", config.is_cross(layer) ? R"(t["memory"]  # the encoder's output)" : "x"),
      arg("epsilon", config.norm_epsilon), arg("sharing", config.heads_per_key),
      arg("bias", switches.position && config.has_distance_bias(layer) ? R"( + t["distance_bias"])" : ""),
      arg("path", path), arg("seq", tokens), arg("d_model", config.d_model), arg("h", config.heads),
      arg("d_k", config.d_k), arg("concat", config.concat_width()), arg("scale", scale),
      arg("causal", masks ? "True" : "False"), arg("numbers", numbers),
      arg("future", masks ? fmt::format("torch.ones({0}, {0}).triu(1).bool()", tokens) : "None"));
}

void write_pytorch_data(const Transformer& model, const Trace& trace, int layer, const fs::path& data) {
  const Config& config = model.config;
  const AttentionWeights& weights = model.weights.blocks[layer].attention;
  const LayerTrace& kept = *trace.layers[layer];
  const Index tokens = kept[Hook::attn_in].rows();
  const Index width = config.d_model;

  SafetensorsWriter::Layout layout;
  std::vector<Matrix> tensors;
  const auto add = [&](const std::string& name, Shape shape, Matrix values) {
    layout.emplace_back(name, std::move(shape));
    tensors.push_back(std::move(values));
  };
  // PyTorch keeps weights as [out, in].
  const auto add_linear = [&](const std::string& name, std::initializer_list<const Linear*> parts) {
    const Index each = (*parts.begin())->weight.cols();
    const Index outputs = each * std::ssize(parts);
    Matrix weight(outputs, width);
    Matrix bias = Matrix::Zero(1, outputs);
    for (Index first = 0; const Linear* linear : parts) {
      weight.middleRows(first, each) = linear->weight.unpack().transpose();
      if (linear->bias.size() > 0) bias.middleCols(first, each) = linear->bias;
      first += each;
    }
    add("w_" + name, {outputs, width}, std::move(weight));
    add("b_" + name, {outputs}, std::move(bias));
  };

  Matrix gains(1, config.heads);
  for (int head = 0; head < config.heads; ++head) gains(0, head) = trace.interventions.gain(config.head(layer, head));
  add("x", {1, tokens, width}, kept[Hook::attn_in]);
  add("out", {1, tokens, width}, kept[Hook::attn_out]);
  add("gains", {config.heads}, gains);
  if (is_spelled_out(config)) {
    add_linear("q", {&weights.query});
    add_linear("k", {&weights.key});
    add_linear("v", {&weights.value});
  } else {
    add_linear("qkv", {&weights.query, &weights.key, &weights.value});
  }
  const bool mixes = trace.interventions.switches.mixes_heads(config);
  add("w_o", {width, config.concat_width()},
      mixes ? Matrix(weights.output.weight.unpack().transpose()) : Matrix::Identity(width, width));
  add("b_o", {width}, weights.output.bias.size() > 0 ? weights.output.bias : Matrix::Zero(1, width));

  if (config.is_cross(layer)) add("memory", {1, trace.memory->rows(), width}, *trace.memory);
  if (config.head_norms) {
    add("q_norm", {config.d_k}, weights.query_norm.scale);
    add("k_norm", {config.d_k}, weights.key_norm.scale);
  }
  if (config.positions == Positions::rotary)
    add("angles", {tokens, config.turned_pairs()}, rotary_angles(config, 0, tokens));
  if (config.has_distance_bias(layer)) {
    Matrix bias(config.heads * tokens, tokens);
    for (int head = 0; head < config.heads; ++head)
      bias.middleRows(head * tokens, tokens) = distance_bias(model, layer, head, tokens, tokens);
    add("distance_bias", {config.heads, tokens, tokens}, std::move(bias));
  }

  SafetensorsWriter writer(data, layout);
  for (std::size_t at = 0; at < layout.size(); ++at) writer.write(layout[at].first, tensors[at]);
  writer.commit();
}

}  // namespace llmx
