#include "app/map/steering.hpp"
#include "app/state/actions.hpp"
#include "app/views/map/map.hpp"
#include "app/views/map/play_order.hpp"
#include "app/views/parts/plot.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

void draw_map_key(Canvas& canvas, const Context& context, Rect row) {
  const Theme& theme = canvas.theme;
  if (const auto effects = context.results[kHeadEffects]) {
    const std::string lowers = context.say("map.effects.lowers", {{"word", excerpt(context.word(effects->word), 16)}});
    const std::string raises = context.say("map.effects.raises");
    if (canvas.width(lowers + raises) + 60 <= row.w)
      draw_key(canvas, "key/effects", row, {{lowers, theme.negative}, {raises, theme.positive}});
    return;
  }
  const std::array<std::pair<const char*, Color>, 3> entries = {{{"weight", theme.wash(theme.muted, 0.13F)},
                                                                 {"activation", theme.wash(theme.accent, 0.24F)},
                                                                 {"change", theme.change}}};
  for (const auto& [name, color] : entries) {
    const std::string id = fmt::format("key/{}", name);
    const std::string text = context.say(fmt::format("map.key.{}", name));
    if (canvas.width(text) + 20 > row.w) return;
    canvas.box(id, row.take_left(14, 5).at_most(14, 14), {color, theme.frame, 2});
    canvas.take_label(id + "/name", row, 14, text, {kSmallText, theme.muted});
  }
}

}  // namespace

void draw_map_bar(Canvas& canvas, const Context& context, Rect area) {
  const MapView view = context.scene.map_view();
  const std::shared_ptr<const Run>& run = context.results.run.value;
  if (!canvas.is_narrow) area = draw_panel(canvas, "transport", area, {12, 0});
  // A narrow screen has a second row, for what the map shows.
  Rect upper = canvas.is_narrow ? area.take_top(area.h / 2) : Rect();
  Rect& options = canvas.is_narrow ? upper : area;
  const bool playing = context.state.playback.plays_map;
  take_button(canvas, "play", area, Align::left,
              button_for(context, playing ? "map.pause" : "map.play", map_actions::toggle_play,
                         playing ? Icon::pause : Icon::play)
                  .styled(Button::Look::filled));

  take_button(canvas, "map/whole", area, Align::right,
              button_for(
                  context, "labels.whole",
                  view.camera == Camera() ? Action() : [](AppState& state) { map_actions::fly_to(state, {}); }));
  take_button(canvas, "map/in", area, Align::right,
              button_for(context, "labels.nearer", nudge_camera(run, 0, 0, 2), Icon::plus));
  take_button(canvas, "map/out", area, Align::right,
              button_for(context, "labels.farther", nudge_camera(run, 0, 0, 0.5), Icon::minus));
  take_button(canvas, "map/beside", options, Align::right,
              button_for(context, run && !run->model->sandbox ? "map.beside_sandbox" : "map.beside_gpt2",
                         map_actions::toggle_other)
                  .styled(chosen_if(view.shows_other)));
  const auto toggle_effects = [](AppState& state) {
    if (state.scene.shows_map()) state.scene.map()->shows_effects = !state.scene.map()->shows_effects;
  };
  take_button(canvas, "map/effects", options, Align::right,
              button_for(context, "map.effects", run && run->config().predicts() ? toggle_effects : Action())
                  .styled(chosen_if(view.shows_effects)));

  const auto seek = [](float time) -> Action { return [time](AppState& state) { map_actions::seek(state, time); }; };
  Slider scrubber{.name = context.say("labels.time"),
                  .value = percent(view.time),
                  .position = view.time,
                  .on_move = seek,
                  .on_nudge = [=](int direction) { return seek(view.time + 0.02F * direction); }};
  const PlayOrder order(run ? run->config() : Config());
  for (const PlayOrder::Phase& phase : order.phases()) {
    if (phase.start > 0 && (phase.layer == 0 || phase.step == kAttentionStep || phase.step == kPredictionStep))
      scrubber.ticks.push_back(phase.start);
  }
  if (area.w < 200) return;
  area.x += 8;
  draw_slider(canvas, "scrubber", area.take_left(0.34F * area.w, 28).at_most(INFINITY, 24), scrubber);
  area.w -= 16;
  draw_map_key(canvas, context, area);
}

}  // namespace llmx
