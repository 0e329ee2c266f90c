#include "app/views/guide/guide.hpp"
#include "app/views/map/map.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/large_picture.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// One token's way through attention, as three bars and W^O, all on one scale.
void draw_widths(Stage& stage, float /*t*/) {
  Canvas& canvas = stage.canvas;
  const Config config = stage.scene.inputs.model.recipe.config(0);
  const float pitch = 250.0F / std::max({80, config.d_model, config.concat_width()});
  const float left = std::min(390.0F, stage.area.w - 254);
  const float row_width = pitch * config.d_model;
  const Values sizes = {{"h", config.heads},
                        {"d_k", config.d_k},
                        {"d_model", config.d_model},
                        {"concat", config.concat_width()},
                        {"weights", grouped(std::int64_t{4} * config.d_model * config.concat_width())},
                        {"single", grouped(std::int64_t{4} * config.d_model * config.d_model)}};
  const auto name = [&](const char* entry, float y) {
    const std::string key = fmt::format("path.sizes.{}", entry);
    canvas.text(key, {left - 14, y - 10}, stage.say(key, sizes), bold(16, Align::right));
    canvas.text(key + "/size", {left - 14, y + 11}, stage.say(key + ".size", sizes),
                {15, stage.theme.muted, Align::right});
  };
  const auto band_color = [&](int head) { return stage.theme.wash(stage.theme.head(head), 0.55F); };

  name("row", 40);
  canvas.box("sizes/row", {left, 26, row_width, 28}, {stage.theme.wash(stage.theme.accent, 0.24F), stage.theme.frame});
  name("reports", 110);
  const Rect concat{left, 96, pitch * config.concat_width(), 28};
  const Rect weights = Rect::around({left + row_width / 2, 272}, pitch * config.d_model, pitch * config.concat_width());
  for (int head = 0; head < config.heads; ++head) {
    canvas.box(fmt::format("sizes/report{}", head), concat.column(head, config.heads), {band_color(head)});
    canvas.box(fmt::format("sizes/band{}", head), weights.row(head, config.heads), {band_color(head)});
  }
  canvas.box("sizes/concat", concat, {{}, stage.theme.frame});
  name("projection", 272);
  canvas.box("sizes/projection", weights, {{}, stage.theme.ink});
  name("output", 434);
  canvas.box("sizes/output", {left, 420, row_width, 28},
             {stage.theme.wash(stage.theme.accent, 0.24F), stage.theme.frame});
  stage.caption = stage.say(config.output_is_square() ? "path.sizes.caption" : "path.sizes.caption.unequal", sizes);
}

}  // namespace

void draw_sizes_picture(Stage& stage, float t) {
  if (stage.audience != Audience::print)
    draw_size_controls(stage.canvas, stage, stage.area.take_top(52, 4).at_most(600, 52));
  draw_large_picture(stage, draw_widths, t);
}

void draw_norm_picture(Stage& stage, float t) {
  const std::array views = {stage.view(Tensor::resid_mid), stage.view(Tensor::mlp_in)};
  ColorScale scale = views[1].scale;
  scale.limit = 1e-6F;
  for (const TensorView& view : views)
    scale.limit = std::max(scale.limit, view.grid.read().row(stage.token()).cwiseAbs().maxCoeff());
  for (std::size_t side = 0; side < views.size(); ++side) {
    const std::string entry = side == 0 ? "path.norm.before" : "path.norm.after";
    const Grid row = views.at(side).grid.part({stage.token(), 0, 1, stage.config().d_model});
    const Eigen::ArrayXf values = row.read().row(0);
    Rect area = stage.area.inset(20, 0).row(side, 2, 10);
    const Rect heading = area.take_top(30);
    stage.canvas.label(entry, heading, stage.say(entry), bold(16));
    const Values figures = {{"mean", number(values.mean())},
                            {"spread", number(std::sqrt((values - values.mean()).square().mean()))}};
    stage.canvas.label(entry + "/figures", (is_narrow(stage) ? area.take_top(24) : heading),
                       stage.say("path.norm.figures", figures), {16, {}, Align::right});
    draw_profile(stage, entry + "/bars", area, row, scale, side == 0 ? 1 : mix(0.5F, 1, ease(t)));
  }
  stage.caption = stage.say("path.norm.caption");
}

void draw_still_map(Stage& stage, float /*t*/) {
  const std::size_t first = stage.canvas.drawing.controls.size();
  draw_map(stage);
  std::vector<Control>& controls = stage.canvas.drawing.controls;
  const auto is_no_gain = [](const Control& control) { return !control.id.starts_with("map/gain"); };
  controls.erase(std::remove_if(controls.begin() + static_cast<std::ptrdiff_t>(first), controls.end(), is_no_gain),
                 controls.end());
  stage.caption = stage.say("path.map.caption");
}

}  // namespace llmx
