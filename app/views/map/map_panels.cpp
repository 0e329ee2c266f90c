#include "app/map/steering.hpp"
#include "app/state/actions.hpp"
#include "app/state/guide.hpp"
#include "app/state/lab/lab_actions.hpp"
#include "app/views/map/map.hpp"
#include "app/views/map/play_order.hpp"
#include "app/views/parts/heads.hpp"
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
  area = draw_panel(canvas, "transport", area, {12, 0});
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
  take_button(canvas, "map/beside", area, Align::right,
              button_for(context, run && !run->model->sandbox ? "map.beside_sandbox" : "map.beside_gpt2",
                         map_actions::toggle_other)
                  .styled(chosen_if(view.shows_other)));
  const auto toggle_effects = [](AppState& state) {
    if (state.scene.shows_map()) state.scene.map()->shows_effects = !state.scene.map()->shows_effects;
  };
  take_button(canvas, "map/effects", area, Align::right,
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
  area.x += 8;
  draw_slider(canvas, "scrubber", area.take_left(0.34F * area.w, 28).at_most(INFINITY, 24), scrubber);
  area.w -= 16;
  draw_map_key(canvas, context, area);
}

void draw_ways_on(Canvas& canvas, const Context& context, Rect area) {
  take_reset_button(canvas, context, area);
  canvas.label("ways/title", area.take_top(24, 6), context.say("map.ways"), {16, {}, Align::left, true, area.w});

  const auto mix_heads = [](AppState& state) { actions::seek(state, state.lesson->end_of("project")); };
  const std::array<std::pair<const char*, Action>, 3> ways = {
      {{"lesson", guide::resume}, {"mixing", mix_heads}, {"lab", lab_actions::toggle}}};
  area.h = std::min(area.h, 240.0F);
  for (std::size_t index = 0; index < ways.size(); ++index) {
    const auto& [name, action] = ways.at(index);
    const std::string id = fmt::format("ways/{}", name);
    const std::string key = fmt::format("map.ways.{}", name);
    Rect place = area.row(index, ways.size());
    draw_button(canvas, id, place.take_top(30, 3),
                {.label = context.say(index == 0 && context.state.guide.stop > 0 ? key + ".resume" : key),
                 .icon = Icon::right,
                 .action = action,
                 .look = filled_if(index == 0),
                 .size = 14});
    const TextStyle style{kSmallText, canvas.theme.muted};
    const std::string about = context.say(key + ".about");
    if (canvas.paragraph_height(place.w, about, style) <= place.h) canvas.paragraph(id + "/about", place, about, style);
  }
}

}  // namespace llmx
