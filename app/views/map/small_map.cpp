#include "app/state/map/map_actions.hpp"
#include "app/views/map/map.hpp"
#include "app/views/map/parts.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {

void draw_small_map(Canvas& canvas, const Context& context, const Rect& area) {
  const Run& run = context.run();
  const Theme& theme = canvas.theme;
  const int step = context.scene.moment.step;
  const HeadId head = context.head();

  Config config = run.config();
  config.layers.erase(config.layers.begin() + 1,
                      config.layers.end() - (config.has_encoder() ? 2 : 0));  // a block of each stack
  config.encoder_layers = std::min(config.encoder_layers, 1);
  constexpr Index kMostTokens = 24;  // more would stretch the block out of shape
  const MapLayout layout(config, std::min(std::ssize(run.text), kMostTokens),
                         std::min(std::ssize(run.written), kMostTokens));
  int layer = config.layer_of({0, 0, head.stack});
  if (step == kFeedForwardStep && !config.has_feed_forward(layer)) ++layer;

  Rect picture = area;
  const Rect line = picture.take_bottom(22, 2);
  const Stage stage{context, canvas, theme, picture, context.scene.moment};
  FreeLabels no_labels(canvas, {});
  const Viewport viewport(MapFrame::around(layout.bounds.inset(-0.02F * layout.bounds.w)), picture);
  {
    const auto inside = canvas.clipped(picture);
    const MapStage map{stage, layout, viewport, no_labels, "map"};
    draw_model(map);
    const Rect words = viewport.place(layout.stack_of(layer).words);
    for (int row = 0; row < 7; ++row)
      canvas.box(fmt::format("map/word{}", row), words.row(row, 7).at_most(0.8F * words.w, 2), {theme.frame});
    const Rect here = viewport.place(step_bounds(layout, layer, step)).inset(-2).intersect(picture.inset(1));
    canvas.box("map/here", here, {theme.accent.faded(0.1F), theme.accent, 4, 2});
    canvas.path("map/here/line", {{here.mid_x(), here.bottom()}, {here.mid_x(), picture.bottom()}}, theme.accent, 1.5F);
  }

  const bool names_block = step >= kAttentionStep && step <= kResidualStep && run.config().depth() > 1;
  const std::string text = context.say(names_block ? "map.here.block" : "map.here");
  const TextStyle style{kSmallText, theme.accent, Align::centre, true};
  const float half = canvas.width(text, style) / 2;
  const float x = viewport.place(step_bounds(layout, layer, step)).mid_x();
  canvas.text("map/here/label", {std::max(line.x + half, std::min(x, line.right() - half)), line.y + 7}, text, style);
  add_click(canvas, "map/open", area, map_actions::toggle, context.say("map.open"));
}

}  // namespace llmx
