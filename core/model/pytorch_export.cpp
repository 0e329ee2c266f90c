#include "core/model/pytorch_export.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>
#include "core/base/json.hpp"
#include "core/math/safetensors.hpp"
#include "core/model/positions.hpp"

namespace llmx {
namespace {

constexpr const char* kOpening = R"(import torch
from safetensors.torch import load_file

# Layer {}'s weights and input, saved by LLM Explorer
t = load_file(
    {})
)";

constexpr const char* kModule = R"(x = t["x"]  # (1, {seq}, {d_model}){normed}
# A gain scales its head's band of the output projection
w_o = t["w_o"] * t["gains"].repeat_interleave({d_k})

mha = torch.nn.MultiheadAttention({d_model}, {h}, batch_first=True)
mha.load_state_dict({{
    "in_proj_weight": t["w_qkv"],
    "in_proj_bias": t["b_qkv"],
    "out_proj.weight": w_o, "out_proj.bias": t["b_o"]}})
future = {future}
out, patterns = mha(x, x, x, attn_mask=future,
                    average_attn_weights=False)
)";

constexpr const char* kTurn = R"(def turn(a, angles):  # column i, with column i + {0}
    b = torch.complex(a[..., :{0}], a[..., {0}:{1}])
    b = b * torch.exp(1j * angles){2}
    return torch.cat([b.real, b.imag, a[..., {1}:]], 2)
)";

constexpr const char* kClosing = R"(
print(out[0, -1, :4])  # LLM Explorer has:
# {:.4f}
print("largest difference:", (out - t["out"]).abs().max().item())
)";

bool fits_module(const Config& config, const Switches& switches, int layer) {
  const LayerConfig& own = config.layers[layer];
  return config.positions() == Positions::learned && config.output_is_square() && own.window == 0 &&
         own.score_cap == 0 && !own.norms_output &&
         switches.score_scale(config, layer) == Config{.d_k = config.d_k}.score_scale(0);
}

/// Gives their values to the names that attention_in_pytorch() uses.
std::string definitions(const Config& config, int layer, Index tokens) {
  const LayerConfig& own = config.layers[layer];
  std::string code = R"(x, gains = t["x"][0], t["gains"]
W_q, W_k, W_v, W_o = (t["w_" + n].T for n in "qkvo")
)";
  if (own.qkv_bias || own.output_bias) code += "b_q, b_k, b_v, b_o = (t[\"b_\" + n] for n in \"qkvo\")\n";
  if (config.is_cross(layer)) code += "memory = t[\"memory\"][0]  # the encoder's output\n";
  if (own.causal) code += fmt::format("future = torch.ones({0}, {0}).triu(1).bool()\n", tokens);
  if (own.window > 0) code += fmt::format("far = torch.ones({0}, {0}).triu({1}).bool()\n", tokens, own.window);
  if (own.has_distance_bias) code += "bias = t[\"distance_bias\"]\n";
  for (const char name : std::string_view(own.head_norms ? "qk" : ""))
    code += fmt::format("{0}_norm = lambda a, w=t[\"{0}_norm\"]: torch.rms_norm(a, w.shape, w, {1})\n", name,
                        config.norm_epsilon);
  if (own.norms_output)
    code +=
        fmt::format("out_norm = lambda a, w=t[\"out_norm\"]: torch.rms_norm(a, w.shape, w, {})\n", config.norm_epsilon);
  if (own.rotation)
    code += "angles = t[\"angles\"]\n" +
            fmt::format(kTurn, config.turned_pairs(layer), 2 * config.turned_pairs(layer),
                        own.rotation->stretch == 1 ? "" : fmt::format(" * {:.7g}", own.rotation->stretch));
  return code + '\n';
}

}  // namespace

std::vector<std::string> attention_in_pytorch(const Config& config, const Switches& switches, int layer) {
  const LayerConfig& own = config.layers[layer];
  std::vector<std::string> lines;
  const auto add = [&](bool is_used, std::string line) {
    if (is_used) lines.push_back(std::move(line));
  };
  for (const char name : {'q', 'k', 'v'}) {
    const char* input = attention_wiring(own).norms_input ? "<attn_in|x>" : "<x|x>";
    add(true, fmt::format("<{0}|{0}> = {1} @ <w_{0}|W_{0}>{2}", name,
                          config.is_cross(layer) && name != 'q' ? "<memory|memory>" : input,
                          own.qkv_bias ? fmt::format(" + b_{}", name) : ""));
  }
  add(own.joint_head_norms, "q, k = q_norm(q), k_norm(k)  # over all heads");
  add(true, fmt::format("split = lambda t: t.unflatten(1, (-1, {})).transpose(0, 1)", config.d_k));
  add(true, "q, k, v = split(q), split(k), split(v)");
  add(own.head_norms && !own.joint_head_norms, "q, k = q_norm(q), k_norm(k)");
  const int turned = 2 * config.turned_pairs(layer);
  add(own.rotation && (switches.position || own.rotation->stretch != 1),
      "<rot_q|q>, <rot_k|k> = turn(q, <angles|angles>), turn(k, angles)" +
          (turned < config.d_k ? fmt::format("  # first {} columns", turned) : ""));
  add(config.heads_per_key > 1,
      fmt::format("k, v = (t.repeat_interleave({}, 0) for t in (k, v))", config.heads_per_key));

  add(true, "<dots|dots> = <q|q> @ <k|k>.transpose(1, 2)");
  const float scale = switches.score_scale(config, layer);
  add(true, fmt::format("<scores|scores> = <dots|dots>{}{}", scale != 1 ? fmt::format(" / {:.7g}", 1 / scale) : "",
                        own.has_distance_bias && switches.position ? " + <distance_bias|bias>" : ""));
  add(own.score_cap > 0, fmt::format("<scores|scores> = {0} * torch.tanh(scores / {0})", own.score_cap));
  add(switches.masks(config, layer), "<scores|scores> = scores.masked_fill(future, -torch.inf)");
  add(own.window > 0, "<scores|scores> = scores.masked_fill(far | far.T, -torch.inf)");
  add(true, "<pattern|attention> = <scores|scores>.softmax(dim=2)");
  add(true, "<z|reports> = <pattern|attention> @ <v|v> * gains[:, None, None]");
  add(true, "<z|concat> = reports.transpose(0, 1).flatten(1)");
  add(true, fmt::format("<attn_out|output> = <z|concat>{}{}", switches.mixes_heads(config) ? " @ <w_o|W_o>" : "",
                        config.output_projection && own.output_bias ? " + b_o" : ""));
  add(own.norms_output && switches.norm, "<attn_out|output> = out_norm(output)");
  return lines;
}

std::vector<CodePiece> pieces_of(std::string_view line) {
  std::vector<CodePiece> pieces;
  while (!line.empty()) {
    const std::size_t bar = line.find('|');
    const bool is_matrix = line[0] == '<';
    const std::size_t end = std::min(line.size(), is_matrix ? line.find('>') + 1 : line.find('<'));
    pieces.push_back(is_matrix ? CodePiece{line.substr(bar + 1, end - bar - 2), line.substr(1, bar - 1)}
                               : CodePiece{line.substr(0, end)});
    line.remove_prefix(end);
  }
  return pieces;
}

std::string pytorch_program(const Config& config, const Trace& trace, int layer, const fs::path& data) {
  const Switches& switches = trace.interventions.switches;
  const Matrix& output = (*trace.layers[layer])[Hook::attn_out];
  const Index tokens = output.rows();
  // A JSON string is a Python string too, whatever the path holds.
  std::string code = fmt::format(kOpening, config.head(layer, 0).layer_name(), compact_json(Json(data.string())));
  if (fits_module(config, switches, layer)) {
    using fmt::arg;
    code += fmt::format(
        kModule, arg("seq", tokens), arg("d_model", config.d_model), arg("h", config.heads), arg("d_k", config.d_k),
        arg("normed", config.layers[layer].norm == NormPlace::input ? ", after the norm" : ""),
        arg("future",
            switches.masks(config, layer) ? fmt::format("torch.ones({0}, {0}).triu(1).bool()", tokens) : "None"));
  } else {
    code += definitions(config, layer, tokens);
    for (const std::string& line : attention_in_pytorch(config, switches, layer)) {
      for (const CodePiece& piece : pieces_of(line)) code += piece.code;
      code += '\n';
    }
    code += "out = output[None]\n";
  }
  const bool is_edited = std::ranges::any_of(trace.interventions.edits, [&](const Edit& edit) {
    return config.layer_of(edit.site.layer) == layer && edit.site.hook >= Hook::q && edit.site.hook <= Hook::attn_out;
  });
  if (is_edited) code += "# This layer's attention is edited on screen. The code leaves that out.\n";
  return code +
         fmt::format(kClosing, fmt::join(row_span(output, tokens - 1).first(std::min<Index>(4, output.cols())), ", "));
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
  if (!fits_module(config, trace.interventions.switches, layer)) {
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
  if (config.layers[layer].norms_output)
    add("out_norm", {width}, model.weights.blocks[layer].attention_output_norm.scale);
  if (config.layers[layer].head_norms) {
    add("q_norm", {weights.query_norm.scale.size()}, weights.query_norm.scale);
    add("k_norm", {weights.key_norm.scale.size()}, weights.key_norm.scale);
  }
  if (config.layers[layer].rotation)
    add("angles", {tokens, config.turned_pairs(layer)},
        rotary_angles(config, layer, 0, tokens) * (trace.interventions.switches.position ? 1 : 0));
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
