#include "app/views/lesson/pictures.hpp"
#include "app/views/parts/plot.hpp"
#include "app/views/parts/projection.hpp"

// Step 5, beat 6: parameters and multiply-adds.
namespace llmx::step5 {
namespace {

struct Design {
  std::string name;
  double heads, d_k, key_heads = heads;
};

struct Cost {
  double parameters, projections, attention, mixing;
  double multiply_adds() const { return projections + attention + mixing; }
};

Cost cost_of(const Design& design, const Run& run) {
  const Config& config = run.config();
  const auto queries = static_cast<double>(run.length());
  const auto keys = static_cast<double>(run.key_count());
  const double width = design.heads * design.d_k;
  const double key_width = design.key_heads * design.d_k;
  const double mixing = config.output_projection ? width * config.d_model : 0;
  const double others =
      (config.output_projection && run.layer_config().output_bias ? config.d_model : 0) +
      (run.layer_config().joint_head_norms ? width + key_width : (run.layer_config().head_norms ? 2 * design.d_k : 0));
  return {(width + 2 * key_width) * (config.d_model + (run.layer_config().qkv_bias ? 1 : 0)) + mixing + others,
          (queries * width + 2 * keys * key_width) * config.d_model, 2 * queries * keys * width, queries * mixing};
}

void draw_weights(Stage& stage, const Rect& area) {
  const Config& config = stage.config();
  const std::array tensors = {Tensor::w_q, Tensor::w_k, Tensor::w_v, Tensor::w_o, mixed_output(config)};
  const float room = area.column(0, tensors.size(), 14).w;
  const auto slot = [&](std::size_t i) {
    const Rect column = area.column(i, tensors.size(), 14);
    return Rect::between(column.x + kAxisRoom + kBandStrip, column.y + kStripHeight, column.right(),
                         column.bottom() - kCaptionRoom - 14);
  };
  const ShapeScale scale = ShapeScale::largest(stage.run(), [&](const ShapeScale& trial) {
    const Index widest = std::max<Index>(config.d_model, config.concat_width());
    return trial.length(widest) <= slot(0).w && trial.length(std::max(widest, stage.run().length())) <= slot(0).h;
  });
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const TensorView view = stage.view(tensors.at(i));
    const Rect cells = centred(scale.size(view.grid), slot(i));
    if (tensors.at(i) == Tensor::w_o) {
      draw_bands(stage, Rect::between(cells.x - kBandStrip, cells.y, cells.right(), cells.bottom()));
      draw_captions(stage, "w_o", view, cells, {room - kAxisRoom, kBandStrip});
      continue;
    }
    draw_figure(stage, view, cells, {room - kAxisRoom}, {.from = {"w_o/frame"}});
    const Index parts = view.grid.cols() / config.d_k;
    if (i + 1 < tensors.size()) {
      for (int head = 0; head < parts; ++head) {
        const Rect columns = cells.column(head, parts);
        stage.canvas.box(
            fmt::format("{}/strip{}", view.id, head), {columns.x, columns.y - kBandStrip, columns.w, kBandStrip - 2},
            {parts == config.heads ? stage.theme.head(head) : (head % 2 == 0 ? stage.theme.muted : stage.theme.frame)});
      }
    }
  }
}

}  // namespace

void cost(Stage& stage, float t) {
  Canvas& canvas = stage.canvas;
  const Theme& theme = stage.theme;
  const Config& config = stage.config();
  Rect area = stage.area;
  const float row_height = std::clamp(area.h * 0.1F, 46.0F, 64.0F);
  Rect table = area.take_bottom(3 * row_height + 58, 10);
  draw_weights(stage, area);
  canvas.figure({"cost", stage.say("step5.what_it_costs"), table});

  const std::array<Design, 3> designs = {
      {{stage.say("step5.cost.this"), 1.0 * config.heads, 1.0 * config.d_k, 1.0 * config.key_heads()},
       {stage.say("step5.cost.one_wide"), 1, 1.0 * config.d_model},
       {stage.say("step5.cost.all_wide"), 1.0 * config.heads, 1.0 * config.d_model}}};

  double most = 0;
  for (const Design& design : designs) most = std::max(most, cost_of(design, stage.run()).multiply_adds());

  const float name_width = table.w * 0.3F;
  Rect heading = table.take_top(26);
  heading.take_left(name_width);
  const TextStyle title{kNoteText, theme.muted, Align::right, true};
  canvas.text("cost/parameters", heading.take_left(90, 28).right_middle(), stage.say("step5.parameters"), title);
  canvas.label("cost/work", heading, stage.say("step5.multiply_adds_tokens", {{"length", stage.run().length()}}),
               bold(kNoteText, theme.muted));

  const std::array<std::pair<std::string, Color>, 3> parts = {{{stage.say("step5.making_q_k"), theme.disabled},
                                                               {stage.say("step5.scores_weighted_sums"), theme.ink},
                                                               {stage.say("step5.mixing_w_o"), theme.accent}}};
  for (std::size_t i = 0; i < designs.size(); ++i) {
    const Cost cost = cost_of(designs.at(i), stage.run());
    const std::string id = fmt::format("cost{}", i);
    Rect row = table.take_top(row_height);
    canvas.box(id + "/rule", {row.x, row.y, row.w, 1}, {theme.border});
    canvas.label(id + "/name", row.take_left(name_width), designs.at(i).name, {kBodyText, {}, Align::left, i == 0});
    canvas.label(id + "/parameters", row.take_left(90, 28), grouped(std::llround(cost.parameters)),
                 {kBodyText, {}, Align::right, i == 0});
    const float scale = (row.w - 70) * ease(t * 3, i, i + 1.0F);
    const std::array amounts = {cost.projections, cost.attention, cost.mixing};
    for (std::size_t part = 0; part < parts.size(); ++part) {
      const Rect bar = row.take_left(scale * static_cast<float>(amounts.at(part) / most)).at_most(INFINITY, 20);
      canvas.box(fmt::format("{}/part{}", id, part), bar, {parts.at(part).second});
      set_tooltip(canvas.control(fmt::format("{}/part{}", id, part), bar),
                  fmt::format("{}: *{}*", parts.at(part).first, grouped(std::llround(amounts.at(part)))));
    }
    canvas.text(id + "/total", {row.x + 8, row.mid_y()}, big_number(cost.multiply_adds()),
                {kBodyText, {}, Align::left, i == 0});
  }
  draw_key(canvas, "cost/key", table, {parts.begin(), parts.end()});
  const double ratio =
      cost_of(designs[0], stage.run()).multiply_adds() / cost_of(designs[1], stage.run()).multiply_adds();
  stage.set_caption({{"ratio", fmt::format("{:.2f}", ratio)}});
}

}  // namespace llmx::step5
