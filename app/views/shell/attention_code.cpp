#include "app/views/shell/panels.hpp"

namespace llmx {

std::vector<std::string> attention_written_out(const Run& run) {
  const Config& config = run.config();
  const Switches& switches = run.switches();
  const auto code = [](std::string_view text) { return "`" + literal(text) + "`"; };
  const auto term = [&](std::string_view text, std::string_view name) {
    return fmt::format("[{}]({})", code(text), name);
  };

  std::vector<std::string> lines;
  for (const std::string name : {"q", "k", "v"}) {
    const std::string source = run.is_cross() && name != "q" ? term("memory", "memory")
                                                             : term("x", has_normed_input(config) ? "attn_in" : "x");
    lines.push_back(term(name, name) + code(" = ") + source + code(" @ ") + term("W_" + name, "w_" + name) +
                    (config.qkv_bias ? code(" + b_" + name) : ""));
  }
  lines.push_back(code(fmt::format("split = lambda t: t.unflatten(1, (-1, {})).transpose(0, 1)", config.d_k)));
  lines.push_back(code("q, k, v = split(q), split(k), split(v)"));
  if (config.head_norms) lines.push_back(code("q, k = q_norm(q), k_norm(k)"));
  if (config.positions == Positions::rotary && switches.position)
    lines.push_back(
        term("q", "rot_q") + code(", ") + term("k", "rot_k") + code(" = turn(q, ") + term("angles", "angles") +
        code("), turn(k, angles)") +
        (config.rotation.unturned > 0 ? code(fmt::format("  # first {} columns", 2 * config.turned_pairs())) : ""));
  if (config.heads_per_key > 1)
    lines.push_back(code(fmt::format("k, v = (t.repeat_interleave({}, 0) for t in (k, v))", config.heads_per_key)));

  lines.push_back(term("dots", "dots") + code(" = ") + term("q", "q") + code(" @ ") + term("k", "k") +
                  code(".transpose(1, 2)"));
  std::string scores = term("scores", "scores") + code(" = ") + term("dots", "dots");
  if (const float scale = switches.score_scale(config, run.layer); scale != 1)
    scores += code(fmt::format(" / {:.7g}", 1 / scale));
  if (config.has_distance_bias(run.layer) && switches.position) scores += code(" + ") + term("bias", "distance_bias");
  lines.push_back(scores);
  if (run.masks()) lines.push_back(term("scores", "scores") + code(" = scores.masked_fill(future, -torch.inf)"));
  lines.push_back(term("attention", "pattern") + code(" = ") + term("scores", "scores") + code(".softmax(dim=2)"));
  lines.push_back(term("reports", "z") + code(" = ") + term("attention", "pattern") + code(" @ ") + term("v", "v") +
                  code(" * gains[:, None, None]"));
  lines.push_back(term("concat", "z") + code(" = reports.transpose(0, 1).flatten(1)"));
  lines.push_back(term("output", "attn_out") + code(" = ") + term("concat", "z") +
                  (switches.mixes_heads(config) ? code(" @ ") + term("W_o", "w_o") : "") +
                  (config.output_projection && config.output_bias ? code(" + b_o") : ""));
  return lines;
}

}  // namespace llmx
