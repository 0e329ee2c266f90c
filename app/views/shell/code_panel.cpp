#include <sstream>

#include "app/views/shell/panels.hpp"
#include "core/model/pytorch_export.hpp"

namespace llmx {
namespace {

/// As markup whose terms light their matrices.
std::string linked_code(std::string_view line) {
  std::string markup;
  for (const auto& [code, matrix] : pieces_of(line))
    markup += matrix.empty() ? fmt::format("`{}`", literal(code)) : fmt::format("[`{}`]({})", literal(code), matrix);
  return markup;
}

void draw_written_out(Canvas& canvas, const Context& context, Rect area) {
  constexpr float kPitch = 17;
  const std::vector<std::string> lines =
      attention_in_pytorch(context.config(), context.run().switches(), context.run().layer);
  // On a phone a long line goes on in the next.
  const TextStyle style{area.w < 400 ? kSmallText : kNoteText};
  const auto height_of = [&](const std::string& line) {
    return canvas.width(linked_code(line), style) <= area.w
               ? kPitch
               : canvas.paragraph_height(area.w - 4, linked_code(line), style);
  };
  float height = 10;
  for (const std::string& line : lines) height += height_of(line);
  Rect listing = area.take_top(height, 4);
  canvas.box("code/written-out", listing.inset(-4, 0), {canvas.theme.backdrop, {}, kCorner});
  listing = listing.inset(2, 5);
  for (std::size_t line = 0; line < lines.size(); ++line) {
    const std::string id = fmt::format("code/plain{}", line);
    const Rect row = listing.take_top(height_of(lines[line]));
    if (row.h > kPitch) {
      canvas.paragraph(id, row, linked_code(lines[line]), style);
    } else {
      canvas.label(id, row, linked_code(lines[line]), style);
    }
  }
  canvas.take_paragraph("code/terms", area, 6, context.say("common.code.terms"), canvas.note());
  const auto inside = canvas.clipped(area.inset(-4, 0));
  if (area.h < 130) return;
  canvas.label("code/module", area.take_top(20, 2), context.say("common.code.module"), bold(kBodyText));
  draw_code(canvas, "code/call", area, pytorch_call(context.run()), style.size);
}

/// The file that the program reads. A page has no folder that Python could look in, so there it is downloaded.
FileRequest program_data(const std::shared_ptr<const Run>& run) {
  const auto write = [run](const fs::path& path, const HubSettings&, const Compute&) {
    write_pytorch_data(*run->model->transformer, run->trace, run->layer, path);
  };
  return {.kind = FileRequest::Kind::write, .writing = share(FileWriter{"layer", "safetensors", write})};
}

}  // namespace

std::string pytorch_call(const Run& run) {
  const Config& config = run.config();
  const bool causal = config.is_causal(run.layer);
  if (config.output_is_square() && config.positions() == Positions::learned) {
    return fmt::format(
        "mha = nn.MultiheadAttention(\n  embed_dim={0}, num_heads={1},\n  batch_first=True)\n# x: (1, {2}, {0})\n"
        "out, _ = mha(x, x, x{3})",
        config.d_model, config.heads, run.length(), causal ? ",\n  attn_mask=future" : "");
  }
  std::string options = causal ? ", is_causal=True" : "";
  if (config.has_distance_bias(run.layer)) options = ", attn_mask=bias";
  if (run.layer_config().window > 0) options = ", attn_mask=near";
  if (!run.layer_config().scale_by_d_k) options += ",\n  scale=1.0";
  if (run.layer_config().scale_width > 0)
    options += fmt::format(",\n  scale={:g} ** -0.5", config.scale_width(run.layer));
  if (config.heads_per_key > 1) options += ",\n  enable_gqa=True";
  return fmt::format(
      "# q: (1, {0}, {1}, {2})\n# k, v: (1, {5}, {6}, {2})\nz = F.\\\n scaled_dot_product_attention(\n  q, k, v{7})\n"
      "z = z.transpose(1, 2)\nw_o = nn.Linear({3}, {4}{8})\nout = w_o(z.flatten(2))",
      config.heads, run.length(), config.d_k, config.concat_width(), config.d_model, config.key_heads(),
      run.key_count(), options, run.layer_config().output_bias ? "" : ",\n  bias=False");
}

float draw_code(Canvas& canvas, const std::string& id, const Rect& area, const std::string& code, float size) {
  const float pitch = size + 3.5F;
  const float height = pitch * (std::ranges::count(code, '\n') + (code.ends_with('\n') ? 0.0F : 1.0F)) + 12;
  canvas.box(id, {area.x - 4, area.y, area.w + 8, height}, {canvas.theme.backdrop, {}, kCorner});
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
  const auto code = context.results[kCode].value;
  Rect heading = area.take_top(28, 6);
  take_button(canvas, "code/close", heading, Align::right,
              close_button(context, "window.back_lesson", assign(&View::code, false)));
  if (code) {
    const auto tell = [run = context.results.run.value, host = context.results.host](AppState& state) {
      state.notify("window.whole_program_clipboard");
      if (!host.has_folders) request_file(state, program_data(run));
    };
    take_button(canvas, "code/copy", heading, Align::right,
                button_for(context, "window.copy", tell).styled(Button::Look::filled));
    canvas.drawing.controls.back().copies = *code;
  }
  canvas.label("code/title", heading, context.say("common.code"), bold(kLargeText));
  const bool is_whole = context.scene.view.shows_whole_program;
  Rect faces = area.take_top(26, 6);
  for (const bool whole : {false, true}) {
    take_button(canvas, whole ? "code/whole" : "code/written", faces, Align::left,
                button_for(context, whole ? "common.code.whole" : "common.code.written",
                           assign(&View::shows_whole_program, whole))
                    .styled(chosen_if(whole == is_whole)));
  }
  if (!is_whole) return draw_written_out(canvas, context, area);
  if (!code) {
    const std::string error = context.results[kCode].error;
    canvas.paragraph("code/waiting", area, error.empty() ? context.say("common.measuring") : literal(error),
                     {kNoteText, canvas.theme.muted});
    return;
  }
  draw_scrolled(canvas, "code/program", area.inset(-4, 0), scroll_of(context.state.window, &WindowState::code_scroll),
                [&](Canvas& page, Rect room) {
                  room = room.inset(4, 0);
                  const float listing = draw_code(page, "code/listing", room, *code, 13) + 8;
                  return listing + page.paragraph("code/about", room.moved(0, listing),
                                                  context.say("common.code.about"), page.note());
                });
}

}  // namespace llmx
