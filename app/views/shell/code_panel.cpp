#include <sstream>

#include "app/views/shell/panels.hpp"

namespace llmx {

std::string pytorch_call(const Run& run) {
  const Config& config = run.config();
  const bool causal = config.is_causal(run.layer);
  if (config.output_is_square() && config.positions == Positions::learned) {
    return fmt::format(
        "mha = nn.MultiheadAttention(\n  embed_dim={0}, num_heads={1},\n  batch_first=True)\n# x: (1, {2}, {0})\n"
        "out, _ = mha(x, x, x{3})",
        config.d_model, config.heads, run.length(), causal ? ",\n  attn_mask=future" : "");
  }
  std::string options = causal ? ", is_causal=True" : "";
  if (config.has_distance_bias(run.layer)) options = ", attn_mask=bias";
  if (!config.scale_by_d_k) options += ",\n  scale=1.0";
  if (config.heads_per_key > 1) options += ",\n  enable_gqa=True";
  return fmt::format(
      "# q: (1, {0}, {1}, {2})\n# k, v: (1, {5}, {6}, {2})\nz = F.\\\n scaled_dot_product_attention(\n  q, k, v{7})\n"
      "z = z.transpose(1, 2)\nw_o = nn.Linear({3}, {4}{8})\nout = w_o(z.flatten(2))",
      config.heads, run.length(), config.d_k, config.concat_width(), config.d_model, config.key_heads(),
      run.key_count(), options, config.output_bias ? "" : ",\n  bias=False");
}

float draw_code(Canvas& canvas, const std::string& id, const Rect& area, const std::string& code, float size) {
  const float pitch = size + 3.5F;
  const float height = pitch * (std::ranges::count(code, '\n') + (code.ends_with('\n') ? 0.0F : 1.0F)) + 12;
  canvas.box(id, {area.x - 4, area.y, area.w + 8, height}, {canvas.theme.backdrop, {}, 6});
  std::istringstream lines(code);
  int number = 0;
  for (std::string line; std::getline(lines, line); ++number) {
    // Only the line with the file's path may be too long, and that is the user's own text.
    canvas.text(fmt::format("{}/{}{}", id, line.ends_with("safetensors\")") ? "token" : "line", number),
                {area.x + 2, area.y + 6 + pitch * (number + 0.5F)}, '`' + literal(line) + '`',
                {size, line.starts_with('#') ? canvas.theme.good : canvas.theme.ink, Align::left, false, area.w});
  }
  return height;
}

void draw_code_panel(Canvas& canvas, const Context& context, Rect area) {
  const std::shared_ptr<const std::string>& code = context.results.lesson.code.value;
  Rect heading = area.take_top(28, 6);
  take_button(canvas, "code/close", heading, Align::right,
              {"",
               Icon::close,
               [](AppState& state) { state.scene.view.code = false; },
               {},
               "Back to the lesson",
               Button::Look::plain});
  if (code) {
    const auto tell = [](AppState& state) {
      state.window.notice = {"The code is on the clipboard. It needs torch and safetensors."};
    };
    take_button(canvas, "code/copy", heading, Align::right, {"Copy", Icon::none, tell, {}, "", Button::Look::filled});
    canvas.drawing.controls.back().copies = *code;
  }
  canvas.text("code/title", heading.left_middle(), context.say("common.code"), {16, {}, Align::left, true});
  if (!code) {
    const std::string& error = context.results.lesson.code.error;
    canvas.paragraph("code/waiting", area, error.empty() ? context.say("common.measuring") : literal(error),
                     {13, canvas.theme.muted});
    return;
  }
  area.take_top(draw_code(canvas, "code/listing", area, *code, 13), 8);
  canvas.paragraph("code/about", area, context.say("common.code.about"), {kSmallText, canvas.theme.muted});
}

}  // namespace llmx
