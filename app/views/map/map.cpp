#include "app/views/map/map.hpp"

#include <ranges>
#include "app/map/steering.hpp"
#include "app/views/map/parts.hpp"
#include "app/views/parts/bars.hpp"
#include "app/views/parts/figure.hpp"
#include "app/views/shell/panels.hpp"

namespace llmx {
namespace {

/// Wherever nothing else takes the drag, it moves the map. The wheel zooms everywhere.
void let_steer(std::span<Control> controls, const std::shared_ptr<const Run>& run, const Rect& area) {
  for (Control& control : controls) {
    control.on_wheel = [=](const Pointer& pointer) {
      return steer_camera(run, [=](const MapFrame& frame) {
        return Viewport(frame, area).zoomed(std::pow(1.25, pointer.wheel), pointer.at);
      });
    };
    if (control.on_drag) continue;
    control.on_drag = [=](const Pointer& pointer) -> Action {
      if (pointer.moved == Vec2()) return {};
      return steer_camera(run, [=](const MapFrame& frame) { return Viewport(frame, area).dragged(pointer.moved); });
    };
  }
}

/// Above each of the two models that stand side by side. The smaller may be only a speck, so it gets a ring.
void draw_model_name(const MapStage& map, const std::string& name) {
  const Rect placed = map.view.place(map.layout.bounds);
  const std::string text = fmt::format(
      "*{}*  {}", name,
      map.stage.say("labels.weights", {{"count", big_number(static_cast<double>(count_parameters(map.config)))}}));
  if (placed.w >= 300) {
    map.labels.offer(map.id + "/name", {placed.x, placed.y - 42}, text, {kLargeText});
    return;
  }
  const Rect ring = placed.inset(-8);
  map.canvas.box(map.id + "/ring", ring, {{}, map.theme.accent, kCorner, 2});
  map.labels.offer(map.id + "/name", {ring.mid_x(), ring.bottom() + 14}, name, bold(kBodyText, Align::centre));
  map.labels.offer(
      map.id + "/size", {ring.mid_x(), ring.bottom() + 31},
      map.stage.say("labels.weights", {{"count", big_number(static_cast<double>(count_parameters(map.config)))}}),
      map.stage.note(Align::centre));
}

/// The followed token on its way through the parts, with its numbers as they stand there.
void draw_traveller(const MapStage& map) {
  const std::size_t index = map.order.index_at(map.time);
  const PlayOrder::Phase& phase = map.order.phases()[index];
  const PlayOrder::Phase& before = map.order.phases()[index > 0 ? index - 1 : 0];
  // Where it does a step's work, and where it is afterwards.
  const auto spots = [&](const PlayOrder::Phase& at) -> std::pair<Vec2, Vec2> {
    const LayerLayout& layer = map.layout.layers[at.layer];
    const Vec2 on_stream{step_bounds(map.layout, at.layer, at.step).mid_x(), map.layout.stack_of(at.layer).end.y};
    switch (at.step) {
      case kAttentionStep: return {layer.projections.centre(), layer.heads.right_middle()};
      case kMixingStep: return {layer.find(Tensor::w_o).centre(), layer.attention_add};
      case kFeedForwardStep: return {layer.find(Tensor::w_in).centre(), layer.find(Tensor::w_out).centre()};
      case kResidualStep: return {layer.feed_forward_add, layer.feed_forward_add};
      default: return {on_stream, on_stream};
    }
  };
  const auto [work, after] = spots(phase);
  const float progress = phase.progress(map.time);
  const Vec2 at =
      map.view.place(mix(mix(spots(before).second, work, ease(progress, 0, 0.4F)), after, ease(progress, 0.55F, 1)));
  const std::string word = literal(map.run->tokens_at(phase.layer)[map.followed(phase.layer)].label);
  const TextStyle style = within(140, bold(kBodyText, map.theme.panel, Align::centre));
  Rect chip = Rect::around(at, std::clamp(map.canvas.width(word, style), 54.0F, 140.0F) + 18, 38);
  if (!map.labels.reserve(chip)) return;
  map.labels.canvas.box("map/traveller/chip", chip, {map.theme.ink, {}, kCorner});
  if (const LayerFlow* flow = map.flow(phase.layer); flow != nullptr && phase.step > kTokensStep) {
    const bool has_mixed = phase.step == kFeedForwardStep || (phase.step == kMixingStep && progress > 0.9F);
    const Grid row(Matrix(
        (*flow)[phase.step >= kResidualStep ? Hook::resid_post : (has_mixed ? Hook::resid_mid : Hook::resid_pre)].head(
            std::min(32, map.config.d_model))));
    map.labels.canvas.add("map/traveller/row", chip.take_bottom(16).inset(6, 4),
                          Heatmap{row, signed_scale(map.theme, row.typical_limit())});
  }
  map.labels.canvas.label("map/traveller", chip, word, style);
}

/// Where the stream ends, if the camera leaves room there.
void draw_best_matches(Stage& stage, const MapStage& map) {
  const Rect output = map.view.place(map.layout.stacks.back().output);
  const Rect room = Rect::between(output.right() + 36, output.y + 16, stage.area.right() - 8, stage.area.bottom());
  if (room.w < 200 || room.h < 200 || !stage.area.contains({room.x, room.y}) || output.w < 60) return;
  std::vector<RankedBar> bars;
  for (const Candidate& word : map.run->prediction.top | std::views::take(5))
    bars.push_back({literal(stage.word(word.id)), percent(word.probability), word.probability});
  const Rect place{room.x, room.y, std::min(room.w, 320.0F), 180};
  const auto dimmed = map.dimmed_until(map.config.depth() - 1, kPredictionStep);
  if (!bars.empty() && map.labels.reserve(place)) draw_ranking(stage, "map/best", place, stage.say("map.best"), bars);
}

std::string describe_effects(const Stage& stage) {
  const auto effects = stage.results[kHeadEffects];
  if (!effects) return stage.say_waiting("map.effects.waiting");
  if (std::ssize(effects->measured) < effects->effects.size()) {
    return stage.say("map.effects.estimated", {{"done", effects->measured.size()}, {"count", effects->effects.size()}});
  }
  const HeadId& head = effects->measured.front();
  const float muted = effects->probability * std::exp(effects->effects(stage.config().layer_of(head), head.index));
  return stage.say("map.effects.found", {{"head", stage.head_name(head)},
                                         {"word", stage.word(effects->word)},
                                         {"before", percent(effects->probability)},
                                         {"after", percent(muted)}});
}

std::string caption_of(const Stage& stage, const MapStage& map, const MapView& view) {
  if (!map.run)
    return stage.say("map.resizing", {{"heads", stage.count(map.config.heads, "head")},
                                      {"width", grouped(map.config.d_model)},
                                      {"head_width", grouped(map.config.d_k)}});
  if (view.time < 1) {
    const PlayOrder::Phase& phase = map.order.phases()[map.order.index_at(view.time)];
    const std::string says = stage.say(fmt::format("map.play{}", phase.step));
    const bool is_in_block = phase.step >= kAttentionStep && phase.step <= kResidualStep && map.config.depth() > 1;
    return is_in_block ? fmt::format("*{}.* {}", block_name(stage, map.config.head(phase.layer, 0)), says) : says;
  }
  if (view.shows_effects && map.config.predicts()) return describe_effects(stage);
  const bool shows_ribbons = view.camera.part == MapPart::whole || view.camera.part == MapPart::block;
  if (shows_ribbons && !stage.scene.inputs.interventions.gains().empty()) return stage.say("map.about.damped");
  const bool is_matrix = view.camera.part == MapPart::matrix;
  if (is_matrix && map.view.scale() >= 40) return stage.say("map.about.digits");
  const int layer = std::clamp(map.config.layer_of(view.camera.head), 0, map.config.depth() - 1);
  if ((view.camera.part == MapPart::attention || view.camera.part == MapPart::head) &&
      rests_on_first_token(*map.run, layer))
    return stage.say("map.about.first_aside");
  return stage.say(fmt::format("map.about.{}", is_matrix ? "matrix" : name_of(view.camera)),
                   {{"token", map.run->tokens_at(layer)[map.followed(layer)].label}});
}

}  // namespace

std::string map_heading(const Context& context) {
  const Camera camera = context.scene.map_view().camera;
  if (!context.results.run || camera.part == MapPart::whole) return context.say("map.title.whole");
  const Config& config = context.config();
  const HeadId head = config.head(std::clamp(config.layer_of(camera.head), 0, config.depth() - 1),
                                  std::min(camera.head.index, config.heads - 1));
  if (camera.part == MapPart::block) return block_name(context, head);
  const std::string title = camera.part == MapPart::matrix ? title_of(context, config, camera.tensor)
                                                           : context.say(fmt::format("map.title.{}", name_of(camera)),
                                                                         {{"name", context.head_name(head)}});
  const bool is_in_block =
      camera.part == MapPart::matrix
          ? !LayerLayout(config, {config, 1, 1}, config.layer_of(head), {}).find(camera.tensor).empty()
          : camera.part == MapPart::attention || camera.part == MapPart::mixing || camera.part == MapPart::feed_forward;
  return is_in_block && config.depth() > 1 ? fmt::format("{}: {}", block_name(context, head), title) : title;
}

void draw_map(Stage& stage) {
  Canvas& canvas = stage.canvas;
  const MapView view = stage.scene.map_view();
  const std::shared_ptr<const Run>& run = stage.results.run.value;
  const MapWorld world(stage.scene, *run);
  const Viewport viewport(current_frame(stage.state, world), stage.area);

  const auto inside = canvas.clipped(stage.area);
  const std::size_t first_control = canvas.drawing.controls.size();
  canvas.control("map", stage.area);
  FreeLabels labels(canvas, stage.area);
  const MapStage own{stage, world.own, viewport, labels, "map", world.has_numbers ? run : nullptr, view.time};
  if (own.run && view.time < 1) draw_traveller(own);
  if (world.other) {
    const MapStage other{stage, *world.other, viewport, labels, "other"};
    draw_model_name(own, model_name(stage, run->model->name));
    draw_model_name(other, run->model->sandbox ? "GPT-2" : model_name(stage, kSandboxSource));
    draw_block_names(other);
    draw_model(other);
  }
  if (own.run && !world.other && stage.state.presentation.quiz == Quiz::none && !stage.hides_results())
    draw_best_matches(stage, own);
  draw_effect_tags(own);
  draw_landmarks(own);
  draw_model(own);

  stage.caption = caption_of(stage, own, view);
  canvas.append(std::move(labels.canvas.drawing));
  let_steer(std::span(canvas.drawing.controls).subspan(first_control), run, stage.area);
}

}  // namespace llmx
