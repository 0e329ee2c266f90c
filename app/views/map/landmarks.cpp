#include "app/state/actions.hpp"
#include "app/state/map/map_actions.hpp"
#include "app/views/map/parts.hpp"
#include "app/widgets/widgets.hpp"

namespace llmx {
namespace {

constexpr float kStepRadius = 10;
constexpr float kWidestWords = 150;
/// A block that is this wide on the stage has its own numbers of steps, and room for their names.
constexpr float kNearBlock = 380;

void draw_step(const MapStage& map, int layer, int step, std::vector<std::function<void()>>& names) {
  const std::string id =
      fmt::format("{}/step{}{}", map.id, step, layer == 0 || step == kPredictionStep ? "" : fmt::format("@{}", layer));
  Rect disc = Rect::around(step_place(map, layer, step), 2 * kStepRadius, 2 * kStepRadius);
  // From far away, parts lie closer together than their numbers can.
  for (int moves = 0; !map.labels.reserve(disc); ++moves) {
    if (moves == 3) return;
    disc.x += 0.75F * kStepRadius;
  }
  const Vec2 centre = disc.centre();
  draw_step_number(map.labels.canvas, id, centre, step);

  names.emplace_back([=, &map] {
    const std::string key = fmt::format("map.step{}", step);
    const bool has_room = step <= kPositionStep || step == kPredictionStep ||
                          map.view.place(map.layout.layers[layer].bounds).w >= kNearBlock;
    const std::string name =
        step == kAttentionStep && map.config.is_cross(layer) ? map.stage.say("map.cross") : map.stage.say(key);
    std::optional<Rect> label;
    if (has_room && step != kResidualStep)
      label = map.labels.offer(id + "/name", {disc.right() + 5, centre.y}, name, bold(kBodyText));
    if (has_room && !label && step >= kResidualStep)
      label = map.labels.offer(id + "/name", {disc.x - 5, centre.y}, name, bold(kBodyText, Align::right));
    const auto open = [step, head = map.config.head(layer, map.stage.run().head)](AppState& state) {
      map_actions::fly_into_step(state, step, head);
    };
    add_click(map.labels.canvas, id, enclosing(disc, label.value_or(disc)).inset(-3), open,
              map.stage.say("map.open_step", {{"step", step}}) + " " + name)
        .highlight = 13;
  });
}

void draw_steps(const MapStage& map) {
  // Every number gets its place before any name does.
  std::vector<std::function<void()>> names;
  for (const int step : {kTokensStep, kEmbeddingStep, kPositionStep}) draw_step(map, 0, step, names);
  draw_step(map, map.config.depth() - 1, kPredictionStep, names);
  for (const LayerLayout& layer : map.layout.layers) {
    if (layer.layer > 0 && map.view.place(layer.bounds).w < kNearBlock) continue;
    const int last = layer.feed_forward.empty() ? kMixingStep : kResidualStep;
    for (int step = kAttentionStep; step <= last; ++step) draw_step(map, layer.layer, step, names);
  }
  for (const auto& draw_name : names) draw_name();
}

void name_blocks(const MapStage& map, const StackLayout& stack) {
  const Stack kind = map.config.head(stack.first_layer, 0).stack;
  for (std::size_t block = 0; block < stack.blocks.size() && map.config.depth() > 1; ++block) {
    const Rect placed = map.view.place(stack.blocks[block]);
    if (!map.view.shows(placed.inset(-20))) continue;
    const std::string id = fmt::format("{}/block{}.{}/name", map.id, stack.first_layer, block);
    const Vec2 at{std::max(placed.x + 4, std::min(map.view.area().x + 4, placed.right() - 120)), placed.y - 9};
    const TextStyle style{placed.w >= kNearBlock ? kLargeText : kSmallText,
                          placed.w >= kNearBlock ? map.theme.ink : map.theme.muted, Align::left, true, placed.w - 8};
    if (!map.labels.offer(id, at, block_name(map.stage, {static_cast<int>(block), 0, kind}), style))
      map.labels.offer(id, at, std::to_string(block), style);
  }
}

void draw_words(const MapStage& map, const StackLayout& stack) {
  const auto dimmed = map.dimmed_until(stack.first_layer, kTokensStep);
  const std::string id = fmt::format("{}/words{}", map.id, stack.first_layer);
  const Run& run = map.stage.run();
  const std::vector<Token>& tokens = map.run ? run.tokens_at(stack.first_layer) : run.text;
  const auto count = std::ssize(tokens);
  Rect column = map.view.place(stack.words);
  column = column.take_right(std::min(column.w, kWidestWords));
  const float size = column.w > 120 ? 16 : 13;
  column.h = std::max(stack.sizes.stream * map.view.scale(), std::min(column.h, count * 1.7F * size + 10));
  if (column.w < 30 || !map.view.shows(column)) return;
  map.canvas.box(id, map.view.crop(column), {map.theme.wash(map.theme.accent, 0.11F), {}, kCorner});
  column = column.inset(3, 5);

  const Index followed = map.run ? map.followed(stack.first_layer) : count - 1;
  const auto offer = [&](Index at) {
    const Rect row = column.row(at, count);
    const TextStyle style{size, at == followed ? map.theme.ink : map.theme.muted, Align::right, at == followed,
                          row.w - 4};
    const std::optional<Rect> word = map.labels.offer(fmt::format("{}/{}", id, at), {row.right() - 4, row.mid_y()},
                                                      literal(tokens[at].label), shortenable(style));
    if (!word || !map.run) return;
    const auto follow = [at, head = map.config.head(stack.first_layer, run.head),
                         is_shown = &tokens == &run.tokens_at(run.layer)](AppState& state) {
      if (!is_shown) actions::select(state, head);
      state.scene.inputs.token = static_cast<int>(at);
    };
    add_click(map.labels.canvas, fmt::format("{}/{}", id, at), word->inset(-3, -2), follow,
              map.stage.say("map.follow"));
  };
  offer(followed);
  const auto stride = static_cast<Index>(std::ceil((size + 1) * count / column.h));
  for (Index at = 0; at < count; at += stride) {
    if (at != followed) offer(at);
  }
}

/// From far away, a layer is told in words: which head writes most for the followed token, and where it looks.
void draw_summary(const MapStage& map, const LayerLayout& layer) {
  const LayerFlow* flow = map.flow(layer.layer);
  if (flow == nullptr || map.config.depth() == 1) return;
  Eigen::VectorXf lengths = flow->heads.rowwise().norm();
  for (int head = 0; head < layer.head_count; ++head)
    lengths[head] *= std::abs(map.run->interventions.gain(map.config.head(layer.layer, head)));
  int loudest = 0;
  lengths.maxCoeff(&loudest);

  // Under W^O, and as far to the right as the feed-forward layer leaves free.
  const Rect narrow = layer.find(Tensor::w_out);
  const float top = std::max(layer.mixing.bottom(), narrow.empty() ? 0 : layer.find(Tensor::mlp_post).bottom());
  const Rect room = map.view
                        .place(Rect::between(layer.find(Tensor::w_o).x, top,
                                             narrow.empty() ? layer.bounds.right() : narrow.x, layer.bounds.bottom()))
                        .inset(2, 0);
  if (room.w < 64 || room.h < 30) return;
  const auto dimmed = map.dimmed_until(layer.layer, kMixingStep);
  const std::string id = fmt::format("{}/summary{}", map.id, layer.layer);
  const Values values = {{"name", fmt::format("{}.{}", map.config.head(layer.layer, 0).block, loudest)}};
  const TextStyle style{kSmallText, map.theme.muted, Align::centre, false, room.w};
  if (!map.labels.offer(id, room.centre() - Vec2{0, 4}, map.stage.say("map.loudest", values), style))
    map.labels.offer(id, room.centre() - Vec2{0, 4}, values.at("name").markup, style);
  map.labels.offer(id + "/looks", room.centre() + Vec2{0, 11},
                   describe_key(map, layer.layer, flow->attention.row(loudest)),
                   within(room.w, bold(kNoteText, map.theme.head_ink(loudest), Align::centre)));
}

void draw_notes(const MapStage& map, const LayerLayout& layer) {
  const float gap = layer.sizes.gap * map.view.scale();
  if (map.view.place(layer.bounds).w < kNearBlock) {
    if (!map.stage.results[kHeadEffects]) draw_summary(map, layer);  // those say more than loudness does
    return;
  }
  const std::string id = fmt::format("{}/notes{}", map.id, layer.layer);
  const Rect stream = map.view.place(Rect::between(layer.find(Tensor::resid_pre).right(), layer.bounds.y,
                                                   layer.attention_add.x, layer.bounds.y + layer.sizes.stream));
  const Rect seen = stream.intersect(map.view.area());
  const Values sizes = {{"width", grouped(map.config.d_model)},
                        {"tokens", map.stage.count(static_cast<Index>(layer.sizes.queries), "token")}};
  map.labels.offer(id + "/stream", seen.centre(), map.stage.say("map.stream", sizes),
                   {kNoteText, map.theme.muted, Align::centre, false, seen.w - 30});
  const Rect concat = map.view.place(layer.find(Tensor::z));
  if (gap < kBandGainRoom)
    map.labels.offer(id + "/times", {concat.right() + 0.6F * gap, concat.mid_y()}, "×",
                     {kLargeText, map.theme.muted, Align::centre});
}

}  // namespace

Rect step_bounds(const MapLayout& layout, int layer, int step) {
  const LayerLayout& own = layout.layers.at(layer);
  const StackLayout& stack = layout.stack_of(layer);
  const float gap = own.sizes.gap;
  const auto column_at = [&](float left, float right) {
    return Rect::between(left, stack.input.y, right, stack.input.bottom());
  };
  const Rect vectors = stack.find(Tensor::token_vectors);
  switch (step) {
    case kTokensStep: return stack.words;
    case kEmbeddingStep: return column_at(vectors.x, vectors.right());
    case kPositionStep: return column_at(vectors.right() + gap, stack.input.right() - gap);
    case kAttentionStep: return enclosing(own.projections, own.heads);
    case kMixingStep: return own.mixing;
    case kFeedForwardStep: return own.feed_forward;
    case kResidualStep: return {own.bounds.x, own.bounds.y, own.bounds.w, own.sizes.stream};
    case kPredictionStep: return layout.stacks.back().output;
    default: return layout.bounds;
  }
}

Vec2 step_place(const MapStage& map, int layer, int step) {
  const LayerLayout& own = map.layout.layers.at(layer);
  const Rect part = map.view.place(step_bounds(map.layout, layer, step));
  const float above = part.y - kStepRadius - 4;
  const float below = std::max(kStepRadius + 2, std::min(own.sizes.gap * map.view.scale(), 22.0F));
  switch (step) {
    case kAttentionStep:
      return {map.view.place(own.heads).x + kStepRadius,
              std::max(part.bottom(), map.view.place(own.heads).bottom()) + below};
    case kMixingStep:
      return {map.view.place(own.find(Tensor::w_o)).x + kStepRadius - (part.w > 120 ? 8.0F : 0.0F),
              part.bottom() + below + (part.w > 120 ? 10.0F : 0.0F)};
    case kFeedForwardStep: return {part.x + kStepRadius, part.bottom() + below};
    case kResidualStep: return {map.view.place(own.feed_forward_add).x, above};
    case kTokensStep: return {std::max(part.x, part.right() - kWidestWords) + kStepRadius, above};
    default: return {part.x + kStepRadius, above};
  }
}

void draw_step_number(Canvas& canvas, const std::string& id, Vec2 centre, int step) {
  canvas.dot(id, centre, kStepRadius, canvas.theme.accent);
  canvas.text(id + "/number", centre, std::to_string(step), bold(kNoteText, canvas.theme.panel, Align::centre));
}

std::string block_name(const Context& context, const HeadId& head) {
  const char* key = "map.block";
  if (head.stack != Stack::main) key = head.stack == Stack::encoder ? "map.encoder_block" : "map.decoder_block";
  return context.say(key, {{"block", head.block}});
}

void draw_block_names(const MapStage& map) {
  for (const StackLayout& stack : map.layout.stacks) name_blocks(map, stack);
}

void draw_landmarks(const MapStage& map) {
  if (map.view.place(map.layout.bounds).w < 300) return;
  draw_steps(map);
  draw_block_names(map);
  for (const StackLayout& stack : map.layout.stacks) draw_words(map, stack);
  for (const LayerLayout& layer : map.layout.layers) {
    if (map.view.shows(map.view.place(layer.bounds))) draw_notes(map, layer);
  }
}

void draw_model(const MapStage& map) {
  draw_routes(map);
  for (const LayerLayout& layer : map.layout.layers) {
    if (!map.view.shows(map.view.place(layer.bounds))) continue;
    draw_map_heads(map, layer);
    for (const MapMatrix& matrix : layer.matrices) draw_map_matrix(map, matrix);
  }
  for (const StackLayout& stack : map.layout.stacks) {
    for (const MapMatrix& matrix : stack.matrices) draw_map_matrix(map, matrix);
  }
}

}  // namespace llmx
